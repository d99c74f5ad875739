import shutil

import pytest
from sqlalchemy import delete, select, text

from grader.bundled import EXERCISES
from grader.engine.building.build import build
from grader.engine.building.folder import read_folder
from grader.services.access import course_access
from grader.services.access.course_access import get_course
from grader.services.access.rights import Actor
from grader.services.accounts import tokens
from grader.services.core.context import Context
from grader.services.core.errors import CannotStart
from grader.services.courses import course_admin
from grader.services.exercises import exercises
from grader.services.exercises.exercises import add_version
from grader.services.ops import startup
from grader.store import parts
from grader.store.models import Course, Exercise, ExerciseVersion
from tests.fixtures.context import at_once, count_rows, on_both_databases, starter_exercise

pytestmark = on_both_databases
READER = Actor("reader", is_admin=True)


@pytest.fixture
def bundle(tmp_path):
    shutil.copytree(EXERCISES / "sigmoid-relu", tmp_path / "bundle" / "sigmoid-relu")
    return tmp_path / "bundle"


def test_starting_at_once_sets_up_once(database_settings, sandbox, bundle):
    def start(_):
        with Context(database_settings) as context:
            startup.migrate(context)
            startup.load_bundled_course(context, sandbox, bundle)
            return tokens.secret_key(context)

    first, *others = at_once(start, 4)
    assert len(first) == 64
    assert others == [first] * 3
    with Context(database_settings) as context:
        assert (count_rows(context, Course), count_rows(context, ExerciseVersion)) == (1, 1)


def test_an_unchanged_bundle_is_not_built_again(empty_context, sandbox, bundle):
    startup.load_bundled_course(empty_context, sandbox, bundle)
    startup.load_bundled_course(empty_context, None, bundle)  # building would need a sandbox
    with empty_context.reading() as session:
        files = parts.read(session, session.scalars(select(ExerciseVersion.files_key)).one())
    assert files == read_folder(bundle / "sigmoid-relu")


def test_an_upgrade_adds_versions_and_keeps_the_old(empty_context, sandbox, bundle):
    startup.load_bundled_course(empty_context, sandbox, bundle)
    old = starter_exercise(empty_context, READER)
    statement = old.built.statement
    shutil.copytree(bundle / "sigmoid-relu", bundle / "added")
    (bundle / "sigmoid-relu" / "statement.md").write_text("Reworded.")

    startup.load_bundled_course(empty_context, sandbox, bundle)

    listed = exercises.list_exercises(get_course(empty_context, READER, "starter"))
    assert [exercise.slug for exercise in listed] == ["sigmoid-relu", "added"]
    assert starter_exercise(empty_context, READER).built.statement == "Reworded."
    with Context(empty_context.settings) as restarted:
        assert restarted.built_exercise(old.built_key).statement == statement
    assert starter_exercise(empty_context, READER).built.cases == old.built.cases


def test_a_database_from_a_later_release_is_refused(empty_context):
    with empty_context.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = 'later'"))
    with pytest.raises(CannotStart, match="later release"):
        startup.migrate(empty_context)


def test_the_outline_gives_the_title_order_and_page(empty_context, sandbox, bundle):
    startup.load_bundled_course(empty_context, sandbox, bundle)
    shutil.copytree(bundle / "sigmoid-relu", bundle / "added")
    (bundle / "course.toml").write_text('title = "Renamed"\nexercises = ["added"]', encoding="utf-8-sig")
    (bundle / "course.md").write_text("Welcome.")

    startup.load_bundled_course(empty_context, sandbox, bundle)

    listed = exercises.list_exercises(get_course(empty_context, READER, "starter"))
    assert [exercise.slug for exercise in listed] == ["added", "sigmoid-relu"]
    assert course_access.get_course(empty_context, READER, "starter").title == "Renamed"
    assert course_access.get_course_page(get_course(empty_context, READER, "starter")) == "Welcome."


