"""The limits on signing in."""

import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
from argon2 import PasswordHasher
from sqlalchemy import update

from grader.server.wsgi import THREADS
from grader.services.accounts import accounts, passwords
from grader.services.core.errors import Invalid, Throttled
from grader.services.core.wakeups import MAX_WAITERS
from grader.store.models import SignInTry
from grader.store.models.base import now
from tests.fixtures.context import PASSWORD, at_once, count_rows, on_both_databases


@on_both_databases
def test_guesses_sent_together_meet_the_limit_and_then_lapse(empty_context, monkeypatch):
    def guess(_number=0):
        accounts.sign_in(empty_context, "student-1@example.edu", "a guess", "192.0.2.1")

    monkeypatch.setattr(accounts, "TRIES_FROM_ONE_ADDRESS", 2)
    with pytest.raises(Invalid):
        guess()
    outcomes = [type(outcome).__name__ for outcome in at_once(guess, 6)]
    assert sorted(outcomes)[1:] == ["Throttled"] * 5
    assert count_rows(empty_context, SignInTry) == 1 + outcomes.count("Invalid")

    with empty_context.writing() as session:
        session.execute(update(SignInTry).values(lapses_at=now() - timedelta(seconds=1)))
    with pytest.raises(Invalid):
        guess()
    assert count_rows(empty_context, SignInTry) == 1


def test_a_full_line_turns_people_away_at_no_cost_and_leaves_threads_free(context, student, new_student):
    def sign_in():
        return accounts.sign_in(context, "student-1@example.edu", PASSWORD, "192.0.2.1")

    with ExitStack() as line:
        for _ in range(passwords.MAX_IN_LINE):
            line.enter_context(passwords.place_in_line())
        for way_in in sign_in, lambda: new_student(2):
            with pytest.raises(Throttled, match="Many people are signing in"):
                way_in()
        assert count_rows(context, SignInTry) == 0
    assert sign_in() == student
    assert new_student(2)
    assert THREADS - MAX_WAITERS - passwords.MAX_IN_LINE >= 32


def test_only_two_passwords_are_hashed_at_once(monkeypatch):
    hashing, crowds = set(), []

    def counted(method):
        def call(*arguments):
            hashing.add(threading.get_ident())
            crowds.append(len(hashing))
            try:
                return method(*arguments)
            finally:
                hashing.remove(threading.get_ident())

        return call

    stored = passwords.hash_new_password("a password")
    for name in ("hash", "verify"):
        monkeypatch.setattr(PasswordHasher, name, counted(getattr(PasswordHasher, name)))
    ways = [
        lambda: passwords.hash_new_password("a password"),
        lambda: passwords.password_matches("a password", stored),
        lambda: passwords.password_matches("a password", None),
    ]
    at_once(lambda number: ways[number % 3](), 6)
    assert len(crowds) == 6
    assert max(crowds) <= 2
