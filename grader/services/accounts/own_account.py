"""What people may change of their own account."""

from dataclasses import dataclass

from sqlalchemy import update

from grader.services.access.rights import Actor
from grader.services.accounts import accounts
from grader.services.accounts.passwords import hash_new_password
from grader.services.core.context import Context
from grader.services.core.errors import Invalid
from grader.services.core.text import clean_line
from grader.store.models import User


@dataclass(frozen=True)
class Account:
    name: str
    email: str


def get_account(context: Context, actor: Actor) -> Account:
    with context.reading() as session:
        user = session.get_one(User, accounts.own_account(actor))
        return Account(user.name, user.email or "")


def rename(context: Context, actor: Actor, name: str) -> None:
    user_id, name = accounts.own_account(actor), clean_line("name", name)
    with context.writing() as session:
        session.execute(update(User).filter_by(id=user_id).values(name=name))


def change_password(context: Context, actor: Actor, *, current: str, password: str, address: str) -> None:
    """Every session of the account ends, the caller's too. Wrong guesses count as they do at sign-in."""
    try:
        proven = accounts.sign_in(context, get_account(context, actor).email, current, address)
    except Invalid:
        raise Invalid("current", "That is not your current password.") from None
    password_hash = hash_new_password(password)
    with context.writing() as session:
        user = session.get_one(User, accounts.own_account(proven), with_for_update={"key_share": True})
        accounts.forget_password(session, user)
        user.password_hash = password_hash
