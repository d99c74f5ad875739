"""Built exercises are stored and cached by their content."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import func, select

from grader.engine.building.build import build
from grader.services.access.course_access import get_course
from grader.services.authoring import deleting, editing
from grader.services.core.context import Context
from grader.services.core.exercise_cache import ExerciseCache
from grader.services.courses import course_admin
from grader.services.exercises.exercises import add_version, get_exercise
from grader.services.submissions.submissions import get_submission
from grader.store import parts
from grader.store.models.courses import ExercisePart
from tests.fixtures.context import on_both_databases
from tests.fixtures.exercises import case, exercise_files

DATA = bytes(range(256)) * 400
ARRAY_BYTES = 80_000
FILES = exercise_files(
    case("large", "solve(xs)", given="xs = rng.random(10_000)", repeat=2),
    case("many", "solve(xs)", given="xs = rng.random(100)", repeat=30),
    solution="def solve(xs): return xs.sum()",
) | {"data/table.bin": DATA}


@pytest.fixture(scope="module")
def built(sandbox):
    return build(sandbox, FILES)


@pytest.fixture
def course(classroom):
    return get_course(classroom.context, classroom.instructor, classroom.slug)


def publish(course, built, statement):
    with course.locked() as session:
        files = FILES | {"statement.md": statement.encode()}
        add_version(session, course.id, "large", files, built.model_copy(update={"statement": statement}))
    return get_exercise(course, "large")


def stored_bytes(context):
    with context.reading() as session:
        return session.scalar(select(func.sum(func.length(ExercisePart.data))))


def test_a_restored_database_never_gives_another_exercises_cases(classroom, course, context, grade_queued):
    ids = []
    with (
        closing(sqlite3.connect(context.settings.sqlite_file)) as live,
        closing(sqlite3.connect("")) as backup,
    ):
        live.backup(backup)
        for answer in 1, 2:
            classroom.add_exercise("new", exercise_files(case(returns=str(answer))))
            ids.append(get_exercise(course, "new").version_id)
            sent = classroom.submit(classroom.student, f"def solve(): return {answer}".encode(), "new")
            grade_queued()
            assert get_submission(context, classroom.student, sent.id).report.verdict == "passed"
            backup.backup(live)
    assert ids[0] == ids[1]


@on_both_databases
def test_versions_share_their_values(course, context, built):
    first = publish(course, built, "First.")
    before = stored_bytes(context)
    second = publish(course, built, "Second.")
    assert stored_bytes(context) - before < 2000
    assert (first.built.statement, second.built) == (
        "First.",
        built.model_copy(update={"statement": "Second."}),
    )
    for ours, theirs in zip(first.built.cases, second.built.cases, strict=True):
        assert ours.draws[0].inputs is theirs.draws[0].inputs


@on_both_databases
def test_a_copy_outlives_its_original(course, context, built):
    before = stored_bytes(context)
    publish(course, built, "First.")
    size = stored_bytes(context) - before
    copy = course_admin.copy_course(course, title="Next term")
    before = stored_bytes(context)
    deleting.delete_exercise(course, "large")
    assert before - stored_bytes(context) == size > 2 * ARRAY_BYTES + len(DATA)
    assert editing.get_published(copy, "large")[1]["data/table.bin"] == DATA
    with Context(context.settings) as restarted:
        assert restarted.built_exercise(get_exercise(copy, "large").built_key).cases == built.cases


def test_the_least_recently_used_is_dropped_past_the_bound(course, context, sandbox, built):
    keys = [publish(course, build(sandbox, FILES, secret), "").built_key for secret in "abc"]
    fetched = []

    def fetch(key):
        fetched.append(key)
        with context.reading() as session:
            return parts.fetch(session, key)

    def loaded(max_bytes, order):
        cache = ExerciseCache(fetch, context.reading, max_bytes)
        fetched.clear()
        for index in order:
            cache.get(keys[index])
        return [keys.index(key) for key in fetched if key in keys]

    assert loaded(6 * ARRAY_BYTES, [0, 1, 0, 2, 0, 1]) == [0, 1, 2, 1]
    assert loaded(1, [0, 0, 1, 0]) == [0, 1, 0]
