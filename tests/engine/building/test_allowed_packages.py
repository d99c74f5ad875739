"""Which packages an exercise may have, and what having one lets its code read."""

import subprocess
import sys

import pytest

import grader
from grader.engine.building.build import build
from grader.engine.building.problems import BrokenExercise
from grader.engine.grading.grade import grade
from grader.engine.sandbox import warm
from grader.engine.sandbox.faults import SandboxUnavailable
from grader.engine.sandbox.packages import locate, refusal
from grader.engine.sandbox.warm import Sandbox
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.processes import wait_until


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package of the test's own where it counts as installed."""
    monkeypatch.syspath_prepend(tmp_path)

    def install(name, files, requires="", also_listed=()):
        facts = f"{name}-1.0.dist-info"
        about = f"Name: {name}\nVersion: 1.0\n" + (f"Requires-Dist: {requires}\n" if requires else "")
        files = files | {f"{facts}/METADATA": about}
        record = "".join(f"{path},,\n" for path in (*files, *also_listed))
        for path, text in (files | {f"{facts}/RECORD": record}).items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_text(text)

    return install


def test_an_installed_package_opens_its_own_files_and_no_others(install, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_SECRET_KEY", "a setting of the server")
    (tmp_path / "private.txt").write_text("private")
    install("needed", {"needed.py": "ONE = 1"})
    module = """
import importlib.metadata, os
VERSION, HOME = importlib.metadata.version("mine"), os.listdir(os.path.expanduser("~"))
"""
    files = {"mine/__init__.py": module, "script.py": "raise SystemExit"}
    install("mine", files, "needed", also_listed=[str(tmp_path / "private.txt"), "../bin/mine"])
    source = f"""
import os, mine, needed

def refused(path):
    try:
        open(path)
    except PermissionError:
        return True

def solve():
    paths = {[str(tmp_path / "private.txt"), grader.__file__, pytest.__file__]}
    return [mine.VERSION, mine.HOME, needed.ONE, all(map(refused, paths)), "GRADER" in str(os.environ)]
"""
    with Sandbox() as sandbox:
        expected = case(returns="['1.0', [], 1, True, False]", visible=True)
        exercise = build(sandbox, exercise_files('packages = ["mine"]', expected))
        report = grade(sandbox, exercise, source.encode())
    assert report.verdict == "passed", report


def test_no_package_leads_to_our_own_files(install, tmp_path):
    install("plugin", {"plugin.py": ""}, requires="solve-grader")
    install("linked", {}, also_listed=["linked/__init__.py"])
    (tmp_path / "linked").symlink_to(grader.__path__[0] + "/..")
    for name in ("solve-grader", "Solve_Grader", "plugin", "linked"):
        assert "Grader's own files" in refusal(name)


def test_a_missing_package_is_named_with_the_command_for_this_installation(sandbox, install, monkeypatch):
    with pytest.raises(BrokenExercise, match="absent-package is not installed"):
        build(sandbox, exercise_files('packages = ["absent-package"]', case(returns="1")))
    command = refusal("absent-package").partition("run: ")[2]
    assert command.endswith(" -m pip install absent-package")
    pip = subprocess.check_output(command.replace("install absent-package", "--version"), shell=True)
    assert sys.prefix in pip.decode()
    install("partial", {"partial.py": ""}, requires="absent-package")
    assert "absent-package, which partial needs, is not installed" in refusal("partial")
    assert "is called scikit-learn" in refusal("sklearn")
    assert "not a package's name" in refusal("scipy>=1; reboot")
    monkeypatch.setenv("GRADER_IN_IMAGE", "1")
    assert "Add absent-package to EXTRA_PACKAGES" in refusal("absent-package")


def test_the_operator_may_allow_fewer(monkeypatch):
    monkeypatch.setenv("GRADER_PACKAGES", "pandas, Scikit_Learn")
    assert "scipy" in [package["name"] for package in locate(("scikit-learn",)).packages]
    with Sandbox(packages=("scipy",)) as withdrawn, pytest.raises(SandboxUnavailable, match="not allowed"):
        withdrawn.verify()


def test_an_idle_warm_parent_is_let_go_and_comes_back(install, monkeypatch):
    monkeypatch.setattr(warm, "IDLE_SECONDS", 0.01)
    install("mine", {"mine.py": ""})
    with Sandbox() as plain:
        plain.verify()
        variant = plain.with_packages(("mine",))
        child = variant.child(64)
        first_check = variant._idle_timer
        wait_until(lambda: variant._idle_timer is not first_check)
        assert child.ask({"action": "collect"}, 10, 16).status == "returned"
        child.close()
        wait_until(lambda: variant.parent_pid is None)
        assert plain.parent_pid
        variant.verify()
