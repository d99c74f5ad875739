"""After Python or a package changes, no exercise grades until it is known to work."""

import pytest
from click.testing import CliRunner
from sqlalchemy import select, update

from grader.cli.main import main
from grader.engine.building.build import build
from grader.engine.building.environment import environment
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.snippets import library_names
from grader.services.access.course_access import get_course
from grader.services.accounts import personal_data
from grader.services.authoring import editing, publishing
from grader.services.core.context import Context
from grader.services.exercises import proofs
from grader.services.queue.grader import Grader
from grader.services.submissions import runs
from grader.services.submissions.submissions import get_submission
from grader.store.models import ExerciseVersion, Result
from grader.store.models.base import now
from grader.store.models.courses import Proof
from tests.fixtures.classroom import DOUBLE
from tests.fixtures.context import count_rows, on_both_databases
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.holds import CHECKED, CHECKER, OLD, RIGHT, add_old_exercise
from tests.fixtures.pages import hidden_fields, soup, text_of

pytestmark = pytest.mark.usefixtures("warm_builds")

BROKEN_BY_AN_UPGRADE = {
    "checker": CHECKED,
    "call": exercise_files(case(call="np.prod([solve(2)])"), solution=RIGHT.decode()),
    "checker, no reference": exercise_files(case(call="solve(2)", returns="4"), checker=CHECKER),
    "call, no reference": exercise_files(case(call="np.prod([solve(2)])", returns="4")),
}


@pytest.fixture
def course(classroom):
    return get_course(classroom.context, classroom.instructor, classroom.slug)


@pytest.fixture
def work(context, sandbox):
    """Goes through the queue once, as a grader that has just started."""

    def work():
        with Context(context.settings) as restarted:
            grader = Grader(restarted, sandbox)
            while claim := grader.claim():
                grader.see_through(claim, lambda *_: None)

    return work


def stored_proofs(context):
    with context.reading() as session:
        return session.execute(select(Proof.environment, Proof.problem, Proof.proved_at)).all()


@pytest.mark.parametrize("files", BROKEN_BY_AN_UPGRADE.values(), ids=BROKEN_BY_AN_UPGRADE)
def test_an_exercise_that_would_fail_right_code_is_held(classroom, course, context, sandbox, work, files):
    add_old_exercise(classroom, sandbox, files)
    held, other = (classroom.submit(classroom.student, RIGHT, slug).id for slug in ("old", "double"))
    work()
    held, other = (get_submission(context, classroom.student, each) for each in (held, other))
    assert (held.status, held.is_held, other.report.score, other.is_held) == ("queued", True, 1, False)
    [hold] = proofs.list_holds(course)
    assert (hold.slug, hold.built_with, hold.fails_with, hold.waiting) == ("old", OLD, environment(()), 1)
    assert "product" in hold.problem
    with pytest.raises(BrokenExercise, match="product"):
        publishing.rebuild(course, "old")


@on_both_databases
def test_publishing_a_mend_grades_what_was_held(classroom, course, context, sandbox, work):
    add_old_exercise(classroom, sandbox)
    sent = classroom.submit(classroom.student, RIGHT, "old")
    run = runs.start_run(context, classroom.student, classroom.slug, "old", RIGHT)
    work()
    assert runs.get_run(context, classroom.student, run.id).is_held
    assert not publishing.publish_files(course, "old", CHECKED).is_owed_a_regrade
    assert proofs.list_holds(course) == []
    work()
    graded = get_submission(context, classroom.student, sent.id)
    assert (graded.report.score, graded.received_at, count_rows(context, Result)) == (1, sent.received_at, 1)
    assert runs.get_run(context, classroom.student, run.id).report.verdict == "passed"


@pytest.mark.parametrize("built_with", [OLD, None], ids=["older", "unknown"])
def test_one_that_still_works_is_proved_once(classroom, context, sandbox, work, built_with):
    add_old_exercise(classroom, sandbox, DOUBLE, built_with)
    seen = []
    for slug in "double", "old", "old":
        sent = classroom.submit(classroom.student, RIGHT, slug)
        work()
        assert get_submission(context, classroom.student, sent.id).report.score == 1
        seen.append(stored_proofs(context))
    assert seen == [[], [(environment(()), None, seen[1][0].proved_at)], seen[1]]


def test_a_failure_is_remembered_and_tried_again_later(classroom, course, context, sandbox, work):
    add_old_exercise(classroom, sandbox, DOUBLE)
    sent = classroom.submit(classroom.student, RIGHT, "old")
    with context.writing() as session:
        version_id = session.scalar(select(ExerciseVersion.id).filter_by(built_with=OLD))
        session.add(
            Proof(version_id=version_id, environment=environment(()), problem="Slow.", proved_at=now())
        )
    work()
    assert get_submission(context, classroom.student, sent.id).is_held
    with context.writing() as session:
        session.execute(update(Proof).values(proved_at=now() - 2 * proofs.FAILURE_KEPT_FOR))
    work()
    assert get_submission(context, classroom.student, sent.id).report.score == 1
    assert proofs.list_holds(course) == []


