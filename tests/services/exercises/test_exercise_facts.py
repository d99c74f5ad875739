from grader.engine.building.build import build
from grader.engine.model.exercise import CodeRules
from grader.services.exercises.exercise_facts import examples, rules
from tests.fixtures.exercises import case, exercise_files


def test_the_rules_in_plain_words(sigmoid_relu):
    assert rules(sigmoid_relu)[1:4] == [
        "A float may be off by 0.000001 plus 0.0001% of the expected value.",
        "Lists, tuples and arrays count as the same, but the shape must match.",
        "Each case may use 1 second of processor time and 256 MiB of memory.",
    ]


def test_what_is_forbidden_is_said_beforehand(sigmoid_relu):
    forbid = CodeRules(loops=True, imports=("math",), names=("numpy.tanh", ".dot", "@"))
    strict = sigmoid_relu.model_copy(update={"forbid": forbid, "packages": ("scipy", "pandas")})
    assert set(rules(strict)) - set(rules(sigmoid_relu)) == {
        "You may also import scipy and pandas.",
        "Your code must not loop: no for, no while and no comprehension.",
        "Your code must not import math.",
        "Your code must not use numpy.tanh, .dot or the @ operator.",
    }


def test_examples_are_the_visible_cases_with_any_rules_of_their_own(sandbox):
    files = exercise_files(
        case("given", "solve(xs)", given="xs = [1, 2]", returns="3", visible=True),
        case("raises", "solve(None)", raises="TypeError", visible=True),
        case("hidden", "solve([41, 1])", returns="42"),
        case("loose", "solve([0.5])", returns="0.5", visible=True) + "compare = {abs = 0.01, rel = 0}",
    )
    exercise = build(sandbox, files)
    given, raises, loose = examples(exercise)
    assert (given.inputs, given.outcome, given.expected, given.rules) == (
        {"xs": "[1, 2]"},
        "Returns",
        "3",
        [],
    )
    assert (raises.outcome, raises.expected) == ("Raises", "TypeError")
    assert loose.rules[0] == "A float may be off by 0.01."
    assert rules(exercise)[0] == "Your code is tried on 4 cases, 1 of them hidden."
    assert "Some cases compare results by rules of their own." in rules(exercise)
