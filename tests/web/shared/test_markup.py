import pytest
from bs4 import BeautifulSoup
from hypothesis import assume, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.engine.building import markdown_limits
from grader.engine.building.figures import MAX_MARKDOWN_LENGTH
from grader.engine.model.report import percent
from grader.web.shared.markup import MAX_COLOURED_CHARACTERS, MAX_SHORT_BLOCK, markdown, python_lines
from grader.web.shared.maths import MAX_FORMULA_LENGTH


def parsed(html):
    return BeautifulSoup(f"<pre>{html}</pre>", "html.parser")


def test_maths_becomes_mathml():
    page = parsed(markdown("Inline $\\sigma$.\n\n$$\\frac{1}{x}$$"))
    assert page.select_one("math[display=inline] mi").text == "\N{GREEK SMALL LETTER SIGMA}"
    assert page.select_one("math[display=block] mfrac").text == "1x"


@pytest.mark.parametrize("latex", ["x^", "\\left(", "{" * 3000 + "x" + "}" * 3000], ids=len)
def test_bad_maths_is_shown_as_written(latex):
    page = parsed(markdown(f"Before ${latex}$ after"))
    assert page.select_one(".bad-maths").text == latex
    assert page.p.text == f"Before {latex} after"


@pytest.mark.parametrize(
    "source",
    ["<b>x</b>", "$\\text{<b>x</b>}$", "```python\n'<b>x</b>'\n```", "```unknown\n<b>x</b>\n```"],
)
def test_html_stays_text(source):
    page = parsed(markdown(source))
    assert "<b>x</b>" in page.text
    assert not page.b


@pytest.mark.parametrize("source", ["[a](javascript:alert(1))", "$\\href{javascript:alert(1)}{a}$"])
def test_no_link_runs_script(source):
    assert not parsed(markdown(source)).select("[href]")


def test_signs_and_function_names_are_not_spaced_like_a_plus():
    page = parsed(markdown("$\\max(-1, x - 2)$"))
    assert [(each.text, each.get("lspace")) for each in page.select("mo") if each.text not in "(,)"] == [
        ("max", "0"),
        ("\N{MINUS SIGN}", "0"),
        ("\N{MINUS SIGN}", None),
    ]


def test_plot_blocks_are_drawn_and_neighbours_share_a_row():
    def plot(title, formula="x"):
        return f"```plot\ntitle = '{title}'\nx = [0, 1]\ncurves = [{{label = 'a', y = '{formula}'}}]\n```\n"

    page = parsed(markdown(f"{plot('<b>1')}\n{plot('2')}\nText\n\n{plot('3')}\n{plot('4', 'nonsense')}"))
    rows = [[caption.text for caption in row.select("figcaption")] for row in page.select(".figures")]
    assert rows == [["<b>1", "2"], ["3"]]
    assert len(page.select(".figures .chart-area")) == 3
    assert "nonsense" in page.select_one("pre code").text


def test_prices_are_not_maths():
    assert parsed(markdown("From $5 to $10.")).p.text == "From $5 to $10."


def test_statement_fits_into_the_page():
    page = parsed(markdown("# Title\n\n| a |\n|--:|\n| 1 |\n\n```python\ndef f(): ...\n```"))
    assert page.h2.text == "Title"
    assert page.td.attrs == {"align": "right"}
    assert page.select_one("code .k").text == "def"


@given(st.lists(st.text("ab1 \t\f<>&'\"#\\(\u2028", max_size=8), min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_lines_keep_their_text_and_numbers(lines, ending):
    shown = python_lines(ending.join(lines) + ending)
    assert [parsed(line).text for line in shown] == lines


def test_long_code_is_plain_but_escaped():
    assert python_lines("def <b>\n" * MAX_COLOURED_CHARACTERS)[0] == "def &lt;b&gt;"


def test_a_partial_score_never_reads_as_all_or_nothing():
    assert [percent(score) for score in (0, 0.001, 0.7, 0.999, 1)] == ["0%", "1%", "70%", "99%", "100%"]


def test_no_closing_dollars_are_searched_for_where_there_are_none(monkeypatch):
    searches, rule = [], markdown_limits._math_block
    monkeypatch.setattr(markdown_limits, "_math_block", lambda *given: searches.append(1) or rule(*given))
    page = parsed(markdown("$$\nx\n\ny\n$$\n\n" + "$$a\n\n" * 100))
    assert (len(searches), page.math.text, len(page.select("p"))) == (1, "xy", 100)


@given(st.lists(st.sampled_from(["$$", "$", "a", " ", "\n", "\n\n", "> ", "- ", "\t", "\f"])).map("".join))
def test_the_limits_leave_ordinary_maths_as_it_was(text):
    assume(text.count("-") + text.count(">") < 15)

    def parser():
        return MarkdownIt("js-default").use(dollarmath_plugin, allow_labels=False)

    assert parser().use(markdown_limits.limits_plugin).render(text) == parser().render(text)


@pytest.mark.parametrize(
    "text",
    [
        "<b>" + "a" * MAX_MARKDOWN_LENGTH,
        "|a" * 200 + "\n" + "|-" * 200 + "\n" + "<b>\n" * 200,
        f"[a]: /{'x' * 2000}\n\n<b>" + "[a] " * 500,
        "- " * 15 + "<b>\n\nThe rest",
    ],
    ids=["too long", "empty cells", "repeated links", "too deep"],
)
def test_text_that_would_cost_too_much_is_shown_as_written(text):
    assert parsed(markdown(text)).select_one(".as-written").text == text


def test_macros_work_until_they_multiply():
    assert parsed(markdown("$\\newcommand{\\twice}[1]{#1#1} \\twice{x} + \\twice{y}$")).math.text == "xx+yy"
    for latex in (
        "\\newcommand{\\t}[1]{{#1}{#1}}" + "\\t{" * 40 + "x" + "}" * 40,
        "x" * (MAX_FORMULA_LENGTH + 1),
    ):
        assert parsed(markdown(f"${latex}$")).select_one(".bad-maths").text == latex


def test_only_short_code_in_a_known_language_is_coloured():
    def is_coloured(language, code):
        return bool(parsed(markdown(f"```{language}\n{code}```")).select("code span"))

    assert is_coloured("Py", "if 1: pass\n") and is_coloured("sh", "echo 'a'\n")
    assert all(is_coloured(name, "if (a) f(1)\n") for name in ("R", "c", "c++", "java", "js"))
    assert not is_coloured("cobol", "MOVE 1 TO A.\n")
    assert not any(is_coloured(name, "1\n" * MAX_SHORT_BLOCK) for name in ("c", "C title", "&#99;"))
    assert not is_coloured("python", "1\n" * MAX_COLOURED_CHARACTERS)


def test_a_text_has_only_so_much_code_coloured_in_the_slower_languages():
    code = "1" * 1999 + "\n"
    blocks = parsed(markdown(f"```c\n{code}```\n" * 11 + f"```python\n{code}```")).select("code")
    assert [bool(block.span) for block in blocks] == [True] * 10 + [False, True]
    assert {block.text for block in blocks} == {code}
