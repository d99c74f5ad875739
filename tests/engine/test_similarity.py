from random import Random

import pytest

from benchmarks import disguises
from benchmarks.similarity import flagged, read_task
from grader.engine.hand_in.listing import Listing
from grader.engine.similarity import process
from grader.engine.similarity.pairs import Work, similar_pairs
from grader.engine.similarity.statements import statements
from tests.fixtures.similarity import KMEANS


def pairs_in(*texts, given=(KMEANS.starter,)):
    return similar_pairs([Work(Listing.of_text(text), author) for author, text in enumerate(texts)], given)


@pytest.mark.parametrize("disguise", disguises.DISGUISES)
def test_a_disguised_copy_is_found_and_no_other_pair(disguise):
    assert flagged(KMEANS, [*KMEANS.answers, disguise(KMEANS.answers[2], Random(1))]) == {(2, 8)}


def test_layout_does_not_change_a_statement():
    def shapes(text):
        return [each.shape.key for each in statements(text) if each.shape.size]

    plain = "if a > 1.0:\n    b = f(a, 'key')\n    return b"
    assert shapes('!pip x\nif (x>1): y = g(x,  # why\n "key",); "note"; return \\\n y') == shapes(plain)
    assert shapes(plain.replace("a > 1", "a < 1")) != shapes(plain)


def test_the_same_short_answer_accuses_nobody():
    task = read_task("tuning-softmax")
    assert not any(flagged(task, [code, code]) for code in task.answers)


def test_given_code_and_what_much_of_the_class_has_do_not_count():
    one, two, *_ = KMEANS.answers
    assert [pair.similarity for pair in pairs_in(one, one)] == [1]
    assert not pairs_in(one, one, given=[disguises.renamed(one, Random(0))])
    assert not pairs_in(*[two + answer for answer in KMEANS.answers[2:]])


def test_only_the_shared_lines_are_marked():
    shared = KMEANS.answers[5].removeprefix(KMEANS.starter)
    a, b = KMEANS.starter + shared, KMEANS.answers[4] + '"""One\ntwo"""\n' + shared
    ((_, _, _, passages),) = pairs_in(a, b)
    body = [line for line in shared.split("\n") if line.startswith(" ")]
    for side, text in enumerate((a, b)):
        assert [text.split("\n")[line - 1] for passage in passages for line in passage[side]] == body


@pytest.mark.parametrize("piece", ["(", "'", '"""\\', "a=", "a.", " ", "if x:", "x=x+1\n", "\\\n", "1", ". "])
def test_odd_code_of_the_largest_size_is_compared(piece):
    text = piece * (2**16 // len(piece))
    assert not pairs_in(text, text)


def test_a_process_that_dies_is_a_failure_and_not_an_empty_report():
    with pytest.raises(process.ComparisonFailed):
        process.compare_apart([(b"\0hand-in\0\xc1", 0, False)], [], lambda: None)
