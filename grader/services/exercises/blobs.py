"""Removing the large provided files that no version or draft holds any more."""

from grader.services.core.context import Context
from grader.services.core.periodic import Periodic
from grader.store import blobs

POLL_SECONDS = 600.0


def keep_removing_blobs(context: Context) -> Periodic:
    return Periodic("removing provided files", lambda: remove_one(context), POLL_SECONDS)


def remove_one(context: Context) -> bool:
    with context.reading() as session:
        digest = blobs.unheld(session)
    if digest:
        with context.writing() as session:
            blobs.remove(session, digest)
    return digest is not None
