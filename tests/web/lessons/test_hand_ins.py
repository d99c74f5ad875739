"""Notebooks and several files as the forms send them, which is all that a browser without the script has."""

import io
import json
import zipfile

import pytest
from sqlalchemy import func, select

from grader.engine.hand_in.code_only import code_only
from grader.engine.hand_in.files import HandIn
from grader.services.submissions import draft_notebooks, submitting
from grader.store.models import Submission
from grader.store.models.courses import CodeDraft, DraftNotebook, EarlierDraft
from grader.web.shared import hand_ins, notebook_markup
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU, count_rows, on_both_databases
from tests.fixtures.hand_ins import TWO_FILES, notebook, picture, publish, zipped
from tests.fixtures.pages import EXERCISE, hidden_fields, soup, text_of

RIGHT = RIGHT_SOURCE.decode()


def homework(title="Homework", size=2**19):
    return notebook(f"# md:{title} on $x^2$", "x = 1", RIGHT, outputs=[picture(size)])


def boxes(page):
    return [box.string.removeprefix("\n") for box in soup(page).select("#code textarea")]


def send(tab, page, url, *files, **fields):
    typed = {soup(page).textarea["name"]: boxes(page)}
    uploads = {"file": [(io.BytesIO(data), name) for name, data in files]}
    return tab.post(url, data=hidden_fields(page) | typed | uploads | fields, follow_redirects=True)


def upload(tab, *files, url=EXERCISE):
    return send(tab, tab.get(url), f"{url}/draft", *files)


def earlier(tab, url=EXERCISE):
    return [link["href"] for link in soup(tab.get(f"{url}/history")).select("#drafts .row a:last-child")]


@on_both_databases
def test_a_notebook_is_edited_and_submitted_whole_and_its_drafts_share_its_outputs(
    context, student_tab, admin_tab, grade_queued
):
    page = upload(student_tab, ("Homework (1).ipynb", homework()))
    assert boxes(page) == ["x = 1", RIGHT]
    for text in "abc":
        page = send(student_tab, page, f"{EXERCISE}/draft", code=[text, text])
    assert (len(earlier(student_tab)), count_rows(context, DraftNotebook)) == (3, 1)
    with context.reading() as session:
        assert all(
            session.scalar(select(func.max(func.length(t.source)))) < 2000 for t in (CodeDraft, EarlierDraft)
        )

    result = send(
        student_tab, page, EXERCISE, code=["x = 2", "def solve(xs):\n    return 1 / 0"]
    ).request.path
    grade_queued()
    shown = soup(admin_tab.get(f"{result}?full=1"))
    assert shown.select_one(".notebook math") and shown.select_one(".notebook img[src^='data:image/png']")
    assert shown.select_one(shown.find("a", string="Cell 3, line 2")["href"]).text == "    return 1 / 0\n"
    assert [line["id"] for line in shown.select(".faulty")] == ["cell-3-line-2"]
    expected = json.loads(homework())
    expected["cells"][1]["source"], expected["cells"][2]["source"] = (
        ["x = 2"],
        ["def solve(xs):\n", "    return 1 / 0"],
    )
    for address in f"{result}/download", f"{EXERCISE}/download":
        assert json.loads(student_tab.get(address).data) == expected

    later = send(student_tab, student_tab.get(EXERCISE), EXERCISE, code=["x = 2", RIGHT]).request.path
    assert [name.text for name in soup(student_tab.get(f"{later}/changes")).select(".file-name")] == [
        "Cell 3"
    ]
    assert count_rows(context, DraftNotebook) == 1


@pytest.mark.parametrize("size", [100, 2**19])
def test_a_notebook_sent_from_elsewhere_is_the_draft_and_an_old_tab_does_not_replace_it(
    context, student, student_tab, size
):
    old = upload(student_tab, ("a.ipynb", homework("First")))
    submitting.submit(context, student, *SIGMOID_RELU, [("a.ipynb", homework("Second", size))])
    assert "Second on" in text_of(send(student_tab, old, f"{EXERCISE}/hints", hint="1"))
    page = send(student_tab, student_tab.get(EXERCISE), f"{EXERCISE}/draft", code=["x = 1\ny = 2", RIGHT])
    assert "Second on" in text_of(page) and soup(page).select_one("#conflict").has_attr("hidden")
    asked = send(student_tab, old, f"{EXERCISE}/draft", code=["mine", RIGHT])
    assert "First on" in text_of(asked) and not soup(asked).select_one("#conflict").has_attr("hidden")
    assert boxes(student_tab.get(EXERCISE))[0] == "x = 1\ny = 2"


