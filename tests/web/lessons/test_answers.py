"""Written answers on the lesson page without its script, and in the API."""

import io
import json

import pytest

from grader.services.access.course_access import get_course
from grader.services.accounts import tokens
from tests.fixtures.api import client_with
from tests.fixtures.hand_ins import ESSAY, WITH_A_QUESTION, answered_notebook, picture, publish
from tests.fixtures.pages import hidden_fields, soup, text_of


def send(tab, page, url, **fields):
    typed = {}
    for box in soup(page).select("form textarea"):
        typed.setdefault(box["name"], []).append(box.string.removeprefix("\n"))
    return tab.post(url, data=hidden_fields(page) | typed | fields, follow_redirects=True)


def answer_in(page):
    return soup(page).select_one("#answers textarea").string.removeprefix("\n")


def test_an_essay_has_no_editor_and_is_never_lost(context, admin, student_tab, grade_queued):
    tab, lesson = student_tab, publish(context, admin, ESSAY)
    first, second = tab.get(lesson), tab.get(lesson)
    assert not soup(first).select("#code, #call, [type=file]") and "codemirror" not in first.text
    saved = send(tab, first, f"{lesson}/draft", **{"answer:why": "It is $x^2$.\r\n<script>alert(1)</script>"})
    assert answer_in(saved) == "It is $x^2$.\n<script>alert(1)</script>"
    assert soup(saved).select(".preview math") and not soup(saved).select(".preview script")

    clash = send(tab, second, f"{lesson}/draft", **{"answer:why": "From another tab."})
    assert (
        not soup(clash).select_one("#conflict").has_attr("hidden") and answer_in(clash) == "From another tab."
    )
    assert "From another tab." in text_of(tab.get(soup(clash).select_one("#compare")["href"]))
    assert answer_in(tab.get(lesson)) == answer_in(saved)

    refused = send(tab, tab.get(lesson), lesson, **{"answer:why": "word " * 5000})
    assert "Shorten it to 20,000" in text_of(refused) and answer_in(refused) == "word " * 5000
    data = hidden_fields(refused) | {"answer:why": "Noise."}
    address = tab.post(lesson, data=data).location
    grade_queued()
    assert "Handed in" in text_of(tab.get(address)) and "was received: Noise." in text_of(tab.get(address))
    assert tab.get(f"{address}/download").text == "# why\n\nNoise.\n"
    assert "3 words" in text_of(tab.get(f"{lesson}/history")) and answer_in(tab.get(lesson)) == "Noise."


def test_an_uploaded_answer_can_be_edited_and_goes_back_to_its_cell(context, admin, student_tab):
    tab, lesson = student_tab, publish(context, admin, WITH_A_QUESTION)
    assert answer_in(tab.get(lesson)) == ""
    page = send(
        tab, tab.get(lesson), f"{lesson}/draft", file=(io.BytesIO(answered_notebook("Noise.")), "a.ipynb")
    )
    assert answer_in(page) == "Noise."
    page = send(tab, page, f"{lesson}/draft", **{"answer:why": "Too much noise."})
    untouched = io.BytesIO(WITH_A_QUESTION["starter.ipynb"]), "a.ipynb"
    assert answer_in(send(tab, page, f"{lesson}/draft", file=untouched)) == "Too much noise."
    cells = json.loads(tab.get(f"{lesson}/download").data)["cells"]
    assert cells[0]["source"] == "<!-- answer: why -->\n\nToo much noise."


@pytest.mark.parametrize(
    ("body", "verdict", "said"),
    [
        ({"source": "def (", "answers": {"why": "Noise."}}, "invalid", "was received"),
        ({"files": {"a.ipynb": answered_notebook("Noise.", [picture(2**19)]).decode()}}, "passed", "cell 1"),
    ],
)
def test_the_api_keeps_an_answer_beside_any_code(
    app, context, admin, student, grade_queued, body, verdict, said
):
    publish(context, admin, WITH_A_QUESTION)
    api = client_with(
        app, tokens.create_personal_token(get_course(context, student, "starter"), name="Laptop")
    )
    address = "/api/v1/courses/starter/exercises/homework/submissions"
    assert api.post(address, json={"answers": {"wy": "?"}}).status_code == 422
    sent = api.post(address, json=body).location
    grade_queued()
    report = api.get(sent).json["report"]
    assert report["verdict"] == verdict and said in report["answers"][0]["message"]
    assert api.get(f"{sent}/source").json["answers"] == {"why": "Noise."}
    assert api.get("/api/v1/courses/starter/lessons").json["items"][-1]["mark"]["is_pending"]
