"""The markers' queue: its order, claims, groups and hidden names."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import update

from grader.engine.hand_in.files import HandIn
from grader.services.access.course_access import get_course
from grader.services.core.errors import Conflict
from grader.services.core.revisions import NOTHING, EditConflict
from grader.services.courses.course_admin import copy_course
from grader.services.exercises.exercises import find_exercise
from grader.services.marking import answers, groups, hidden_names, markings, queue, remarks
from grader.services.marking.decisions import Decision, LineComment
from grader.store.models import Enrolment, User
from grader.store.models.base import now
from grader.store.models.marking import MarkingClaim
from tests.fixtures.classroom import DOUBLE
from tests.fixtures.context import on_both_databases
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.hand_ins import notebook, picture
from tests.fixtures.marking import RUBRIC

SAME = [
    b"def solve(n):\n    twice = 2 * n\n    return twice",
    b"def solve(x):\n    y=2*x\n\n    return y",
    b"def solve(k):\n\tout = (2 * k)\n\treturn out",
]
CAUSE, EXAMPLE = Decision(("names the cause",)), Decision(("gives an example",))


def access(classroom, actor, course=None):
    with classroom.context.reading() as session:
        return find_exercise(session, classroom.context, actor, course or classroom.slug, "double")


@pytest.fixture
def desk(classroom, grade_queued):
    """Gives two markers, and a submission for each source."""

    def hand_in(*sources):
        classroom.add_exercise(
            "double", DOUBLE | {"exercise.toml": DOUBLE["exercise.toml"] + RUBRIC.encode()}
        )
        ids = [classroom.submit(classroom.enrol(), source).id for source in sources]
        grade_queued()
        return access(classroom, classroom.instructor), access(classroom, classroom.assistant), ids

    return hand_in


def take(marker, after=None):
    claim = queue.claim_next(marker, "why", after=after)
    return claim and claim.submission_id


def points(marker, ids):
    return [markings.get_marking(marker.course, each, "why").points for each in ids]


def test_groups_come_first_and_the_rest_by_score_and_behaviour(desk):
    bodies = "n", "n + n", "0", "n * 1", "n - n", "n + 0", "0 * n"
    one, _, ids = desk(*(f"def solve(n): return {body}".encode() for body in bodies), *SAME)
    assert take(one) == ids[7]
    entries = queue.list_queue(one, "why").items
    assert [entry.group_size for entry in entries] == [3] * 3 + [1] * 7
    order = [ids.index(entry.submission_id) for entry in entries]
    assert order[:4] == [7, 8, 9, 1]
    assert {frozenset(order[4:7]), frozenset(order[7:])} == {frozenset({0, 3, 5}), frozenset({2, 4, 6})}


@on_both_databases
def test_markers_who_ask_at_once_get_different_groups(classroom, desk):
    *_, ids = desk(*SAME, b"def solve(n): return n", b"def solve(n): return 0")
    markers = [access(classroom, classroom.enrol("assistant")) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        taken = list(pool.map(take, markers))
    assert sorted(taken, key=str) == sorted([ids[0], ids[3], ids[4], None], key=str)
    assert list(map(take, markers)) == taken


def test_a_claim_lapses_and_the_slower_marker_overwrites_nothing(context, desk):
    one, two, ids = desk(*SAME)
    assert (take(one), take(two)) == (ids[0], None)
    with pytest.raises(Conflict, match="is marking this answer"):
        queue.claim_answer(two, "why", ids[1])
    with context.writing() as session:
        session.execute(update(MarkingClaim).values(expires_at=now()))
    groups.mark_group(two, take(two), "why", CAUSE, revision=NOTHING)
    with pytest.raises(EditConflict):
        groups.mark_group(one, ids[0], "why", EXAMPLE, revision=NOTHING)
    assert points(one, ids) == [4, 4, 4]


@on_both_databases
def test_one_decision_marks_and_corrects_a_group_but_not_an_answer_marked_apart(
    classroom, desk, grade_queued
):
    one, two, ids = desk(*SAME, b"def solve(n):\n    twice = n * 2\n    return twice")
    markings.save_marking(one.course, take(one), "why", EXAMPLE)
    assert take(one, after=ids[0]) == ids[1]
    noted = replace(CAUSE, line_comments=(LineComment("Why y?", line=2),))
    assert groups.mark_group(one, ids[1], "why", noted).others == 1
    assert points(one, ids) == [2, 4, 4, None]
    assert markings.get_marking(one.course, ids[2], "why").decision == CAUSE

    revision = markings.get_marking(two.course, ids[2], "why").revision
    groups.mark_group(two, ids[2], "why", replace(CAUSE, adjustment=1), revision=revision)
    assert points(one, ids) == [2, 5, 5, None]
    assert markings.get_marking(one.course, ids[1], "why").decision.line_comments == noted.line_comments

    late = classroom.submit(classroom.student, SAME[0]).id
    grade_queued()
    assert take(one) == late
    answer = answers.get_answer(one, late, "why")
    assert (answer.following, answer.alike.points, answer.previous_id) == ([], 2, ids[0])


def test_correcting_a_group_leaves_an_answer_that_got_the_same_marking_apart(desk):
    one, two, ids = desk(*SAME)
    markings.save_marking(one.course, take(one), "why", CAUSE)
    revision = groups.mark_group(one, ids[1], "why", CAUSE).marking.revision
    groups.mark_group(two, ids[1], "why", EXAMPLE, revision=revision)
    assert points(one, ids) == [4, 2, 2]


def test_prose_beside_a_parts_code_or_in_the_wrong_cell_makes_another_answer(classroom, grade_queued):
    rubric = RUBRIC.replace('works"', 'works"\nquestion = "Why?"') + '[[rubric]]\nname = "a"\npart = "code"\n'
    files = exercise_files(rubric, case("one", "solve(1)", part="code", visible=True))
    classroom.add_exercise("double", files | {"solution.py": SAME[0]})
    codes = [each.decode() for each in SAME]
    works = (
        notebook(codes[0]),
        notebook("# md:It adds.", codes[1]),
        notebook(codes[2], "# md:It doubles."),
        notebook(codes[1], metadata={"large": "x" * 400_000}),
    )
    ids = [classroom.submit(classroom.enrol(), [("work.ipynb", each)]).id for each in works]
    grade_queued()
    one = access(classroom, classroom.instructor)
    for part, following in ("code", [ids[1], ids[3]]), ("why", [ids[3]]):
        queue.claim_next(one, part)
        assert answers.get_answer(one, ids[0], part).following == following


def test_the_whole_work_is_the_same_only_with_the_same_text_and_pictures(desk):
    code = SAME[0].decode()
    one, _, ids = desk(
        notebook("# md:It doubles.", code),
        notebook("# md:It\ndoubles. ", SAME[1].decode()),
        notebook("# md:It halves.", code),
        notebook("# md:It doubles.", code, outputs=[picture(200)]),
        notebook(
            "# md:It doubles.", code, outputs=[{"output_type": "stream", "name": "stdout", "text": "4"}]
        ),
    )
    queue.claim_next(one, "")
    assert answers.get_answer(one, ids[0], "").following == [ids[1]]


def test_a_mask_blots_out_a_students_names_and_leaves_their_code():
    user = User(name="Max Example", email="mexample2@example.edu")
    mask = hidden_names.Mask(Enrolment(external_id="s-1234", roster_name="Example, Maximilian"), user)
    signed = (
        "# MAX EXAMPLE, max_example, Maximilian (s-1234), mexample2@example.edu, /home/me/x\nmax(example)"
    )
    hidden = "# [hidden], [hidden], [hidden] ([hidden]), [hidden], /home/[hidden]/x\nmax(example)"
    work = HandIn({"Max_utils.py": signed.encode(), "a.ipynb": notebook("# md:By\nMax", outputs=())})
    masked = mask.hand_in(work).files
    assert masked["[hidden]_utils.py"].decode() == hidden
    assert b"By\\n[hidden]" in masked["a.ipynb"]


def test_a_copy_of_the_course_keeps_remarks_and_hidden_names(classroom, desk):
    one, *_ = desk()
    assert remarks.add_remark(one, "why", "Say why.") == remarks.add_remark(one, "why", " Say why.")
    hidden_names.hide_names(one, True)
    copy_course(get_course(classroom.context, classroom.instructor, classroom.slug), title="Next")
    copy = access(classroom, classroom.instructor, "next")
    assert [each.text for each in remarks.list_remarks(copy, "why")] == ["Say why."]
    assert hidden_names.names_are_hidden(copy)