def test_undoing_the_upgrade_ends_the_hold(classroom, course, context, sandbox, work):
    add_old_exercise(classroom, sandbox, DOUBLE)
    with context.writing() as session:
        version = session.scalars(select(ExerciseVersion).filter_by(built_with=OLD)).one()
        version.built_with = environment(())
        session.add(Proof(version_id=version.id, environment="numpy 99", problem="Gone.", proved_at=now()))
    assert len(proofs.list_holds(course)) == 1
    classroom.submit(classroom.student, RIGHT, "old")
    work()
    assert (proofs.list_holds(course), count_rows(context, Result)) == ([], 1)


def test_rebuilding_twice_adds_one_version_and_disturbs_no_editor(classroom, course, sandbox):
    add_old_exercise(classroom, sandbox, DOUBLE)
    edited = DOUBLE | {"statement.md": b"Reworded."}
    saved = editing.save_draft(course, "old", edited, editing.get_draft(course, "old").revision)
    assert [publishing.rebuild(course, "old").exercise.version for _ in range(2)] == [2, 2]
    draft = editing.get_draft(course, "old")
    assert (draft.files, draft.revision, draft.is_behind) == (edited, saved.revision, False)


def test_a_students_data_leaves_out_why_a_job_waits(classroom, course, sandbox, work):
    add_old_exercise(classroom, sandbox)
    classroom.submit(classroom.student, RIGHT, "old")
    work()
    [job] = personal_data.export(course, classroom.enrolment_id(classroom.student)).records["jobs"]
    assert "obstacle" not in job


def test_everyone_is_told_where_they_look(classroom, context, sandbox, work, tab_of, api):
    add_old_exercise(classroom, sandbox)
    sent = classroom.submit(classroom.student, RIGHT, "old")
    work()
    student, assistant, instructor = map(
        tab_of, (classroom.student, classroom.assistant, classroom.instructor)
    )

    waiting = text_of(student.get(f"/submissions/{sent.id}"))
    assert ("On hold" in waiting, "in line" in waiting, "product" in waiting) == (True, False, False)
    assert "on hold" not in text_of(student.get("/courses/algebra"))
    assert "An instructor can mend it." in text_of(assistant.get("/courses/algebra"))
    for page in "", "/authoring", "/gradebook/export":
        assert "1 submission is waiting. See why" in text_of(instructor.get(f"/courses/algebra{page}"))

    page = instructor.get("/courses/algebra/regrades/old")
    assert OLD in text_of(page)
    refused = instructor.post(soup(page).select_one("#hold form")["action"], data=hidden_fields(page))
    assert (refused.status_code, "It cannot be rebuilt as it is" in text_of(refused)) == (422, True)

    assert api.get(f"/api/v1/submissions/{sent.id}").json["is_held"]
    [hold] = api.get("/api/v1/courses/algebra/holds").json["items"]
    assert api.get("/api/v1/courses/algebra/exercises/old/regrade").json["hold"] == hold
    assert (
        api.post("/api/v1/courses/algebra/exercises/old/rebuild").json["problems"][0]["file"] == "checker.py"
    )

    doctor = CliRunner().invoke(main, ["doctor"], env={"GRADER_DATA_DIR": str(context.settings.data_dir)})
    assert doctor.exit_code == 0
    assert doctor.stdout.splitlines()[-1].startswith("HELD     algebra/old: 1 submission waiting. It fails")


@pytest.mark.parametrize(
    ("call", "names"),
    [
        ("math.sqrt(np.linalg.norm(solve(x)).real)", {"math.sqrt", "numpy.linalg", "numpy.linalg.norm"}),
        (
            "import os.path; from numpy import fft as f; f.rfft(solve())",
            {"os.path", "numpy.fft", "numpy.fft.rfft"},
        ),
        ("import solution; solution.helper(x.shape)", set()),
        ("try: f = np.trapz\nexcept AttributeError: f = sum\nf(solve())", set()),
    ],
)
def test_what_a_call_takes_from_libraries(call, names):
    assert library_names(call) == names


@pytest.mark.parametrize(
    "call",
    [
        "solve(math.upper())",
        "import io, sys; sys.stdout = io.StringIO(); solve(); sys.stdout.getvalue()",
        "import sys, unittest.mock as m\nwith m.patch('sys.stdout'): x = sys.stdout.called\nsolve(x)",
        "import builtins; builtins.seen = []; solve(builtins.seen)",
        "(np.product if hasattr(np, 'product') else np.prod)(solve())",
        "solve(lambda np: np.upper())",
    ],
)
def test_a_sound_call_is_not_taken_for_one_that_lacks_a_name(sandbox, call):
    files = exercise_files(case(given="math = 'maths'", call=call, returns="1"))
    assert build(sandbox, files).names == ("solve",)


@pytest.mark.parametrize("call", ["np.linalg.gone(solve())", "np.gone.sum(solve())", "import gone; solve()"])
def test_a_call_that_lacks_a_name_is_refused(sandbox, call):
    with pytest.raises(BrokenExercise, match="gone, which does not exist"):
        build(sandbox, exercise_files(case(call=call, returns="1")))
