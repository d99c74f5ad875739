from grader.judging.report import grader_error
from grader.services import queue
from tests.fixtures.classroom import scoring
from tests.fixtures.pages import hidden_fields, soup, text_of
from tests.fixtures.regrades import publish_fix

PAGE = "/courses/algebra/regrades/double"


def press(tab, page, words):
    button = soup(page).find("button", string=words)
    data = hidden_fields(page) | ({button["name"]: button["value"]} if button.get("name") else {})
    return tab.post(button.find_parent("form")["action"], data=data, follow_redirects=True)


def test_grader_errors_a_stale_preview_and_an_old_page(tab, classroom, context, grade_queued):
    tab.sign_in(classroom.email_of(classroom.instructor))
    assert "No student has solved it yet." in text_of(tab.get("/courses/algebra/insight/double"))
    classroom.submit(classroom.student, scoring(4))
    queue.finish(context, queue.claim_next(context), grader_error("The disk was full."))
    assert "0 of 1 submission graded." in text_of(press(tab, tab.get(PAGE), "Grade these again"))
    grade_queued()
    ready = tab.get(PAGE)
    assert "Submissions with a score: from 0 to 1 none 10 +10" in text_of(ready)

    publish_fix(classroom)
    refused = press(tab, ready, "Apply")
    assert (refused.status_code, "This preview is out of date" in text_of(refused)) == (409, True)
    running = press(tab, refused, "Start a new preview")
    assert "applied or discarded already" in text_of(press(tab, ready, "Discard"))
    assert "no mark has changed" in text_of(press(tab, running, "Discard"))
