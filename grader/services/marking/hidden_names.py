"""Marking without knowing whose work it is, even where a student has signed it."""

import json
import re
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.engine.hand_in.files import NOTEBOOK, HandIn
from grader.engine.hand_in.outlines import load
from grader.engine.model.report import Report
from grader.engine.model.source import decode_text, encode_text
from grader.services.exercises.exercises import ExerciseAccess
from grader.store.models import Enrolment, Exercise, User

HIDDEN = "[hidden]"
_HOME = r"(?:(?<=/home/)|(?<=/Users/)|(?<=\\Users\\))[\w.-]+"
# The values of these keys are ours or a notebook's own, and a page depends on them.
_STRUCTURE = {"verdict", "cell_type", "output_type", "kind", "part", "name", "title"}
_EMBEDDED = r"(?P<picture>;base64,[A-Za-z0-9+/=]+)"


def names_are_hidden(exercise: ExerciseAccess) -> bool:
    exercise.course.require("read")
    with exercise.course.context.reading() as session:
        return hides_names(session, exercise.id)


def hide_names(exercise: ExerciseAccess, hidden: bool) -> None:
    """For all of the exercise's markers."""
    exercise.course.require("grade", "read")
    with exercise.course.locked() as session:
        row = session.get_one(Exercise, exercise.id)
        if row.hides_names != hidden:
            row.hides_names = hidden
            action = "hid names from markers" if hidden else "showed names to markers"
            exercise.course.audit(session, action, exercise_id=exercise.id)


def hides_names(session: Session, exercise_id: int) -> bool:
    return session.scalars(select(Exercise.hides_names).filter_by(id=exercise_id)).one()


class Mask:
    """Blots one student's names, emails and id out of their work. Every line keeps its number."""

    def __init__(self, enrolment: Enrolment, user: User) -> None:
        names = [re.findall(r"[^\W_]+", name) for name in (user.name, enrolment.roster_name) if name]
        emails = [email for email in (user.email, enrolment.email) if email]
        # A short or plain id, or one word of a name in lower case, could well be part of the code.
        ids = [enrolment.external_id or "", *(email.partition("@")[0] for email in emails)]
        ids = [each for each in ids if len(each) > 3 and not (each.isalpha() and len(each) < 7)]
        whole = [
            r"[ \t_.,-]{0,3}".join(order) for words in names if words[1:] for order in (words, words[::-1])
        ]
        any_case = [*map(re.escape, [*emails, *ids]), *whole]
        words = {word for words in names for word in words if len(word) > 1 and not word.isdigit()}
        proper = {form for word in words for form in (word, word.capitalize(), word.upper())}
        options = [*(f"(?i:{each})" for each in any_case), *(each for each in proper if not each.islower())]
        own = "|".join(sorted(options, key=len, reverse=True)) or "(?!)"
        self._pattern = re.compile(rf"{_EMBEDDED}|(?<![^\W_])(?:{own})(?![^\W_])|{_HOME}")

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: found["picture"] or HIDDEN, text)

    def report(self, report: Report) -> Report:
        return Report.model_validate(self._within(report.as_json()))

    def hand_in(self, hand_in: HandIn) -> HandIn:
        files: dict[str, bytes] = {}
        for number, (path, data) in enumerate(hand_in.files.items(), 1):
            if path.endswith(NOTEBOOK):
                text = json.dumps(self._within(load(data)), separators=(",", ":"))
            else:
                text = self.text(decode_text(data))
            shown = self.text(path)
            files[f"{number}/{shown}" if shown in files else shown] = encode_text(text)
        answers = {part: each._replace(text=self.text(each.text)) for part, each in hand_in.answers.items()}
        return HandIn(files, answers)

    def _within(self, value: Any, key: str = "", depth: int = 0) -> Any:
        if (key in _STRUCTURE and isinstance(value, str)) or (key.startswith("image/") and "svg" not in key):
            return value
        if depth > 50:  # No page shows anything so deep.
            return None
        if isinstance(value, dict):
            return {name: self._within(each, name, depth + 1) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._within(each, "", depth + 1) for each in value]
        return self.text(value) if isinstance(value, str) else value
