"""Any valid manifest, in any layout, survives the editor's form."""

import json
import random
import tomllib

import pytest
import tomlkit

from grader.engine.building.manifest import parse_manifest
from grader.engine.building.toml_form import (
    PART_KEYS,
    CaseRow,
    ItemRow,
    PartRow,
    read_manifest,
    write_manifest,
)

WORDS = [
    "plain",
    "two words",
    "a.b",
    "q\"uo'te",
    "back\\slash",
    "caf\xe9 \U0001f600",
    "# [x] = 1",
    "<b>&amp;",
]
ROWS = ("cases", "rubric")
TEXTS = [*WORDS, "\nfirst\n\n", "a\n  b\t\n", '"""\n']


def some(rng, **choices):
    return {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.5}


def rules_and_limits(rng):
    forbid = some(rng, loops=[True], imports=[["scipy"], ["a.b", "c"]], names=[["@", ".sort"]])
    limits = some(rng, cpu_seconds=[0.5, 2], memory_mib=[64])
    return {key: table for key, table in {"forbid": forbid, "limits": limits}.items() if table}


def random_manifest(rng):
    kinds = [
        *({"call": "f(1)", key: "2"} for key in ("returns", "raises", "at_least", "at_most")),
        {"call": "f(\n1)", "check": "budget"},
        {"stdin": rng.choice([*TEXTS, "\n", " "])} | some(rng, prints=TEXTS),
    ]
    cases = [
        {"name": name}
        | rng.choice(kinds)
        | some(rng, part=WORDS, label=WORDS, hint=WORDS, points=[2, 0.5], repeat=[3], visible=[True])
        for name in rng.sample(WORDS, rng.randint(1, 4))
    ]
    parts = {case["part"]: some(rng, title=WORDS) | rules_and_limits(rng) for case in cases if "part" in case}
    rubric = [
        {"name": name} | some(rng, points=[2, -0.5]) | ({"part": part} if part else {})
        for part in rng.sample([*parts, "essay", None], rng.randint(0, 2))
        for name in rng.sample(WORDS[:3], rng.randint(1, 2))
    ]
    for part in {item["part"]: None for item in rubric if "part" in item}:
        parts[part] = parts.get(part, {"title": "Essay"}) | some(rng, question=[*WORDS, "$\\beta$\n\n- why?"])
    compare = some(rng, index=["ignore"], abs=[0.001], order=["any"])
    tables = {
        "compare": compare,
        "parts": {name: part for name, part in parts.items() if part},
        "rubric": rubric,
    }
    return (
        {"title": rng.choice(WORDS), "cases": cases}
        | some(rng, files=[["a.py"], ["my nets/two.py", "b.ipynb"]], packages=[["torch", "scikit-learn"]])
        | rules_and_limits(rng)
        | {key: table for key, table in tables.items() if table}
    )


def in_some_layout(rng, manifest):
    """Each table is inline, dotted or under a heading, and the headings come in any order."""
    sections = []

    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{inline(key)} = {inline(each)}" for key, each in value.items()) + "}"
        return json.dumps(value, ensure_ascii=False)

    def lines(table, path, dotted=()):
        for key, value in table.items():
            style = rng.choice("idh" if path is not None and not dotted else "id")
            if not isinstance(value, dict) or style == "i":
                yield f"{'.'.join(map(inline, (*dotted, key)))} = {inline(value)}  # why\n"
            elif style == "d":
                yield from lines(value, path, (*dotted, key))
            else:
                sections.append(
                    f"[{'.'.join(map(inline, (*path, key)))}]\n" + "".join(lines(value, (*path, key)))
                )

    top = "".join(lines({key: value for key, value in manifest.items() if key not in ROWS}, ()))
    rows = {kind: iter(manifest.get(kind, ())) for kind in ROWS}
    sections += [kind for kind in ROWS for _ in manifest.get(kind, ())]
    rng.shuffle(sections)
    return top + "\n".join(
        f"[[{each}]]\n" + "".join(lines(next(rows[each]), None)) if each in ROWS else each
        for each in sections
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_manifest_is_kept_and_can_be_typed_over_any_other(seed):
    rng = random.Random(seed)
    for _ in range(15):
        old, new = random_manifest(rng), random_manifest(rng)
        text = in_some_layout(rng, old)
        parse_manifest(text)
        assert tomllib.loads(text) == old
        before = read_manifest(text)
        assert write_manifest(text, before) == text

        typed = read_manifest(tomlkit.dumps(new))
        typed.cases[:] = [
            CaseRow(row.values, before.cases[number].origin if number < len(before.cases) else "new")
            for number, row in enumerate(typed.cases)
        ]
        origins = [*(row.origin for row in before.rubric), *[("new", "")] * len(typed.rubric)]
        typed.rubric[:] = [ItemRow(row.values, origins[number]) for number, row in enumerate(typed.rubric)]
        blank = dict.fromkeys(PART_KEYS, "")
        typed.parts.extend(
            PartRow(name, blank, True) for name in before.used_parts if name not in typed.used_parts
        )
        written = parse_manifest(write_manifest(text, typed))
        expected = parse_manifest(tomlkit.dumps(new))
        # The place of a part without cases follows that of its table, which the form does not move.
        assert set(written.built_parts()) == set(expected.built_parts()), text
        assert written.model_dump(exclude={"parts"}) == expected.model_dump(exclude={"parts"}), text
