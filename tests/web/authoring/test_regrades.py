import re
from datetime import UTC, datetime

from sqlalchemy import update

from grader.engine.model.report import grader_error
from grader.services.authoring import regrades
from grader.services.core import paging
from grader.services.queue import jobs
from grader.store.models import Result
from tests.fixtures.classroom import scoring
from tests.fixtures.pages import hidden_fields, soup, text_of
from tests.fixtures.regrades import as_instructor, publish_fix

PAGE = "/courses/algebra/regrades/double"


def press(tab, page, words):
    button = soup(page).find("button", string=words)
    data = hidden_fields(page) | ({button["name"]: button["value"]} if button.get("name") else {})
    return tab.post(button.find_parent("form")["action"], data=data, follow_redirects=True)


def test_grader_errors_a_stale_preview_and_an_old_page(tab, classroom, context, grade_queued):
    tab.sign_in(classroom.email_of(classroom.instructor))
    assert "No student has solved it yet." in text_of(tab.get("/courses/algebra/insight/double"))
    classroom.submit(classroom.student, scoring(4))
    jobs.finish(context, jobs.claim_next(context), grader_error("The disk was full."))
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


def test_the_changes_come_in_pages(classroom, tab_of, grade_queued, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 1)
    for name, quarters in ("Falls", 4), ("Rises", 2):
        classroom.submit(classroom.enrol(name=name), scoring(quarters))
    grade_queued()
    publish_fix(classroom)
    regrades.start(*as_instructor(classroom))
    grade_queued()
    tab = tab_of(classroom.instructor)
    (onward,) = soup(tab.get(PAGE)).select("nav[aria-label=Pages] a")
    second = soup(tab.get(onward["href"]))
    assert [name.string for name in second.select("tbody th a")] == ["Rises"]
    assert [link["href"] for link in second.select("nav[aria-label=Pages] a")] == [PAGE]


def test_a_student_is_told_of_a_regrade_that_changed_their_result(classroom, tab_of, context, grade_queued):
    failed_on = classroom.submit(classroom.student, scoring(2))
    jobs.finish(context, jobs.claim_next(context), grader_error("The disk was full."))
    lowered, same = (classroom.submit(classroom.student, scoring(quarters)) for quarters in (4, 3))
    grade_queued()
    tab = tab_of(classroom.student)

    def notices():
        pages = (soup(tab.get(f"/submissions/{sent.id}")) for sent in (lowered, failed_on, same))
        return [" ".join(found.get_text().split()) for page in pages for found in page.select("#regraded")]

    publish_fix(classroom)
    preview = regrades.start(*as_instructor(classroom))
    grade_queued()
    assert notices() == []
    regrades.apply(*as_instructor(classroom), preview)
    with context.writing() as session:
        session.execute(
            update(Result).where(Result.id > 3).values(graded_at=datetime(2030, 3, 1, tzinfo=UTC))
        )
    first, second = notices()
    assert re.fullmatch(
        r"This submission was regraded on .*1 Mar 2030.*\. Before that, it scored 100%\.", first
    )
    assert second.endswith("the grader had failed on it, so it had no score.")
    assert text_of(tab.get("/courses/algebra/exercises/double/history")).count("Regraded") == 2
