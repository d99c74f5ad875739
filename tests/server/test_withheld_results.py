"""Submissions that differ only on hidden cases look the same on every route that a student reaches."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import asdict

from sqlalchemy import select, update

from grader.services.accounts import personal_data
from grader.services.assignments import assignments, withheld_results
from grader.services.assignments.assignment_settings import AssignmentSettings
from grader.services.authoring import regrades
from grader.services.gradebook import overrides
from grader.services.gradebook.student_work import get_work
from grader.services.marking import markings, releases
from grader.services.marking.decisions import Decision
from grader.store.models import Submission
from grader.store.models.outbox import Delivery
from tests.fixtures.classroom import scoring
from tests.fixtures.exercises import case, exercise_files
from tests.fixtures.people import as_instructor
from tests.server.rights_world import World
from tests.server.test_rights import ROWS, send, template, visitors_to

EXAM = exercise_files(
    case("shown", "solve(1)", visible=True, part="small"),
    case("two", "solve(2)", part="small", hint="Think of two."),
    case("three", "solve(3)", part="large"),
    '[[rubric]]\nname = "tidy"\npoints = 1',
    solution="def solve(n): return 2 * n",
    mistakes_one='"""It works only for one."""\ndef solve(n): return 2 * n if n <= 1 else 0',
)
SKIPPED = b"1 / 0\n"
# The second of each is the same mistake on the visible case. In WORSE, the skipped code makes it `invalid`.
BETTER = [scoring(1), SKIPPED + b"def solve(n): return 2 * n if n > 1 else 7", scoring(3)]
WORSE = [scoring(2), SKIPPED + b"def solve(n): return 7", b"def solve(n): return {1: 2}[n]"]
STUDENTS_SIDE = {"student", "personal token", "submit token"}
_RANDOM_OR_TIME = re.compile(
    r"[\w.-]{20,}|\d{9,}(\.\d+)?|\d\d:\d\d(:\d\d(\.\d+)?)?|\d{4}-\d\d-\d\d|(\w{3} )?\d\d? \w+ \d{4}"
)


def test_nothing_in_a_students_reach_depends_on_hidden_cases(
    app, admin, new_classroom, grade_queued, warm_builds, lms_context, receiver
):
    room = new_classroom("algebra")
    world = World(app, admin, room, new_classroom("biology"), grade_queued, receiver.url)
    staff, student = as_instructor(room), room.enrolment_id(room.student)
    receiver.subscribe(room)
    room.add_exercise("exam", EXAM)
    settings = AssignmentSettings("Exam", is_draft=False, max_attempts=5, hidden_results="after_release")
    exam = assignments.create_assignment(staff, settings, {"exam": 10})

    def work_through(sources):
        ids = [room.submit(room.student, source, "exam").id for source in sources]
        grade_queued()
        room.add_exercise(
            "exam", EXAM | {"exercise.toml": EXAM["exercise.toml"] + b"\n[limits]\ncpu_seconds = 2"}
        )
        regrade_id = regrades.start(staff, "exam")
        grade_queued()
        regrades.apply(staff, "exam", regrade_id)
        overrides.set_override(staff, student, "exam", points=1, reason="Appeal")
        overrides.remove_override(staff, student, "exam")
        markings.save_marking(
            staff, get_work(staff, student, "exam").mark.counted.id, "", Decision(("tidy",))
        )
        releases.release_exercise(staff, "exam", is_released=True)
        with room.context.writing() as session:  # Students do see their own code.
            session.execute(update(Submission).where(Submission.public_id.in_(ids)).values(source=b"pass"))
        return ids

    def outside():
        """What goes to the student in a file, and to other systems."""
        with room.context.reading() as session:
            sent = session.execute(select(Delivery.event, Delivery.body).order_by(Delivery.id)).all()
        return {"export": json.dumps(asdict(personal_data.export(staff, student))), "deliveries": repr(sent)}

    path, seen = room.context.settings.data_dir / "grader.sqlite3", []
    with (
        closing(world),
        closing(sqlite3.connect(path)) as live,
        closing(sqlite3.connect(":memory:")) as start,
    ):
        live.backup(start)
        for sources in BETTER, WORSE:
            start.backup(live)
            ids = work_through(sources)
            withheld = masked(outside() | walk(world, ids, ROWS))
            withheld_results.set_released(staff, exam.id, True)
            seen.append((withheld, masked(outside() | walk(world, ids, TELLING))))
    (better, better_released), (worse, worse_released) = seen
    assert len(better) > 80
    for name in better:
        assert better[name].split() == worse[name].split(), name
    # The same comparison does tell them apart once the results are out.
    told_apart = {
        name if isinstance(name, str) else name[0]
        for name in better_released
        if better_released[name] != worse_released[name]
    }
    assert told_apart == {"export", "deliveries", *TELLING}


TELLING = [
    "GET /courses/<course>",
    "GET /courses/<course>/exercises/<slug>/history",
    "GET /submissions/<submission_id>",
    "GET /api/v1/courses/<course>/lessons",
    "GET /api/v1/submissions/<submission_id>",
]


def walk(world, submission_ids, routes):
    world.keep()
    seen = {}
    for route in routes:
        options = [set(option.split()) for option in ROWS[route].who.split("|")]
        for visitor, has in visitors_to(world, route):
            if visitor.name in STUDENTS_SIDE and any(option <= has - {"anyone"} for option in options):
                ids = submission_ids if "{submission_id}" in template(route) else submission_ids[:1]
                for number, submission_id in enumerate(ids):
                    objects = world.ours | {"slug": "exam", "submission_id": submission_id}
                    seen[route, visitor.name, number] = repr(send(world, visitor, route, objects))
    return seen


def masked(seen):
    return {name: _RANDOM_OR_TIME.sub("*", text) for name, text in seen.items()}
