"""Which rows belong to a person, found from the tables' own keys, so that a new table is never missed."""

from typing import Any

from sqlalchemy import Column, ColumnElement, Table, UniqueConstraint, delete, exists, or_, select, update
from sqlalchemy.orm import Session

from grader.store.models import Base, Enrolment, Exercise, User


def columns_naming(parent: str) -> list[Column[Any]]:
    return [
        key.parent
        for table in Base.metadata.sorted_tables
        for key in table.foreign_keys
        if key.column.table.name == parent
    ]


def own_work(course_id: int) -> list[tuple[Column[Any], ColumnElement[bool]]]:
    """Tables kept by user and exercise, such as drafts: each one's user, and a test for this course."""
    exercises = select(Exercise.id).filter_by(course_id=course_id)
    return [
        (user, exercise.in_(exercises))
        for user in columns_naming(User.__tablename__)
        for exercise in columns_naming(Exercise.__tablename__)
        if user.table is exercise.table and user.primary_key
    ]


def parts_of(enrolment_id: int) -> dict[Table, ColumnElement[bool]]:
    """For each table, a test for the rows that name this enrolment or are part of a row that does."""
    enrolments = Base.metadata.tables[Enrolment.__tablename__]
    found = {enrolments: enrolments.c.id == enrolment_id}
    for table in Base.metadata.sorted_tables:  # parents come first
        tests = [
            key.parent.in_(select(key.column).where(found[key.column.table]))
            for key in table.foreign_keys
            if key.column.table is enrolments or (key.column.table in found and key.ondelete == "CASCADE")
        ]
        if tests:
            found[table] = or_(*tests)
    return found


def move(session: Session, column: Column[Any], old: int, new: int, *only: ColumnElement[bool]) -> None:
    """Point the rows that name `old` at `new`. Where a unique key allows only one, that of `new` stays."""
    table, twin = column.table, column.table.alias()
    for key in _unique_keys(table):
        if column.name in key:
            same = [twin.c[name] == table.c[name] for name in key - {column.name}]
            has_twin = exists().where(twin.c[column.name] == new, *same)
            session.execute(delete(table).where(column == old, has_twin, *only))
    session.execute(update(table).where(column == old, *only).values({column: new}))


def _unique_keys(table: Table) -> list[set[str]]:
    constraints = [each for each in table.constraints if isinstance(each, UniqueConstraint)]
    keys = [table.primary_key.columns, *(each.columns for each in constraints)]
    keys += [index.columns for index in table.indexes if index.unique]
    return [{column.name for column in key} for key in keys]
