"""Saving hand marks, changing the rubric under them, and keeping them back until they are released."""

import json
from dataclasses import asdict

import pytest

from grader.services.access.course_access import get_course
from grader.services.accounts import personal_data, tokens
from grader.services.core.errors import Conflict, Invalid
from grader.services.core.revisions import NOTHING, EditConflict
from grader.services.gradebook import exports, overrides
from grader.services.marking import counting, markings, releases
from grader.services.marking.decisions import Decision, LineComment
from grader.services.marking.earlier import earlier_marking
from grader.services.marking.lost_work import settle_lost_work
from grader.services.marking.own_marks import own_marks
from grader.services.people import merging
from tests.fixtures.api import client_with
from tests.fixtures.context import at_once, on_both_databases
from tests.fixtures.marking import RUBRIC
from tests.fixtures.pages import soup, text_of
from tests.services.lti.test_passback import Link, on_canvas


def waiting(work, part):
    with work.context.reading() as session:
        return len(session.execute(counting.unmarked(work.classroom.exercise_id, part)).all())


def last_row(work, format, by="exercise"):
    return b"".join(exports.export(work.staff, format=format, by=by).content).decode().splitlines()[-1]


@on_both_databases
def test_markers_never_overwrite_each_other_and_new_work_returns_to_the_queue(hand_marked):
    work, first = hand_marked, hand_marked.submit(3)
    racers = [(work.staff, "gives an example"), (work.assistant, "names the cause")]

    def race(number):
        course, item = racers[number]
        try:
            return markings.save_marking(course, first, "why", Decision((item,)), revision=NOTHING)
        except EditConflict:
            return None

    (won,) = filter(None, at_once(race, 2))
    saved = markings.save_marking(work.staff, first, "why", Decision(adjustment=5), revision=won.revision)
    with pytest.raises(EditConflict):
        work.save(first, "why")
    for bad in Decision(("other",)), Decision(adjustment=7), Decision(line_comments=(LineComment("Where?"),)):
        with pytest.raises(Invalid):
            markings.save_marking(work.staff, first, "why", bad, revision=saved.revision)
    work.save(first, "", "untidy", is_finished=False)
    assert (work.mark.score, waiting(work, "why"), waiting(work, "")) == (0.8, 0, 1)
    work.save(first, "", "untidy")
    work.release()
    assert (work.mark.shown_score, work.mark.is_pending) == (0.7, False)
    assert last_row(work, "csv", "part").endswith(",14,10,4,14")

    second = work.submit(4)
    assert (work.mark.shown_score, work.mark.is_pending, waiting(work, "why")) == (0.4, True, 1)
    earlier = earlier_marking(work.assistant, second, "")
    assert earlier.marking.decision.items == ("untidy",) and "n <= 4" in earlier.changes[0].diff
    kept = work.classroom.enrolment_id(work.classroom.enrol())
    work.finish(second)
    work.student = merging.merge(work.staff, kept, work.student).id
    assert work.mark.shown_score == 0.7
    assert len(personal_data.export(work.staff, kept).records["markings"]) == 4
    personal_data.erase(work.staff, kept)


def test_a_changed_rubric_changes_every_mark_and_loses_no_work(hand_marked, tab_of):
    work, url = hand_marked, "/courses/algebra/releases"
    work.finish(work.submit(4))
    work.publish(RUBRIC.replace("-1", "-3"))
    assert work.mark.score == 0.5
    work.publish(RUBRIC.replace("untidy", "messy"))
    assert (work.mark.unmarked, waiting(work, "")) == (1, 1)
    tab = tab_of(work.classroom.instructor)
    page = tab.get(url)
    assert "no longer has the item \u201cuntidy\u201d" in text_of(page)
    form = soup(page).select_one("form.notice")
    fields = {each["name"]: each["value"] for each in form.select("input")} | {"becomes": "name:messy"}
    assert tab.post(form["action"], data=fields).status_code == 303
    assert (work.mark.score, work.mark.unmarked) == (0.7, 0)

    work.publish(RUBRIC.replace("why", "how").replace("untidy", "long"))
    assert len(releases.list_releases(work.staff)[0].lost_work) == 2
    assert settle_lost_work(work.staff, "double", "why", None, "how") == 1
    assert settle_lost_work(work.staff, "double", "", "messy", None) == 1
    assert (work.mark.score, work.mark.unmarked) == (0.8, 0)
    with pytest.raises(Conflict):
        settle_lost_work(work.staff, "double", "", "messy", None)


def test_nothing_that_a_student_can_reach_changes_until_release(app, hand_marked, tab_of):
    work, room = hand_marked, hand_marked.classroom
    sent, tab = work.submit(3), tab_of(room.student)
    own = get_course(work.context, room.student, room.slug)
    api = client_with(app, tokens.create_personal_token(own, name="Laptop"))
    system = client_with(app, tokens.create_course_token(work.staff, name="LMS", rights=["read"]))
    pages = ["/courses/algebra", "/courses/algebra/exercises/double/history", f"/submissions/{sent}"]

    def seen():
        export = asdict(personal_data.export(work.staff, work.student))["records"]
        export["audit_entries"] = [e for e in export["audit_entries"] if "exported" not in e["action"]]
        return [
            *(text_of(tab.get(page)) for page in pages),
            api.get("/api/v1/courses/algebra/lessons").json["items"],
            system.get("/api/v1/courses/algebra/grades").json["items"],
            {name: rows for name, rows in export.items() if name != "api_tokens"},
            last_row(work, "canvas"),
            last_row(work, "moodle", "assignment"),
            own_marks(work.context, room.student, sent),
        ]

    before = seen()
    assert "6 of 20 points so far" in before[0] and before[4][0]["points"] is None
    assert before[6].endswith(",") and before[7].endswith(",-") and last_row(work, "csv").endswith(",,")
    staff = tab_of(room.assistant)
    assert "6 unmarked" in text_of(staff.get("/courses/algebra/gradebook"))
    assert "still to be marked for 1 student" in text_of(staff.get("/courses/algebra/gradebook/export"))
    work.finish(sent)
    assert seen() == before
    assert "12 unreleased" in text_of(staff.get("/courses/algebra/gradebook"))
    assert "Marking by hand added 6." in text_of(
        staff.get(f"/courses/algebra/gradebook/{work.student}/double")
    )
    work.release()
    after = seen()
    assert "12 of 20 points" in after[0] and after[4][0]["points"] == 12 and after[6].endswith(",12")
    assert "Well argued." in json.dumps(after[5])
    work.release(False)
    assert seen() == before
    overrides.set_override(work.staff, work.student, "double", points=15, reason="Appeal")
    assert "from 6 of 20 so far" in json.dumps(seen()[5]) and "12 of 20" not in str(seen())


@on_canvas
def test_other_systems_get_a_mark_only_once_it_is_whole(
    lms_context, hand_marked, strict_lms, receiver, deliver
):
    work, link = hand_marked, Link(hand_marked.classroom, strict_lms)
    cell = link.add_column(assignment_id=work.week.id)
    receiver.subscribe(work.classroom, ["grade.changed"])

    def told():
        deliver(early=True)
        points = [json.loads(body)["data"]["points"] for body, _ in receiver.received]
        return strict_lms.scores.get(cell, {}).get("scoreGiven"), points

    sent = work.submit(3)
    work.release()
    work.save(sent, "why", "names the cause")
    assert told() == (None, []) and not strict_lms.scores
    work.release(False)
    work.finish(sent)
    assert told() == (None, [])
    work.release()
    assert told() == (12, [12])
    work.submit(3, b"  # tidier")
    assert told() == (None, [12, None])
