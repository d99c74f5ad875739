"""The digest that decides whether a new version is owed a regrade. Databases hold those of past releases."""

import copy
from typing import get_args

import pytest
from pydantic import Field, create_model

from grader.engine.model.exercise import BuiltExercise, Limits
from grader.services.exercises.versions import grading_digest

CASE = {
    "name": "only",
    "call": "solve(x)",
    "draws": [{"inputs": b"in", "withheld": b"", "expected": b"out"}],
    "raises": None,
    "visible": True,
    "points": 1,
    "hint": None,
    "compare": {},
}
PLAIN = {
    "title": "Sample",
    "statement": "A sample.",
    "starter": "",
    "names": ["solve"],
    "limits": {},
    "cases": [CASE],
    "checker": None,
}
DEFAULT_RULES = PLAIN | {"forbid": {}}
FULL = PLAIN | {
    "limits": {"cpu_seconds": 2.5, "memory_mib": 512},
    "cases": [
        CASE | {"compare": {"abs": 0.1, "rel": 0.0, "order": "any", "types": "exact"}},
        CASE
        | {"raises": "ValueError", "visible": False, "points": 2.5}
        | {"draws": [{"inputs": bytes([n]), "withheld": b"key", "expected": None} for n in range(2)]},
    ],
    "checker": "def check(given, got, expected): return True",
    "lesson": {"plot": {"call": "solve(xs)", "xs": [0, 1], "labels": ["y"], "expected": [[0, None]]}},
    "packages": ["scipy"],
    "forbid": {"loops": True, "imports": ["statistics"], "names": ["@"]},
}
# As release 0.1.0 computed them.
RELEASED = [
    (PLAIN, "1118d2461468a6fc1b2c8106c52d4687f0d249348b3c45228f9afec0beb5c8d6"),
    (DEFAULT_RULES, "f94c1f14c5c0ecb77aa2b5d378c39ec0dd64a0b6dab984cebeefa9fcd20e55b8"),
    (FULL, "717b258f9849101d9d4680cd0f53814243af8099dae5cd2efc563109c7538fa1"),
]

at_every_depth = pytest.mark.parametrize(
    "place",
    ["", "limits", "forbid", "cases", "cases draws", "cases compare"],
    ids=lambda place: place or "top",
)


def with_field(model, place, **field):
    """A subclass, under another name, that has one more field in the model that `place` leads to."""
    if place:
        step, _, rest = place.partition(" ")
        old = model.model_fields[step]
        inner, *others = get_args(old.annotation) or [old.annotation]
        new = with_field(inner, rest, **field)
        field = {step: (tuple[new, ...] if ... in others else new | None, old.default)}
    return create_model("Later", __base__=model, **field)


def with_value(facts, place, **values):
    facts = part = copy.deepcopy(facts)
    for step in place.split():
        part = part[step][-1] if isinstance(part[step], list) else part[step]
    part.update(values)
    return facts


def digest_of(model, facts):
    return grading_digest(model.model_validate(facts))


@pytest.mark.parametrize(("facts", "released"), RELEASED, ids=["plain", "default rules", "full"])
def test_the_digest_is_the_first_releases(facts, released):
    assert digest_of(BuiltExercise, facts) == released


@at_every_depth
@pytest.mark.parametrize(
    ("field", "default", "others"),
    [
        ((int, 3), 3, [0, 4]),
        ((bool | None, None), None, [False, True]),
        ((dict[str, int], Field(default_factory=dict)), {}, [{"a": 1}, {"a": 2}]),
        ((Limits, Limits()), {}, [{"memory_mib": 16}, {"memory_mib": 32}]),
    ],
    ids=["number", "optional", "factory", "model"],
)
def test_a_later_field_counts_only_where_it_differs_from_its_default(place, field, default, others):
    later = with_field(BuiltExercise, place, added=field)
    assert [digest_of(later, facts) for facts, _ in RELEASED] == [released for _, released in RELEASED]
    for facts, released in RELEASED[1:]:
        same, *changed = (digest_of(later, with_value(facts, place, added=v)) for v in [default, *others])
        assert same == released
        assert len({released, *changed}) == 3


@pytest.mark.parametrize(("place", "name"), [("", "points"), ("cases", "limits"), ("limits", "title")])
def test_a_later_field_may_share_its_name_with_one_elsewhere(place, name):
    later, (facts, released) = with_field(BuiltExercise, place, **{name: (int, 0)}), RELEASED[-1]
    assert digest_of(later, facts) == released
    assert digest_of(later, with_value(facts, place, **{name: 1})) != released


def test_a_later_model_can_gain_a_field_too():
    facts = PLAIN | {"added": {"memory_mib": 16}}
    later = with_field(BuiltExercise, "", added=(Limits | None, None))
    still_later = with_field(later, "added", threads=(int, 1))
    assert digest_of(still_later, facts) == digest_of(later, facts)
    assert digest_of(still_later, with_value(facts, "added", threads=2)) != digest_of(later, facts)
