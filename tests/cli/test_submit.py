import subprocess
import sys

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.services.access.course_access import get_course
from grader.services.accounts import tokens
from grader.store.models import Submission
from tests.fixtures.classroom import DOUBLE, scoring
from tests.fixtures.context import count_rows
from tests.fixtures.hand_ins import notebook, zipped


@pytest.fixture
def submit(context, classroom, site, grading, tmp_path, monkeypatch):
    monkeypatch.setattr("grader.client.site.PAUSES", (0, 0))
    token = tokens.create_personal_token(get_course(context, classroom.student, "algebra"), name="Laptop")

    def run(source, *options, slug="double", name="answer.py"):
        file = tmp_path / name
        if source is not None:
            file.write_bytes(source)
        settings = {"GRADER_URL": site, "GRADER_COURSE": "algebra", "GRADER_TOKEN": token}
        with monkeypatch.context() as patch:
            patch.setattr("grader.cli.main.sys", type("Windows", (), {"platform": "win32"}))
            return CliRunner("cp1252").invoke(
                main, ["submit", slug, str(file), *options], env=settings, catch_exceptions=False
            )

    return run


def test_it_prints_and_exits_as_grade_does(submit, context, tmp_path):
    for name, data in DOUBLE.items():
        (tmp_path / name).write_bytes(data)
    sent = submit(scoring(2))
    local = CliRunner("cp1252").invoke(
        main, ["grade", "--student", str(tmp_path), str(tmp_path / "answer.py")]
    )
    assert (sent.exit_code, sent.stdout) == (1, local.stdout)
    assert "failed 50%" in sent.stdout
    assert submit(("# é\r\n" + scoring(4).decode()).encode("utf-16")).exit_code == 0
    assert submit(b"def solve(").exit_code == 1
    assert "\\u03c3" in submit("def solve(n): return '\u03c3'".encode()).stdout
    for refused, cause in [
        (submit(scoring(4), slug="triple"), "no such exercise"),
        (submit(b"#" * 300_000), "larger than"),
    ]:
        assert (refused.exit_code, cause in refused.stderr) == (2, True)
    assert count_rows(context, Submission) == 4


def test_it_takes_notebooks_zips_and_folders(submit, tmp_path):
    work = notebook("from twice import twice", "def solve(n): return twice(n)")
    files = {"hw.ipynb": work, "twice.py": b"def twice(n): return 2 * n", "data.csv": b"1"}
    (tmp_path / "folder").mkdir()
    for name, data in files.items():
        (tmp_path / "folder" / name).write_bytes(data)
    for result in (
        submit(None, name="folder"),
        submit(zipped(files), name="work.zip"),
        submit(work, str(tmp_path / "folder/twice.py"), name="hw.ipynb"),
    ):
        assert (result.exit_code, result.stderr) == (0, "The server took solution.ipynb, twice.py.\n")


def test_a_run_is_no_submission(submit, context):
    result = submit(scoring(1), "--run")
    assert (result.exit_code, "case 1" in result.stdout, count_rows(context, Submission)) == (0, True, 0)


@pytest.mark.parametrize(
    ("losses", "status", "words"), [(2, 0, "passed 100%"), (3, 2, "It may have arrived")]
)
def test_lost_answers_cost_no_second_attempt(submit, app, context, losses, status, words):
    real, lost = app.wsgi_app, []

    def failing_proxy(environ, start_response):
        if len(lost) == losses:
            return real(environ, start_response)
        lost.append(b"".join(real(environ, lambda *_: None)))
        start_response("502 Bad Gateway", [])
        return []

    app.wsgi_app = failing_proxy
    result = submit(scoring(4))
    assert (result.exit_code, words in result.output, count_rows(context, Submission)) == (status, True, 1)


def test_it_imports_nothing_of_the_sandbox():
    code = "import sys, grader.cli.main, grader.cli.submit; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "grader.cli.submit" in modules
    assert [name for name in modules if name.startswith(("grader.engine.sandbox", "grader.services"))] == []
