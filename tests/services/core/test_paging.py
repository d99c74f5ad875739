from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.services.core.errors import Invalid, NotFound
from grader.services.core.paging import PAGE_SIZE, page_within


def rows(ids):
    return [SimpleNamespace(id=id) for id in ids]


@given(st.integers(0, 4 * PAGE_SIZE), st.integers(1, 3))
def test_pages_cover_each_kept_item_once_and_lead_back(length, every):
    items = rows(range(length, 0, -1))

    def page_at(cursor):
        return page_within(items, cursor, lambda item: item.id % every == 0)

    pages = [page_at(None)]
    while pages[-1].next_cursor:
        pages.append(page_at(pages[-1].next_cursor))
        assert page_at(pages[-1].previous_cursor) == pages[-2]
    assert [item for page in pages for item in page.items] == [item for item in items if item.id % every == 0]
    assert {page.total for page in pages} == {length // every}
    assert [page.skipped for page in pages] == list(range(0, length // every or 1, PAGE_SIZE))


def test_a_cursor_outlives_its_item_leaving_the_filter():
    page = page_within(rows([3, 1, 2]), "1", lambda item: item.id != 1)
    assert (page.items, page.skipped) == (rows([2]), 1)


@pytest.mark.parametrize(
    ("cursor", "error"),
    [("x", Invalid), ("-1", Invalid), ("9" * 5000, Invalid), ("2", NotFound), ("9" * 30, NotFound)],
    ids=lambda value: str(value)[:9],
)
def test_a_cursor_that_names_nothing_is_an_error(cursor, error):
    with pytest.raises(error):
        page_within(rows([1]), cursor)
