"""What a student is told of an exercise's cases, tolerance and limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import mode

from grader.engine.model.codec import decode
from grader.engine.model.exercise import BuiltExercise, Case, CodeRules, Tolerance
from grader.engine.model.plurals import count
from grader.engine.model.rendering import render
from grader.engine.model.source import MAX_SOURCE_BYTES


@dataclass(frozen=True)
class Example:
    name: str
    inputs: dict[str, str]
    call: str
    outcome: str  # "Returns", "Raises", ...
    expected: str
    rules: list[str]  # only where they differ from the exercise's usual ones


def examples(exercise: BuiltExercise) -> list[Example]:
    usual = _usual_tolerance(exercise)
    return [_example(exercise, case, usual) for case in exercise.cases if case.visible]


def rules(exercise: BuiltExercise) -> list[str]:
    hidden = sum(not case.visible for case in exercise.cases)
    cases = count(len(exercise.cases), "case") + (f", {hidden} of them hidden" if hidden else "")
    if exercise.lesson.lab:  # It has no code to limit.
        return [f"Your sliders\u2019 values are checked on {cases}.", _comparison_rules(exercise)[0]]
    limits = exercise.limits
    seconds = f"{limits.cpu_seconds:g} second{'' if limits.cpu_seconds == 1 else 's'}"
    return [
        f"Your code is tried on {cases}.",
        *_comparison_rules(exercise),
        *_code_rules(exercise),
        f"Each case may use {seconds} of processor time and {limits.memory_mib} MiB of memory.",
        f"Your code may be up to {MAX_SOURCE_BYTES // 1024} KiB long.",
    ]


def _comparison_rules(exercise: BuiltExercise) -> list[str]:
    if exercise.checker:
        return ["There is more than one right answer, and any of them passes."]
    usual = _usual_tolerance(exercise)
    varies = any(case.compare != usual for case in exercise.cases)
    return _tolerance_rules(usual) + (["Some cases compare results by rules of their own."] if varies else [])


def _code_rules(exercise: BuiltExercise) -> list[str]:
    forbid = exercise.forbid or CodeRules()
    sentences = [f"You may also import {_listed(exercise.packages, 'and')}."] if exercise.packages else []
    if forbid.loops:
        sentences.append("Your code must not loop: no for, no while and no comprehension.")
    if forbid.imports:
        sentences.append(f"Your code must not import {_listed(forbid.imports, 'or')}.")
    if forbid.names:
        names = ["the @ operator" if name == "@" else name for name in forbid.names]
        sentences.append(f"Your code must not use {_listed(names, 'or')}.")
    return sentences


def _listed(words: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]


def _example(exercise: BuiltExercise, case: Case, usual: Tolerance) -> Example:
    draw = case.draws[0]
    if draw.expected is None:
        outcome, expected = "Raises", case.raises or ""
    else:
        outcome, expected = "May return" if exercise.checker else "Returns", render(decode(draw.expected))
    return Example(
        name=case.name,
        inputs={name: render(value) for name, value in decode(draw.inputs).items()},
        call=case.call,
        outcome=outcome,
        expected=expected,
        rules=[] if exercise.checker or case.compare == usual else _tolerance_rules(case.compare),
    )


def _usual_tolerance(exercise: BuiltExercise) -> Tolerance:
    return mode(case.compare for case in exercise.cases)


def _tolerance_rules(tolerance: Tolerance) -> list[str]:
    margins = []
    if tolerance.abs:
        margins.append(_in_full(tolerance.abs))
    if tolerance.rel:
        margins.append(f"{_in_full(tolerance.rel * 100)}% of the expected value")
    sentences = [
        f"A float may be off by {' plus '.join(margins)}." if margins else "Numbers must match exactly.",
        "Lists, tuples and arrays count as the same, but the shape must match."
        if tolerance.types == "loose"
        else "A list, a tuple and an array are different answers, and the shape must match.",
    ]
    if tolerance.order == "any":
        sentences.append("The items of the result may come in any order.")
    if tolerance.index == "ignore":
        sentences.append("The index of a DataFrame or Series does not count.")
    return sentences


def _in_full(number: float) -> str:
    """0.000001 rather than 1e-06, until the zeros are too many to count."""
    short = f"{number:g}"
    return f"{Decimal(short):f}" if number >= 1e-9 else short
