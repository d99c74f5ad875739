import pytest

from grader.engine.hand_in.files import HandIn
from grader.services.access.course_access import get_course
from grader.services.accounts import personal_data
from grader.services.core.errors import Conflict, Invalid, TooLarge
from grader.services.submissions import originals
from grader.services.submissions.runs import start_run
from grader.services.submissions.submissions import get_submission
from grader.services.submissions.submitting import submit
from grader.store.models import Submission
from grader.store.models.submissions import Original, Run
from tests.fixtures.context import RIGHT_SOURCE, SIGMOID_RELU, count_rows, on_both_databases
from tests.fixtures.hand_ins import notebook, zipped

pytestmark = on_both_databases
PICTURE = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "A" * 2**20}}
CELLS = "# md:Homework", "1 / 0", RIGHT_SOURCE.decode()
LARGE = notebook(*CELLS, outputs=[PICTURE])


def test_a_large_notebook_is_kept_whole_and_graded_from_its_code(context, student, admin, grade_queued):
    sent = submit(context, student, *SIGMOID_RELU, [("work.zip", zipped({"hw/Homework 1.ipynb": LARGE}))])
    run = start_run(context, student, *SIGMOID_RELU, HandIn({"hw.ipynb": LARGE}))
    grade_queued()
    view = get_submission(context, student, sent.id)
    assert (view.report.verdict, view.report.skipped[0].label) == ("passed", "cell 2, line 1")
    assert view.source == run.source and len(view.source) < 2000
    assert view.source_text.startswith("# cell 2\n1 / 0\n\n# cell 3\n")
    assert originals.as_sent(context, view) == HandIn({"solution.ipynb": LARGE})
    whose = get_course(context, student, SIGMOID_RELU[0]).enrolment_id
    records = personal_data.export(get_course(context, admin, SIGMOID_RELU[0]), whose).records
    assert records["originals"][0]["source"] == {"solution.ipynb": LARGE.decode()}


@pytest.mark.parametrize(("mib", "given"), [(0, [False, False]), (1.5, [False, True])])
def test_an_export_holds_only_the_newest_large_notebooks(context, student, admin, monkeypatch, mib, given):
    monkeypatch.setattr(personal_data, "MAX_NOTEBOOK_BYTES", mib * 2**20)
    for _ in given:
        submit(context, student, *SIGMOID_RELU, [("hw.ipynb", LARGE)])
    whose = get_course(context, student, SIGMOID_RELU[0]).enrolment_id
    records = personal_data.export(get_course(context, admin, SIGMOID_RELU[0]), whose).records
    assert [row["source"] is not None for row in records["originals"]] == given
    assert all(row["size"] > len(LARGE) for row in records["originals"])
    assert all("1 / 0" in row["source"]["solution.ipynb"] for row in records["submissions"])


@pytest.mark.parametrize("send", [submit, start_run])
def test_a_damaged_file_is_refused_and_nothing_is_stored(context, student, send):
    with pytest.raises(Invalid, match="damaged"):
        send(context, student, *SIGMOID_RELU, [("hw.ipynb", LARGE[:500])])
    assert count_rows(context, Submission) == count_rows(context, Run) == 0


def test_pasted_text_is_never_taken_for_a_packed_hand_in(context, student):
    pasted = HandIn({"a.py": b"", "b.py": b""}).pack()
    assert submit(context, student, *SIGMOID_RELU, pasted).hand_in == HandIn.pasted(pasted)


def test_large_notebooks_have_a_daily_limit_that_spares_retries(context, student, new_student, monkeypatch):
    monkeypatch.setattr(originals, "MAX_BYTES_A_DAY", 2 * 2**20)
    large, small = [("hw.ipynb", LARGE)], [("hw.ipynb", notebook(*CELLS))]
    first = submit(context, student, *SIGMOID_RELU, large, idempotency_key="k")
    assert submit(context, student, *SIGMOID_RELU, large, idempotency_key="k").id == first.id
    with pytest.raises(Conflict):
        submit(context, student, *SIGMOID_RELU, small, idempotency_key="k")
    with pytest.raises(TooLarge, match="2 MiB of large notebooks in 24 hours"):
        submit(context, student, *SIGMOID_RELU, large)
    submit(context, student, *SIGMOID_RELU, small)
    submit(context, new_student("Other"), *SIGMOID_RELU, large)
    assert (count_rows(context, Submission), count_rows(context, Original)) == (3, 2)
