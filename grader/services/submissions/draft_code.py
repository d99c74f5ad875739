"""All that drafts need to know about the code inside them."""

import re

from grader.engine.model.source import decode_text
from grader.services.core.errors import Invalid
from grader.services.core.text import digest
from grader.services.submissions.intake import check_size

_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")


def revision_of(source: bytes) -> str:
    """A name for this code, which stays the same once it has been through a browser's text box."""
    return digest(re.sub(r"\r\n?", "\n", decode_text(source)).replace("\0", "\ufffd"))[:32]


def is_blank(source: bytes) -> bool:
    return not decode_text(source).strip()


def discards_most(old: bytes, new: bytes) -> bool:
    """Whether most of the old lines are gone, as after selecting everything and pasting."""
    before, after = (set(filter(None, map(bytes.strip, source.splitlines()))) for source in (old, new))
    return not new.startswith(old.rstrip()) and 2 * len(before - after) > len(before)


def check_upload(source: bytes) -> None:
    check_size(source)
    if is_blank(source):
        raise Invalid("file", "That file is empty, so your code is as it was.")
    if _BINARY.search(decode_text(source)):
        raise Invalid("file", "That file is not text, so your code is as it was. Choose a .py file.")
