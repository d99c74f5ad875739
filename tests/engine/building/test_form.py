import tomllib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.engine.building.form import MistakeRow, apply_form, read_form
from grader.engine.building.problems import BrokenExercise
from grader.engine.building.toml_form import CASE_KEYS, CaseRow
from grader.engine.building.toml_keys import as_in_a_box

MANIFEST = """# For week 2
title = 'Dot'   # short
packages = ["scipy"]
limits = { cpu_seconds = 2 }

# The first
[[cases]]
name = "one"
call = "solve(1)"  # easy
compare = { abs = 1e-3 }

# The second
[[cases]]
name = "two"
call = "solve(2)"

[forbid]
loops = true
"""
FILES = {
    "Exercise.toml": MANIFEST.replace("\n", "\r\n").encode("utf-16"),
    "statement.md": "Caf\xe9\r\n".encode("cp1252"),
    "lesson.toml": b"# Hints\nhints = ['a', 'b']\n\n[glossary]\nx = 'y'",
    "checker.py": b"",
    "Mistakes/Off.py": b"\xef\xbb\xbfpass\r\n",
    "data/x.bin": b"\0\xff",
}


def new_case(**values):
    return CaseRow(dict.fromkeys(CASE_KEYS, "") | values)


def manifest_after(form, files=FILES):
    return apply_form(files, form, [])["Exercise.toml"].decode()


@pytest.mark.parametrize("raw", [False, True])
def test_an_untouched_form_changes_no_byte(raw):
    assert apply_form(FILES, read_form(FILES, raw), []) == FILES


def test_a_change_touches_only_its_own_key():
    form = read_form(FILES)
    form.manifest.cases[0].values["call"] = "solve(3)"
    expected = MANIFEST.replace("solve(1)", "solve(3)").encode()
    assert apply_form(FILES, form, []) == FILES | {"Exercise.toml": expected}


def test_cases_come_and_go_with_the_other_parts_kept():
    form = read_form(FILES)
    form.manifest.cases[0] = replace(form.manifest.cases[0], remove=True)
    form.manifest.cases[1].values.update(name="renamed", visible="yes")
    form.manifest.cases.extend(
        [new_case(), new_case(name="three", call="solve(3)", points="half", repeat="2")]
    )
    form.manifest.settings.update(
        {"limits.memory_mib": "64", "limits.cpu_seconds": "", "compare.abs": "1e-3"}
    )
    text = manifest_after(form)
    assert "# The second\n[[cases]]" in text
    assert tomllib.loads(text) == tomllib.loads(MANIFEST) | {
        "limits": {"memory_mib": 64},
        "compare": {"abs": 0.001},
        "cases": [
            {"name": "renamed", "call": "solve(2)", "visible": True},
            {"name": "three", "call": "solve(3)", "points": "half", "repeat": 2},
        ],
    }
    assert manifest_after(form, FILES | {"Exercise.toml": text.encode()}) == text, "sent twice"


@settings(max_examples=60)
@given(st.text("a\"'\\\n\t #\x1b\x7f\xa0\u200b\xe9\U0001f600", min_size=1).filter(str.strip))
def test_any_typed_text_is_stored_as_typed(text):
    text = as_in_a_box(text).lstrip("\n")
    form = read_form(FILES)
    form.manifest.cases[1].values["given"] = text
    files = apply_form(FILES, replace(form, hints=[text]), [])
    assert tomllib.loads(files["Exercise.toml"].decode())["cases"][1]["given"] == text
    again = read_form(files)
    assert (again.manifest.cases[1].values["given"], again.hints) == (text, [text.strip()])


@pytest.mark.parametrize("lesson", [b"", b"[glossary]\nx = 'y'\n", FILES["lesson.toml"]])
def test_hints_go_at_the_top_of_the_lesson(lesson):
    files = FILES | {"lesson.toml": lesson}
    written = apply_form(files, replace(read_form(files), hints=["a", "", "c", "d"]), [])["lesson.toml"]
    assert tomllib.loads(written.decode()) == tomllib.loads(lesson.decode()) | {"hints": ["a", "c", "d"]}


@pytest.mark.parametrize(
    "manifest", ["title = ", "title = 3", "limits = 1", "cases = [{name = 'a'}]", "a = " + "[" * 5000]
)
def test_what_fields_cannot_show_is_edited_raw(manifest):
    form = read_form(FILES | {"Exercise.toml": manifest.encode()})
    assert (form.manifest, form.texts["exercise.toml"], form.hints) == (None, manifest, ["a", "b"])


def test_mistakes_and_data_files():
    form = replace(
        read_form(FILES), mistakes=[MistakeRow("Off", " "), MistakeRow("", "x")], removed=["data/x.bin"]
    )
    files = apply_form(FILES, form, [("data/y.csv", b"1")])
    assert {name: files[name] for name in files if "/" in name} == {
        "mistakes/mistake-1.py": b"x",
        "data/y.csv": b"1",
    }


@pytest.mark.parametrize(
    ("names", "upload"), [(["../solution"], "x"), (["a", "A"], "x"), ([".a"], "x"), ([], "../checker.py")]
)
def test_typed_names_go_through_the_check_of_paths(names, upload):
    form = replace(read_form(FILES), mistakes=[MistakeRow(name, "x") for name in names])
    with pytest.raises(BrokenExercise):
        apply_form(FILES, form, [(f"data/{upload}", b"")])
