"""A whole deployment on real processes, in either mode, for the fault tests and the long benchmarks."""

import contextlib
import os
import secrets
import subprocess

from sqlalchemy import select, update

from grader.services.accounts import tokens
from grader.services.core.context import Context
from grader.settings import Settings
from grader.store.models import Job, Result, Submission
from tests.fixtures.processes import (
    GRADER,
    Process,
    Serve,
    grader_environment,
    living_processes,
    run_as,
    wait_until,
)
from tests.fixtures.servers import Postgres, Redis, folder_of, ordinary_account

MODES = ("embedded", "scaled")
CONCURRENCY = 2
_DISK_BYTES = 256 * 2**20


class Site:
    def __init__(self, stack, mode, small_disk):
        self.scaled = mode == "scaled"
        self.secret_key = secrets.token_hex(16)
        self.disk = stack.enter_context(folder_of(ordinary_account()))
        self._mounted = small_disk and stack.enter_context(_tmpfs(self.disk))
        self._logs = logs = stack.enter_context(folder_of(None))
        settings = {"data_dir": self.disk / "grader", "secret_key": self.secret_key}
        if self.scaled:
            self.postgres = stack.enter_context(Postgres(self.disk, durable=not small_disk))
            self.redis = stack.enter_context(Redis(logs))
            settings |= {"database_url": self.postgres.create_database("grader"), "redis_url": self.redis.url}
        self._env = env = grader_environment(**settings)
        self.serve = self.grader = stack.enter_context(Serve(logs / "serve", env=env, cwd=logs))
        if self.scaled:
            self.grader = stack.enter_context(self.new_worker("worker"))
        self.context = stack.enter_context(Context(Settings(**settings)))
        self.token = tokens.create_admin_token(self.context, "lms")
        self._wait_until_warm()

    def new_worker(self, name):
        command = [GRADER, "worker", "--concurrency", CONCURRENCY]
        return Process(command, self._logs / name, env=self._env, cwd=self._logs)

    def _wait_until_warm(self):
        """Until each process that grades has a warm parent, and that has a spare child."""
        wanted = CONCURRENCY if self.scaled else 1
        wait_until(
            lambda: sum(bool(children_of([pid])) for pid in self.warm_parents()) >= wanted, "the sandbox"
        )

    def grading_processes(self):
        """Celery's pool, or the process that gunicorn forks."""
        return children_of([self.grader.pid])

    def warm_parents(self):
        return children_of(self.grading_processes())

    def sandbox_children(self):
        return children_of(self.warm_parents())

    def rows(self, query):
        with self.context.reading() as session:
            return session.execute(query).all()

    def results(self):
        """Each submission's results, by its public id."""
        query = select(Submission.public_id, Result.verdict, Result.graded_at).outerjoin(Result)
        found = {}
        for row in self.rows(query):
            found.setdefault(row.public_id, []).extend([row] if row.verdict else [])
        return found

    def wait_until_graded(self, timeout=60):
        wait_until(lambda: not self.rows(select(Job.id).limit(1)), "the queue to empty", timeout)

    def end_leases(self):
        unlocked = select(Job.id).with_for_update(skip_locked=True)
        with self.context.writing() as session:
            session.execute(update(Job).where(Job.id.in_(unlocked)).values(claimable_at=0))

    @contextlib.contextmanager
    def full_disk(self):
        """Where mounting is not allowed, the database's processes are denied any file size instead."""
        if not self._mounted:
            owner = self.postgres if self.scaled else self.serve
            _limit_file_size(owner, "0")
            yield
            _limit_file_size(owner, "unlimited")
            return
        filler = self.disk / "filler"
        with filler.open("wb", buffering=0) as file, contextlib.suppress(OSError):
            for _ in range(_DISK_BYTES // 2**20):
                file.write(bytes(2**20))
        yield
        filler.unlink()

    @property
    def logs(self):
        return "\n".join(process.log.read_text(errors="replace") for process in {self.serve, self.grader})


@contextlib.contextmanager
def running_site(mode, small_disk=False):
    with contextlib.ExitStack() as stack:
        yield Site(stack, mode, small_disk)


def children_of(parents):
    return [pid for pid, (parent, _session) in living_processes().items() if parent in parents]


@contextlib.contextmanager
def _tmpfs(folder):
    owner = folder.stat()
    options = f"size={_DISK_BYTES},mode=0700,uid={owner.st_uid},gid={owner.st_gid}"
    mount = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]
    mounted = os.geteuid() == 0 and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def _limit_file_size(process, size):
    """As the process's own user, since root in a container may lack the right to limit another's."""
    for pid in process.family():
        subprocess.run(["prlimit", f"--pid={pid}", f"--fsize={size}:unlimited"], **run_as(process.account))
