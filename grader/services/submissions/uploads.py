"""What a student sends, made ready to store. Files are slow to read, so call this in no transaction."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from grader.engine.hand_in.answers import clean_answer, with_answers
from grader.engine.hand_in.code_only import code_only
from grader.engine.hand_in.files import DEFAULT_FILE, BadHandIn, HandIn
from grader.engine.hand_in.receiving import Upload, receive
from grader.engine.model.source import MAX_SOURCE_BYTES
from grader.services.access.rights import Actor
from grader.services.core.context import Context
from grader.services.core.errors import Invalid
from grader.services.exercises.exercises import ExerciseAccess, find_exercise
from grader.services.submissions.intake import check_size


@dataclass(frozen=True)
class Answered:
    """Code, with typed answers by part."""

    code: bytes | Iterable[Upload]
    answers: Mapping[str, str]


# Pasted code, a hand-in, or files as they were uploaded. An iterator lets them go once they are stored.
Sent = bytes | HandIn | Iterable[Upload] | Answered


@dataclass(frozen=True)
class Opened:
    code: bytes | list[Upload]
    answers: dict[str, str]

    @property
    def contents(self) -> list[str | bytes]:
        """All that tells one request from another."""
        code = [self.code] if isinstance(self.code, bytes) else chain.from_iterable(self.code)
        return [*code, *chain.from_iterable(sorted(self.answers.items()))]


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


def opened(sent: Sent) -> Opened:
    if isinstance(sent, HandIn):
        texts = {part: answer.text for part, answer in sent.answers.items()}
        sent = Answered(sent.files[DEFAULT_FILE] if sent.is_plain else sent.files.items(), texts)
    code, typed = (sent.code, sent.answers) if isinstance(sent, Answered) else (sent, {})
    answers = {clean_answer(part): clean_answer(text) for part, text in typed.items()}
    if not isinstance(code, bytes):
        return Opened(list(code), answers)
    check_size(code)
    return Opened(code, answers)


def pack(context: Context, actor: Actor, course: str, slug: str, sent: Opened) -> Packed:
    code = sent.code
    if isinstance(code, bytes) and not sent.answers:  # The grader reads it, so no exercise is needed here.
        return Packed(HandIn.pasted(code).pack())
    with context.reading() as session:
        exercise = find_exercise(session, context, actor, course, slug)
    hand_in = HandIn.pasted(code) if isinstance(code, bytes) else hand_in_of(exercise, code)
    try:
        hand_in = with_answers(hand_in, exercise.built, sent.answers)
    except BadHandIn as bad:
        raise Invalid("answers", str(bad)) from None
    if len(whole := hand_in.pack()) <= MAX_SOURCE_BYTES:
        return Packed(whole)
    code = code_only(hand_in).pack()
    return Packed(code, whole) if len(code) < len(whole) else Packed(whole)
