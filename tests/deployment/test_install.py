"""`grader serve` from an installed package, with nothing of the checkout in reach."""

import subprocess

import pytest

from tests.fixtures.installation import Installation, build_wheel, git_url
from tests.fixtures.processes import Serve, run_as
from tests.fixtures.servers import folder_of, ordinary_account
from tests.fixtures.visitor import ALL_PASSED, SOLUTION, Visitor

READER = """
def solve(xs):
    for name, path in {paths!r}.items():
        try:
            open(path).read()
        except OSError as error:
            print(name, "gave", type(error).__name__)
        else:
            print(name, "was read")
    print("done", "reading")
"""


@pytest.fixture
def home(account):
    with folder_of(account) as folder:
        yield folder


def check_installation(installation, home, launch):
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    program = installation.bin / "grader"
    server = launch(Serve(home / "log", program=program, env=env, cwd="/", account=installation.account))
    with Visitor(server.url) as visitor:
        visitor.create_administrator(server.setup_link)
        result = visitor.submit(SOLUTION)
        visitor.wait_for_text(result, ALL_PASSED)
        assert str(home / ".local/share/grader") in server.output

        # This installation has only numpy, which is enough for one homework.
        server.wait_for_output("two-layer-torch is left out. The package torch is not installed")
        course = visitor.read("/courses/starter").get_text()
        assert "a two-layer network" in course and "compare training runs" not in course
        assert "compare training runs" not in visitor.read("/courses/starter/authoring").get_text()

        server.restart()
        assert ALL_PASSED in visitor.read(result).get_text()

        paths = {
            "numpy": str(installation.site_packages / "numpy/version.py"),
            "the solution": str(installation.site_packages / "grader/exercises/sigmoid-relu/solution.py"),
        }
        # The account itself may read both, so a refusal is the sandbox's.
        subprocess.run(["test", "-r", paths["the solution"]], check=True, **run_as(installation.account))
        page = visitor.wait_for_text(visitor.submit(READER.format(paths=paths)), "done reading")
        assert "numpy was read" in page
        assert "the solution gave PermissionError" in page


@pytest.mark.parametrize(
    ("requirement", "account"),
    [(build_wheel, None), (git_url, ordinary_account())],
    ids=["wheel, our own account", "git URL, ordinary account"],
)
def test_an_installed_server_does_the_main_job(home, launch, tmp_path, requirement, account):
    check_installation(Installation(home / "venv", requirement(tmp_path), account), home, launch)
