"""What a student sees of hand marks, and asking for a second look at them."""

import pytest

from grader.services.accounts import personal_data
from grader.services.core.errors import Conflict, Forbidden, Invalid, NotFound, Throttled
from grader.services.core.revisions import EditConflict
from grader.services.marking import second_looks
from grader.services.marking.decisions import Decision, LineComment
from grader.services.marking.own_marks import own_marks
from tests.fixtures.classroom import scoring
from tests.fixtures.context import at_once, on_both_databases
from tests.fixtures.marking import RUBRIC
from tests.fixtures.pages import hidden_fields, soup, text_of

LESSON, QUEUE = "/courses/algebra/exercises/double", "/courses/algebra/second-looks"


def test_a_student_reads_released_marks_and_disputes_them(hand_marked, tab_of):
    work, room = hand_marked, hand_marked.classroom
    student, staff, sent = tab_of(room.student), tab_of(room.instructor), work.submit(4)
    result, old_tab = f"/submissions/{sent}", student.get(LESSON)
    work.save(sent, "why", "names the cause", line_comments=(LineComment("<b>Neat</b>", line=1),))
    assert "not out yet" in text_of(student.get(result)) and "names the cause" not in student.get(result).text
    assert text_of(student.get(LESSON)).count("has been marked") == 0

    work.release()
    page = student.get(result)
    assert "Why it works 4 of 6 points" in text_of(page) and "Not marked yet" in text_of(page)
    assert soup(page).select_one("#line-1 + .line-note").string == "<b>Neat</b>"
    assert f"{result}#marks" in student.get("/courses/algebra").text
    assert "staff mark it afresh" in text_of(student.get(LESSON))
    refused = student.post(LESSON, data=hidden_fields(old_tab) | {"source": scoring(4).decode()})
    assert refused.status_code == 409 and "must be marked again" in text_of(refused)

    form = hidden_fields(page) | {"part": "why"}
    long = student.post(f"{result}/second-looks", data=form | {"request": "x" * 2001})
    assert long.status_code == 422 and "x" * 2001 in long.text
    student.post(f"{result}/second-looks", data=form | {"request": "Line 1 is <i>my</i> example."})
    assert "1 request for a second look is waiting" in text_of(staff.get("/courses/algebra"))
    address = soup(staff.get(QUEUE)).select_one("a.entry")["href"]
    assert "Line 1 is <i>my</i> example." in text_of(staff.get(address))
    staff.fill(address, items=["names the cause", "gives an example"], adjustment="-0.5", reply="So it is.")
    assert "Nobody is waiting" in text_of(staff.get(QUEUE))
    told = text_of(student.get(result))
    assert "5.5 of 6 points" in told and "So it is. The points went from 4 to 5.5." in told and "Neat" in told
    assert work.mark.shown_score == 0.95

    work.release(False)
    assert "So it is." not in student.get(result).text + str(personal_data.export(work.staff, work.student))


@on_both_databases
def test_second_looks_are_limited_and_answered_once(hand_marked, monkeypatch):
    work, room, sent = hand_marked, hand_marked.classroom, hand_marked.submit(3)

    def ask(part="why", actor=room.student, text="Why?"):
        return second_looks.ask(work.context, actor, sent, part, text)

    def once(act):
        (done,) = [each for each in at_once(lambda _: act(), 2) if not isinstance(each, Conflict)]
        return done

    work.finish(sent)
    with pytest.raises(Conflict, match="released"):
        ask()
    work.release()
    for error, bad in [
        (Forbidden, {"actor": room.assistant}),
        (NotFound, {"actor": room.enrol()}),
        (NotFound, {"part": "how"}),
        (Invalid, {"text": " "}),
    ]:
        with pytest.raises(error):
            ask(**bad)
    look = once(ask)
    with pytest.raises(EditConflict):
        second_looks.reply(work.staff, look.id, "No.", Decision(), revision="old")
    assert once(lambda: second_looks.reply(work.staff, look.id, "It stands.")).points_after == 4
    for _ in range(2):
        second_looks.reply(work.staff, ask().id, "It still stands.")
    with pytest.raises(Conflict, match="3 times"):
        ask()
    monkeypatch.setattr(second_looks, "MAX_REQUESTS_A_DAY", 3)
    with pytest.raises(Throttled):
        ask("")
    newer = work.submit(4)
    assert own_marks(work.context, room.student, sent).counts  # Its mark stands for now.
    work.finish(newer)
    assert "Another submission counts" in own_marks(work.context, room.student, sent).parts[1].why_not_again
    assert len(personal_data.export(work.staff, work.student).records["second_looks"]) == 3


def test_a_reply_alone_gives_no_zero_to_a_part_that_is_back_in_the_queue(hand_marked, tab_of):
    work, room = hand_marked, hand_marked.classroom
    work.finish(sent := work.submit(4))
    work.release()
    look = second_looks.ask(work.context, room.student, sent, "why", "Please.")
    work.publish(RUBRIC.replace("names the cause", "finds the cause"))
    tab_of(room.instructor).fill(f"{QUEUE}/{look.id}", adjustment="", reply="We will mark it again.")
    answered = second_looks.get_look(work.staff, look.id)
    assert (answered.reply, answered.points_after) == ("We will mark it again.", None)
