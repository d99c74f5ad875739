import contextlib

import pytest

from grader.engine.building.archive import write_zip
from grader.engine.building.problems import BrokenExercise
from grader.services.access.course_access import get_course
from grader.services.authoring import deleting, editing, publishing, zips
from grader.services.core import builds
from grader.services.core.errors import Conflict, Forbidden, Invalid, NotFound, Throttled
from grader.services.exercises import exercises
from grader.store.models import ExerciseVersion
from tests.fixtures.authoring import zip_of
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import at_once, count_rows, on_both_databases
from tests.fixtures.exercises import case, exercise_files

pytestmark = pytest.mark.usefixtures("warm_builds")
BROKEN = DOUBLE | {"solution.py": b"def solve(n): return 1 / 0"}


def reworded(words):
    return DOUBLE | {"statement.md": str(words).encode()}


@pytest.fixture
def where(context, classroom):
    return get_course(context, classroom.instructor, classroom.slug)


def test_nothing_reaches_a_student_until_it_is_published_and_opened(context, classroom, where):
    def seen():
        return [
            each.slug for each in exercises.list_exercises(get_course(context, classroom.student, "algebra"))
        ]

    draft = editing.create_draft(where, "squares")
    first = publishing.publish_draft(where, "squares", draft.revision)
    assert (first.changed, first.exercise.version, first.exercise.has_draft, seen()) == (
        True,
        1,
        False,
        ["double"],
    )
    revision = editing.get_draft(where, "squares").revision
    again = publishing.publish_draft(where, "squares", revision, practice=True)
    assert (again.changed, again.exercise.version, seen()) == (False, 1, ["double", "squares"])
    editing.save_draft(where, "squares", reworded("unpublished"), revision)
    assert (
        "sum of the squares"
        in exercises.get_exercise(
            get_course(context, classroom.student, "algebra"), "squares"
        ).built.statement
    )


def test_a_broken_draft_is_kept_and_not_published(context, where):
    versions = count_rows(context, ExerciseVersion)
    draft = editing.save_draft(where, "double", BROKEN, 0)
    with pytest.raises(BrokenExercise, match="ZeroDivisionError"):
        publishing.publish_draft(where, "double", draft.revision)
    assert (editing.get_draft(where, "double").files, count_rows(context, ExerciseVersion)) == (
        BROKEN,
        versions,
    )
    editing.discard_draft(where, "double", draft.revision)
    assert editing.get_draft(where, "double").files == DOUBLE


@on_both_databases
def test_of_editors_who_save_at_once_one_wins(classroom, where):
    results = at_once(lambda n: editing.save_draft(where, "double", reworded(n), 0), 4)
    (winner,) = (result for result in results if not isinstance(result, Conflict))
    assert editing.get_draft(where, "double") == winner
    with pytest.raises(Conflict):
        publishing.publish_draft(where, "double", 0)
    assert publishing.publish_draft(where, "double", winner.revision).exercise.version == 2
    deleting.delete_exercise(where, "double")
    assert editing.list_authored(where) == []


def test_a_push_leaves_a_draft_and_tells_its_editor(where):
    draft = editing.save_draft(where, "double", reworded("typed"), 0)
    publishing.publish_files(where, "double", reworded("pushed"))
    with pytest.raises(Conflict):
        publishing.publish_draft(where, "double", draft.revision)
    after = editing.get_draft(where, "double")
    assert (draft.is_behind, after.is_behind, after.files) == (False, True, draft.files)


def test_copies_come_only_from_where_the_actor_may_author(context, classroom, new_classroom, where):
    other = new_classroom("geometry")
    assert [source.course for source in editing.copy_sources(where)] == ["algebra", editing.BUNDLED]
    assert editing.create_draft(where, "twin", ("algebra", "double")).files == DOUBLE
    assert "ReLU" in editing.create_draft(where, "relu", (editing.BUNDLED, "sigmoid-relu")).exercise.title
    for source in (other.slug, "double"), (editing.BUNDLED, ".."), ("algebra", "\0"):
        with pytest.raises(NotFound):
            editing.create_draft(where, "copy", source)
    for slug in "twin", "double", "", "../x", "A", "x" * 65:
        with pytest.raises(Invalid):
            editing.create_draft(where, slug)
    with pytest.raises(Forbidden):
        editing.get_draft(get_course(context, classroom.assistant, "algebra"), "double")


def test_an_exercise_with_submissions_stays(classroom, where):
    classroom.submit(classroom.student, scoring(4))
    with pytest.raises(Conflict, match="has submissions"):
        deleting.delete_exercise(where, "double")


def test_a_zip_of_several_replaces_no_draft_unasked(where):
    editing.save_draft(where, "double", reworded("typed"), 0)
    folders = {"double": reworded("zipped"), "good": DOUBLE, "bad": BROKEN, "no!": DOUBLE}
    data = zip_of({f"{slug}/{name}": data for slug, files in folders.items() for name, data in files.items()})

    def outcomes(data, **ticks):
        return {each.slug: each.outcome for each in zips.import_zip(where, data, "all", **ticks)}

    assert outcomes(data, publish=True) == {
        "double": "refused",
        "good": "published",
        "bad": "draft",
        "no!": "refused",
    }
    assert editing.get_draft(where, "double").files == reworded("typed")
    assert outcomes(data, replace_drafts=True)["double"] == "draft"
    assert outcomes(write_zip("good", DOUBLE)) == {"good": "unchanged"}


def test_a_build_is_abandoned_at_its_deadline(where, monkeypatch):
    monkeypatch.setattr(builds, "BUILD_SECONDS", 0.2)
    endless = exercise_files(
        "[limits]\ncpu_seconds = 60", case(), solution="def solve():\n    while True: pass"
    )
    with pytest.raises(BrokenExercise, match="s in all"):
        publishing.check_files(where, "double", endless)


def test_only_so_many_build_at_once(context, where, monkeypatch):
    monkeypatch.setattr(builds, "PATIENCE_SECONDS", 0)
    with contextlib.ExitStack() as turns:
        for _ in range(builds.BUILDS_AT_ONCE):
            turns.enter_context(context.builds.turn())
        with pytest.raises(Throttled):
            publishing.check_files(where, "double", DOUBLE)
    assert publishing.check_files(where, "double", DOUBLE).cases == 4
