"""What a student sends, made ready to store. Files are slow to read, so call this in no transaction."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.engine.hand_in.code_only import code_only
from grader.engine.hand_in.files import DEFAULT_FILE, BadHandIn, HandIn
from grader.engine.hand_in.receiving import Upload, receive
from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import Invalid
from grader.services.exercises.exercises import ExerciseAccess, find_exercise
from grader.services.submissions.intake import check_size

# Pasted code, a hand-in, or files as they were uploaded. An iterator lets them go once they are stored.
Sent = bytes | HandIn | Iterable[Upload]


@dataclass(frozen=True)
class Packed:
    source: bytes  # all that grading needs
    original: bytes | None = None  # the whole hand-in, where `source` leaves some of it out


def hand_in_of(exercise: ExerciseAccess, uploads: Iterable[Upload]) -> HandIn:
    """The files that the exercise takes. A wrong or damaged one is refused, as the field `files`."""
    try:
        return receive(uploads, exercise.built)
    except BadHandIn as bad:
        raise Invalid("files", str(bad)) from None


def opened(sent: Sent) -> bytes | list[Upload]:
    if isinstance(sent, HandIn):
        sent = sent.files[DEFAULT_FILE] if sent.is_plain else sent.files.items()
    if not isinstance(sent, bytes):
        return list(sent)
    check_size(sent)
    return sent


def pack(context: Context, actor: Actor, course: str, slug: str, sent: bytes | list[Upload]) -> Packed:
    if isinstance(sent, bytes):  # The grader reads pasted code, so the exercise is not needed here.
        return Packed(HandIn.pasted(sent).pack())
    with context.reading() as session:
        exercise = find_exercise(session, context, actor, course, slug)
    hand_in = hand_in_of(exercise, sent)
    if len(whole := hand_in.pack()) <= MAX_SOURCE_BYTES:
        return Packed(whole)
    code = code_only(hand_in).pack()
    return Packed(code, whole) if len(code) < len(whole) else Packed(whole)
