"""No student can compute an exercise's hidden inputs, and giving it a secret never outdates a mark."""

import io
import zipfile

import pytest
from sqlalchemy import select

from grader.bundled import EXERCISES
from grader.engine.building.build import build
from grader.engine.building.folder import read_folder
from grader.engine.model import codec
from grader.engine.sandbox.child import Child
from grader.services.access.course_access import get_course
from grader.services.authoring import editing, publishing
from grader.services.courses import course_admin
from grader.services.exercises import hidden_draws
from grader.services.exercises.exercises import add_version, get_exercise
from grader.store.models import ExerciseVersion
from tests.fixtures.context import on_both_databases, starter_exercise
from tests.fixtures.exercises import case, exercise_files

pytestmark = pytest.mark.usefixtures("warm_builds")

RIGHT = b"def solve(xs): return sum(xs)"
GIVEN = (
    "import random; xs = [rng.random(), np.random.rand(), random.random(), np.random.default_rng().random()]"
)
DRAWN = exercise_files(
    case("shown", "solve(xs)", given=GIVEN, visible=True),
    case("hidden", "solve(xs)", given=GIVEN, repeat=3),
    solution=RIGHT.decode(),
)
REWORDED = DRAWN | {"statement.md": b"Reworded."}


@pytest.fixture
def course(classroom):
    return get_course(classroom.context, classroom.instructor, classroom.slug)


@pytest.fixture(scope="module")
def offline(sandbox):
    return build(sandbox, DRAWN)


@pytest.fixture
def released(course, offline):
    """The exercise "drawn", as release 0.1.0 stored it."""
    with course.locked() as session:
        add_version(session, course.id, "drawn", DRAWN, offline).is_practice = True


def cases(course, slug="drawn"):
    return get_exercise(course, slug).built.cases


def numbers(case):
    return {x for draw in case.draws for x in codec.decode(draw.inputs)["xs"]}


def test_only_the_hidden_draws_differ_from_those_made_offline(course, offline):
    for slug in "drawn", "twin":
        publishing.publish_files(course, slug, DRAWN)
    (shown, hidden), (_, twins) = cases(course), cases(course, "twin")
    assert shown == offline.cases[0]
    assert len(numbers(hidden)) >= 9
    assert not numbers(hidden) & (numbers(offline.cases[1]) | numbers(twins))


def test_a_value_that_nothing_can_confirm_keeps_the_draw_that_it_was_written_for(sandbox):
    def is_secret(solution=None, **keys):
        files = exercise_files(case(call="solve(xs)", given=GIVEN, **keys), **(solution or {}))
        return build(sandbox, files, "a secret").cases != build(sandbox, files).cases

    assert not is_secret(returns="1.9731")
    assert is_secret(returns="sum(xs)")
    assert is_secret(returns="4", repeat=2)
    assert is_secret({"solution": "def solve(xs): return len(xs)"}, returns="4")


def test_versions_and_copies_keep_the_draws(course):
    publishing.publish_files(course, "drawn", DRAWN)
    first = cases(course)
    publishing.publish_files(course, "drawn", REWORDED)
    publishing.rebuild(course, "drawn")
    draft = editing.create_draft(course, "copy", (course.slug, "drawn"))
    publishing.publish_draft(course, "copy", draft.revision)
    next_term = course_admin.copy_course(course, title="Next term")
    publishing.publish_files(next_term, "drawn", DRAWN)
    assert [cases(course), cases(course, "copy"), cases(next_term)] == [first] * 3


def test_bundled_exercises_have_a_secret(context, admin, sandbox):
    served, offline = (
        starter_exercise(context, admin).built,
        build(sandbox, read_folder(EXERCISES / "sigmoid-relu")),
    )
    differing = [
        ours.name for ours, theirs in zip(served.cases, offline.cases, strict=True) if ours != theirs
    ]
    assert differing == ["random inputs", "random large inputs"]


def test_the_secret_reaches_no_sandbox_and_no_export(classroom, course, api, grade_queued, monkeypatch):
    sent, ask = [], Child.ask
    monkeypatch.setattr(
        Child, "ask", lambda child, request, *rest: sent.append(repr(request)) or ask(child, request, *rest)
    )
    publishing.publish_files(course, "drawn", DRAWN, practice=True)
    submission = classroom.submit(classroom.student, b"def solve(xs): return 0", "drawn")
    grade_queued()
    with course.context.reading() as session:
        secret = hidden_draws.secret_of(session, course.id, "drawn")
    exercise = "/api/v1/courses/algebra/exercises/drawn"
    archive = zipfile.ZipFile(io.BytesIO(api.get(f"{exercise}/zip").data))
    sent += [archive.read(name).decode() for name in archive.namelist()]
    for address in exercise, f"{exercise}/regrade", f"/api/v1/submissions/{submission.id}?full=true":
        sent.append(api.get(address).text)
    assert any("entropy" in text for text in sent)
    assert not any(secret in text for text in sent)


@pytest.mark.usefixtures("released")
@pytest.mark.parametrize("is_graded", [True, False])
def test_a_released_exercise_keeps_its_draws_until_a_regrade_is_owed_anyway(
    classroom, course, offline, grade_queued, is_graded
):
    classroom.submit(classroom.student, RIGHT, "drawn")
    if is_graded:
        grade_queued()
    assert not hidden_draws.redraw_one(course.context, set())
    assert not publishing.publish_files(course, "drawn", REWORDED).is_owed_a_regrade
    assert cases(course) == offline.cases
    heavier = DRAWN | {"exercise.toml": DRAWN["exercise.toml"] + b"points = 2"}
    assert publishing.publish_files(course, "drawn", heavier).is_owed_a_regrade
    assert not numbers(cases(course)[1]) & numbers(offline.cases[1])


@pytest.mark.usefixtures("released")
def test_of_two_rebuilds_at_once_the_first_gives_the_secret(course, monkeypatch):
    first = []

    def overtaken(*arguments, **options):
        built = hidden_draws.build_version(*arguments, **options)
        monkeypatch.setattr(publishing, "build_version", hidden_draws.build_version)
        publishing.rebuild(course, "drawn")
        first.append(cases(course))
        return built

    monkeypatch.setattr(publishing, "build_version", overtaken)
    assert publishing.rebuild(course, "drawn").exercise.version == 2
    assert [cases(course)] == first


@on_both_databases
@pytest.mark.usefixtures("released")
def test_one_without_submissions_is_redrawn_unasked(classroom, course, offline):
    classroom.submit(classroom.student, RIGHT, "drawn")
    next_term = course_admin.copy_course(course, title="Next term")
    with course.locked() as session:
        add_version(session, course.id, "broken", DRAWN | {"solution.py": b"("}, offline)
    broken = set()
    assert [hidden_draws.redraw_one(course.context, broken) for _ in range(3)] == [True, True, False]
    assert cases(course) == cases(course, "broken") == offline.cases
    redrawn = cases(next_term)
    assert not numbers(redrawn[1]) & numbers(offline.cases[1])
    assert publishing.publish_files(next_term, "drawn", REWORDED).exercise.version == 2
    assert cases(next_term) == redrawn
    with course.context.reading() as session:
        assert len(session.scalars(select(ExerciseVersion.id).filter_by(secret=None)).all()) == 2
