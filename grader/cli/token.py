"""`grader token`"""

import click

from grader.cli.operating import plain_errors
from grader.services.accounts import tokens
from grader.services.core.context import Context
from grader.services.ops import startup
from grader.settings import load_settings


@click.group()
def token() -> None:
    """Manage API tokens."""


@token.command()
@click.option("--name", required=True, help="What the token is for.")
def create(name: str) -> None:
    """Print a new administrator's API token. It cannot be shown again."""
    with plain_errors(), Context(load_settings()) as context:
        startup.migrate(context)
        click.echo(tokens.create_admin_token(context, name))
