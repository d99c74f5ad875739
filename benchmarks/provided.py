"""What a provided data set of 200 MiB costs at each step of an exercise's life.

Run it as `python -m benchmarks.provided embedded`, or with `scaled`.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
from sqlalchemy import func, select

from benchmarks.deployment import DefaultSite, use_default_environment
from grader.store.models.blobs import BlobPiece
from tests.faults.site import children_of
from tests.fixtures.exercises import case, exercise_files, write_files
from tests.fixtures.processes import GRADER

MIB = 200
SOURCE = "import os\ndef solve(n): return os.pread(os.open('set.bin', os.O_RDONLY), 4, n)"
FILES = exercise_files(case(call="solve(0)", visible=True), case("far", "solve(10**8)"), solution=SOURCE)
COURSE = "/api/v1/courses/starter"


@contextmanager
def step(site: DefaultSite, title: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    took = time.monotonic() - began
    status = [
        Path(f"/proc/{pid}/status").read_text() for pid in children_of({site.serve.pid, site.grader.pid})
    ]
    peak = max(int(re.findall(r"VmHWM:\s*(\d+)", text)[0]) for text in status) // 1024
    stored = site.rows(select(func.sum(func.length(BlobPiece.data))))[0][0] or 0
    print(f"| {title} | {took:.2f} s | {peak} MiB | {stored // 2**20} MiB |", flush=True)


def command(site: DefaultSite, *words: object) -> int:
    """A bound on its peak memory in MiB, since the count starts from this process's own."""
    env = os.environ | {"GRADER_URL": site.serve.url, "GRADER_TOKEN": site.token}
    with subprocess.Popen([GRADER, *map(str, words)], env=env, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    return usage.ru_maxrss // 1024


def measure(site: DefaultSite, api: httpx.Client, folder: Path, cache: Path) -> None:
    def submit(number: int) -> float:
        began, body = time.monotonic(), {"student": f"student-{number}", "source": SOURCE}
        answer = api.post(f"{COURSE}/exercises/large/submissions?wait=60", json=body).json()
        assert answer["report"]["verdict"] == "passed", answer
        return time.monotonic() - began

    def download() -> None:
        with api.stream("GET", f"{COURSE}/lessons/large/starter") as response:
            assert sum(map(len, response.iter_raw())) > MIB * 2**20

    print("| Step | Time | Largest server process so far | In the database |\n|---|---|---|---|")
    with step(site, "`grader check`"):
        checking = command(site, "check", folder)
    shutil.rmtree(cache)
    with step(site, "`grader push`"):
        pushing = command(site, "push", folder, "--course", "starter", "--practice")
    with step(site, "An edit of the statement"):
        exercise = api.get(f"{COURSE}/exercises/large").json()
        exercise["files"]["statement.md"] = "New words."
        assert api.put(f"{COURSE}/exercises/large", json=exercise).json()["changed"]
    with step(site, "A copy of the course"):
        api.post(f"{COURSE}/copies", json={"title": "Next year"}).raise_for_status()
    shutil.rmtree(cache)
    with step(site, "A host's first submission"):
        submit(0)
    with step(site, "20 more submissions"):
        later = statistics.median(map(submit, range(1, 21)))
    for title in "The first download", "A later download":
        with step(site, title):
            download()
    print(f"\nThe median later submission took {1000 * later:.0f} ms.")
    print(f"`grader check` took at most {checking} MiB, and `grader push` at most {pushing} MiB.")


def main(mode: str) -> None:
    use_default_environment()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder = write_files(scratch / "large", FILES | {"provided/set.bin": b""})
        with (folder / "provided/set.bin").open("wb") as file:
            file.writelines(os.urandom(2**20) for _ in range(MIB))
        scratch.chmod(0o755)  # for PostgreSQL's own account
        os.environ["TMPDIR"] = str(scratch)
        site = DefaultSite(stack, mode, "--concurrency", "1")
        headers = {"Authorization": f"Bearer {site.token}"}
        with httpx.Client(base_url=site.serve.url, headers=headers, timeout=120, trust_env=False) as api:
            measure(site, api, folder, scratch / f"grader-provided-{os.getuid()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
