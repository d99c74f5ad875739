"""Long lists, a page at a time. A cursor names the last item of the page before."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, TypeVar

from sqlalchemy import Select

from grader.services.core.errors import Invalid, NotFound
from grader.services.core.text import is_id

PAGE_SIZE = 50
MAX_PAGE_SIZE = 500  # where the caller chooses

Item = TypeVar("Item")
_Query = TypeVar("_Query", bound=Select[*tuple[Any, ...]])
_ID = attrgetter("id")
_GONE = "The list has changed. Start again from its first page."


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    next_cursor: str | None = None


@dataclass(frozen=True, kw_only=True)
class CountedPage(Page[Item]):
    total: int  # on all pages
    skipped: int  # on the pages before
    previous_cursor: str | None  # None also where the page before is the first


def limited(query: _Query, size: int | None = None) -> _Query:
    """One row more than a page, by which `first_page` knows whether another follows."""
    return query.limit((size or PAGE_SIZE) + 1)


def first_page(
    rest: Iterable[Item], key: Callable[[Item], object] = _ID, size: int | None = None
) -> Page[Item]:
    """From the items that follow the cursor."""
    items, size = list(rest), size or PAGE_SIZE
    return Page(items[:size], str(key(items[size - 1])) if items[size:] else None)


def page_within(
    items: Sequence[Item],
    cursor: str | None,
    keep: Callable[[Item], bool] = lambda _item: True,
    key: Callable[[Item], int] = _ID,
) -> CountedPage[Item]:
    """For a list that is sorted in memory. A cursor still works once its item fails `keep`."""
    try:
        start = [*map(key, items)].index(cursor_id(cursor)) + 1 if cursor else 0
    except ValueError:
        raise NotFound(_GONE) from None
    before, rest = list(filter(keep, items[:start])), list(filter(keep, items[start:]))
    previous = str(key(before[-PAGE_SIZE - 1])) if len(before) > PAGE_SIZE else None
    page, total = first_page(rest, key), len(before) + len(rest)
    return CountedPage(
        page.items, page.next_cursor, total=total, skipped=len(before), previous_cursor=previous
    )


def page_by_id(items: Sequence[Item], cursor: str | None) -> Page[Item]:
    """For a list in the order of its ids, where a cursor still works once its item is deleted."""
    after = cursor_id(cursor)
    return first_page(item for item in items if _ID(item) > after)


def cursor_id(cursor: str | None) -> int:
    """For a list whose cursors are rows' ids. With no cursor it is 0, which is below them all."""
    if cursor and not re.fullmatch("[0-9]{1,99}", cursor):
        raise bad_cursor()
    if cursor and int(cursor) and not is_id(int(cursor)):
        raise NotFound(_GONE)
    return int(cursor or 0)


def bad_cursor() -> Invalid:
    return Invalid("cursor", "This is not a place in the list. Start again from the first page.")
