"""What an operator is told when the data folder cannot be used."""

import os
import subprocess

import pytest

from tests.cli.test_operating import invoke, the_one_error
from tests.fixtures.processes import GRADER, PATIENCE_SECONDS, find_program, free_port, grader_environment

TOKEN = ("token", "create", "--name", "lms")


@pytest.fixture
def data(tmp_path):
    assert invoke(*TOKEN, data_dir=tmp_path / "data").exit_code == 0
    yield tmp_path / "data"
    (tmp_path / "data").chmod(0o700)


def unprivileged():
    """Root ignores permissions, unless it gives up the right to."""
    if os.geteuid() != 0:
        return []
    return [find_program("setpriv", package="util-linux"), "--bounding-set=-dac_override,-dac_read_search"]


def on_a_small_disk(folder, options):
    """Only the command sees the mount."""
    unshare = [find_program("unshare", package="util-linux"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no user namespaces")
    return [*unshare, "sh", "-c", f'mount -t tmpfs -o {options} tmpfs "$0" && exec "$@"', folder]


def refusal(wrapper, arguments, data):
    run = subprocess.run(
        list(map(str, [*wrapper, GRADER, *arguments])),
        env=grader_environment(data_dir=data),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    [line] = [line for line in (run.stdout + run.stderr).splitlines() if not line.startswith("ok ")]
    assert run.returncode == 1
    assert f"Cannot use the data folder {data}: " in line
    assert "set GRADER_DATA_DIR" in line
    return line


@pytest.mark.parametrize("command", ["serve", "doctor", "reset", "backup", "restore"])
def test_a_read_only_folder(data, tmp_path, command):
    arguments = {
        "serve": ["--port", free_port()],
        "reset": ["ada@example.edu"],
        "backup": [tmp_path / "backup"],
        "restore": ["--replace", __file__],
    }
    for path in (*data.iterdir(), data):
        path.chmod(0o500)
    assert "may not write there" in refusal(unprivileged(), [command, *arguments.get(command, [])], data)


@pytest.mark.parametrize(("name", "mode"), [("grader.sqlite3", 0o400), ("startup.lock", 0)])
def test_a_closed_file_is_named_and_the_fix_works(data, name, mode):
    (data / name).chmod(mode)
    assert f"may not read and write {name}." in refusal(unprivileged(), ["doctor"], data)
    (data / name).chmod(0o600)
    subprocess.run([*unprivileged(), GRADER, *TOKEN], env=grader_environment(data_dir=data), check=True)


@pytest.mark.parametrize(("options", "cause"), [("ro", "is read-only"), ("size=4k", "the disk is full")])
def test_a_disk_that_takes_no_writes(tmp_path, options, cause):
    assert cause in refusal(on_a_small_disk(tmp_path, options), ["doctor"], tmp_path)


@pytest.mark.parametrize("path", ["file", "file/data"])
def test_a_file_in_the_folders_place(tmp_path, path):
    (tmp_path / "file").touch()
    assert "not a folder" in the_one_error(invoke(*TOKEN, data_dir=tmp_path / path))


def test_the_home_of_nobody():
    assert "GRADER_DATA_DIR starts with ~no-one" in the_one_error(invoke(*TOKEN, data_dir="~no-one/data"))


def test_no_folder_for_temporary_files(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setattr("tempfile._candidate_tempdir_list", lambda: [str(tmp_path / "absent")])
    assert "set TMPDIR" in the_one_error(invoke("serve", "--port", free_port()))