def test_the_oldest_notebooks_lose_their_outputs_and_keep_their_text(student_tab, monkeypatch):
    monkeypatch.setattr(draft_notebooks, "MAX_BYTES", 5 * 2**18)
    for title in "ABCD":
        upload(student_tab, ("a.ipynb", homework(title)))
    restored = [soup(student_tab.get(link)).select_one(".notebook") for link in earlier(student_tab)]
    assert [(each.p.text[0], bool(each.img)) for each in restored] == [("C", True), ("B", True), ("A", False)]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.ipynb", homework()[:300], "is damaged"),
        ("a.zip", b"PK\x03\x04", "a.zip"),
        ("a.zip", zipped({"data.csv": "1"}), "no code in this"),
        ("report.pdf", b"%PDF", "is not code"),
        ("a.ipynb", b"", "is empty"),
    ],
    ids=range(5),
)
def test_a_wrong_file_is_refused_and_what_was_typed_is_saved(context, student_tab, name, data, words):
    page = upload(student_tab, ("a.ipynb", homework(size=100)))
    refused = send(student_tab, page, EXERCISE, (name, data), code=["typed", RIGHT])
    assert (refused.status_code, boxes(refused), count_rows(context, Submission)) == (
        422,
        ["typed", RIGHT],
        0,
    )
    assert words in text_of(refused)
    assert boxes(student_tab.get(EXERCISE)) == ["typed", RIGHT]
    send(student_tab, refused, EXERCISE)
    assert "Homework on" in text_of(student_tab.get(EXERCISE)) and count_rows(context, Submission) == 1


@pytest.mark.usefixtures("warm_builds")
def test_an_upload_replaces_only_its_own_files(context, admin, student_tab, grade_queued):
    url = publish(context, admin, TWO_FILES)
    first, second = boxes(student_tab.get(url))
    layers = "from mine import K\ndef twice(n):\n    return K * n\n"
    page = upload(student_tab, ("a.zip", zipped({"hw/layers.py": layers, "hw/mine.py": "K = 3"})), url=url)
    assert boxes(page) == [layers, second, "K = 3"]
    assert boxes(upload(student_tab, ("mine.py", b"K = 2"), url=url)) == [layers, second, "K = 2"]
    assert "asks for layers.py and net.ipynb" in text_of(upload(student_tab, ("other.py", b"1"), url=url))
    result = send(student_tab, student_tab.get(url), url).request.path
    grade_queued()
    page = student_tab.get(result)
    assert "50%" in text_of(page)
    assert (
        "NotImplemented"
        in soup(page).select_one(soup(page).find("a", string="net.ipynb, cell 2, line 2")["href"]).text
    )
    with zipfile.ZipFile(io.BytesIO(student_tab.get(f"{result}/download").data)) as archive:
        assert archive.namelist() == ["layers.py", "net.ipynb", "mine.py"]
    afresh = student_tab.get(f"{url}?starter=1")
    assert boxes(afresh) == [first, second]

    # An old tab's upload does not bring its old copies of the other files back.
    upload(student_tab, ("net.py", b"newer"), url=url)
    asked = send(student_tab, afresh, f"{url}/draft", ("layers.py", b"uploaded"), code=["typed", second])
    assert boxes(asked) == ["uploaded", second] and not soup(asked).select_one("#conflict").has_attr("hidden")
    assert boxes(student_tab.get(url)) == [layers, "newer", "K = 2"]
    assert [boxes(student_tab.get(link))[0] for link in earlier(student_tab, url)[:2]] == [
        "uploaded",
        "typed",
    ]
    assert (
        "Scale it"
        in soup(send(student_tab, student_tab.get(url), f"{url}/solution"))
        .select_one("#solution .notebook")
        .text
    )


def markup_of(*cells, **more):
    shown = hand_ins.shown(HandIn({"a.ipynb": notebook(*cells, **more)}))
    return "".join(cell.markup for cell in shown.files[0].cells)


def test_a_notebook_cannot_script_style_or_fetch():
    planted = (
        '<script>alert(1)</script><style>*{}</style><form><input name="code"></form></div>'
        '<p id="work" class="verdict" style="x" onclick="x">kept</p><a href="javascript:x">a</a>'
        '<img src="/sign-out"><img src="https://example.org/a.png"><a href="data:image/png;base64,AAAA">b</a>'
    )
    outputs = [
        {"output_type": "display_data", "data": {"text/html": planted}},
        {"output_type": "display_data", "data": {"image/png": '" onerror="x'}},
        {"output_type": "display_data", "data": {"image/svg+xml": "<svg><script>x</script></svg>"}},
        {"output_type": "stream", "text": ["\x1b[31m<b>", 5]},
        {"data": []},
        None,
    ]
    html = markup_of(f"# md:{planted}", "1", outputs=outputs)
    assert (html.count("<p>kept</p>"), html.count(" src="), html.count("&lt;b&gt;")) == (2, 1, 1)
    for word in (
        "script",
        "style",
        "<form",
        "<input",
        "id=",
        "verdict",
        "onclick",
        "onerror",
        "href",
        "</div>",
        "\x1b",
    ):
        assert word not in html


def test_a_page_shows_a_bounded_part_of_a_notebook(monkeypatch):
    monkeypatch.setattr(notebook_markup, "MAX_PICTURES", 250)
    printed = [{"output_type": "stream", "text": f"line {n}\n"} for n in range(5000)]
    html = markup_of("1", outputs=[*printed, *[picture(100)] * 30])
    assert (html.count("<img"), "line 4999" in html, len(html) < 7000) == (2, True, True)
    reopened = "<p>" + "".join(f"<b title={n}>" for n in range(2000)) + "<p>x" * 2000
    assert len(markup_of(f"# md:{reopened}")) < 10_000


def test_a_notebook_of_version_3_has_one_name_however_often_it_is_read():
    cells = [{"cell_type": "code", "input": "x = 1", "outputs": [], "language": "python", "metadata": {}}]
    old = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
    hand_in = HandIn({"a.ipynb": json.dumps(old).encode()})
    assert code_only(hand_in) == code_only(hand_in) == code_only(code_only(hand_in))
