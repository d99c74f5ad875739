import subprocess
import sys
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.services.access.course_access import get_course
from grader.services.accounts import tokens
from grader.services.authoring import publishing, zips
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.processes import free_port


def grader(*arguments, token=None):
    return CliRunner().invoke(
        main, list(map(str, arguments)), env={"GRADER_TOKEN": token}, catch_exceptions=False
    )


def test_a_new_exercise_is_checked_and_published_by_a_server(context, site, tmp_path):
    folder, token = tmp_path / "squares", tokens.create_admin_token(context, "test")
    assert [grader("new", folder).exit_code for _ in range(2)] == [0, 1]

    def push(*options):
        result = grader("push", folder, "--course", "starter", "--url", site, *options, token=token)
        return result.exit_code, result.output

    assert push("--check") == (
        0,
        f"sound {folder}: 4 cases, 1 mistake\n  The cases catch 4 of 4 changes to the reference.\n",
    )
    assert push()[1].startswith(f"published {folder}: version 1. Only staff can see it")
    assert push("--practice")[1].startswith(f"unchanged {folder}: version 1. Every student")
    (folder / "solution.py").write_text("def solve(xs): return 0")
    status, output = push()
    assert (status, 'solution.py, case "worked example": The reference fails.' in output) == (1, True)

    for url, sent_token, cause in [
        (site, None, "Set GRADER_TOKEN"),
        (site, "wrong", "not valid"),
        (f"{site}/courses/starter", token, "not grader's API"),
        (f"http://127.0.0.1:{free_port()}", token, "no answer"),
    ]:
        result = grader("push", folder, "--course", "starter", "--url", url, token=sent_token)
        assert (result.exit_code, cause in result.output) == (2, True), result.output


def test_a_downloaded_folder_undoes_no_later_version(
    context, classroom, site, grade_queued, warm_builds, tmp_path
):
    course, token = (
        get_course(context, classroom.instructor, "algebra"),
        tokens.create_admin_token(context, "t"),
    )
    with zips.export_published(course, "double").file as file:
        ZipFile(file).extractall(tmp_path)
    classroom.submit(classroom.student, scoring(4))
    grade_queued()

    def push(name, text, *options):
        (tmp_path / "double" / name).write_text(text)
        result = grader(
            "push", tmp_path / "double", "--course", "algebra", "--url", site, *options, token=token
        )
        return result.exit_code, result.output

    assert "regrade" not in push("statement.md", "Mine")[1]
    assert "A regrade is owed" in push("solution.py", "def solve(n): return 3 * n")[1]
    publishing.publish_files(course, "double", DOUBLE | {"statement.md": b"Theirs"})
    status, output = push("statement.md", "Mine again")
    assert (status, "-Theirs\n+Mine again" in output) == (2, True)
    assert "version 5" in push("statement.md", "Mine again", "--force")[1]


def test_new_and_push_import_nothing_of_the_sandbox():
    code = "import sys, grader.cli.main, grader.cli.new, grader.cli.push; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "grader.cli.push" in modules
    assert [name for name in modules if name.startswith(("grader.engine.sandbox", "grader.services"))] == []


@pytest.mark.parametrize("command", ["check", "grade"])
def test_other_systems_are_sent_to_push(command, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    result = grader(command, "folder", "file")
    assert (result.exit_code, "grader push --check" in result.output) == (2, True)