def test_an_upgrade_leaves_alone_what_staff_changed(empty_context, sandbox, bundle):
    original = bundle / "sigmoid-relu"
    for slug in "edited", "deleted":
        shutil.copytree(original, bundle / slug)
    (bundle / "course.toml").write_text('exercises = ["edited", "deleted", "sigmoid-relu"]')
    startup.load_bundled_course(empty_context, sandbox, bundle)
    course = course_admin.change_course(
        get_course(empty_context, READER, "starter"), title="Ours", page="Our page."
    )
    files = read_folder(original) | {"statement.md": b"Our words."}
    built = build(sandbox, files)
    with empty_context.writing() as session:
        add_version(session, course.id, "edited", files, built).position = 7
        add_version(session, course.id, "namesake", files, built)
        session.execute(delete(Exercise).filter_by(slug="deleted"))

    for slug in "namesake", "added":
        shutil.copytree(original, bundle / slug)
    for statement in bundle.glob("*/statement.md"):
        statement.write_text("Reworded.")
    (bundle / "course.toml").write_text('title = "Theirs"\nexercises = ["added", "edited"]')
    (bundle / "course.md").write_text("Their page.")
    startup.load_bundled_course(empty_context, sandbox, bundle)
    startup.load_bundled_course(empty_context, None, bundle)

    assert [
        (
            each.slug,
            exercises.get_exercise(get_course(empty_context, READER, "starter"), each.slug).built.statement,
        )
        for each in exercises.list_exercises(get_course(empty_context, READER, "starter"))
    ] == [
        ("sigmoid-relu", "Reworded."),
        ("edited", "Our words."),
        ("namesake", "Our words."),
        ("added", "Reworded."),
    ]
    assert course_access.get_course(empty_context, READER, "starter").title == "Ours"
    assert course_access.get_course_page(get_course(empty_context, READER, "starter")) == "Our page."


def test_the_deleted_course_stays_deleted_and_its_name_is_free(empty_context, sandbox, bundle):
    startup.load_bundled_course(empty_context, sandbox, bundle)
    course_admin.delete_course(get_course(empty_context, READER, "starter"), confirmation="starter")
    startup.load_bundled_course(empty_context, None, bundle)
    assert count_rows(empty_context, Course) == 0

    course_admin.create_course(empty_context, READER, title="Starter")
    startup.load_bundled_course(empty_context, None, bundle)
    assert (count_rows(empty_context, Course), count_rows(empty_context, Exercise)) == (1, 0)


def test_a_homework_is_added_later_and_once_its_packages_are_there(
    empty_context, sandbox, bundle, monkeypatch, caplog
):
    def slugs():
        return [each.slug for each in exercises.list_exercises(get_course(empty_context, READER, "starter"))]

    shutil.copytree(bundle / "sigmoid-relu", bundle / "long")
    manifest = bundle / "long" / "exercise.toml"
    manifest.write_text('packages = ["msgpack"]\n' + manifest.read_text())
    (bundle / "course.toml").write_text('exercises = ["long", "sigmoid-relu"]\nhomeworks = ["long"]')
    startup.load_bundled_course(empty_context, sandbox, bundle)
    with monkeypatch.context() as patch, caplog.at_level("INFO"):
        patch.setenv("GRADER_PACKAGES", "scipy")
        startup.load_homework(empty_context, "long", bundle)
    assert slugs() == ["sigmoid-relu"]
    assert "homework long is left out. The package msgpack is not allowed" in caplog.text

    assert at_once(lambda _: startup.load_homework(empty_context, "long", bundle), 2) == [None, None]
    assert (slugs(), count_rows(empty_context, ExerciseVersion)) == (["long", "sigmoid-relu"], 2)

    with empty_context.writing() as session:
        session.execute(delete(Exercise).filter_by(slug="long"))
    startup.load_homework(empty_context, "long", bundle)
    assert slugs() == ["sigmoid-relu"]
