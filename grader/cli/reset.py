"""`grader reset`"""

import click

from grader.cli.operating import plain_errors
from grader.services.accounts import resets
from grader.services.core.context import Context
from grader.services.ops import startup
from grader.settings import load_settings


@click.command()
@click.argument("email")
def reset(email: str) -> None:
    """Print a link that sets a new password for the account with this EMAIL."""
    with plain_errors(), Context(load_settings()) as context:
        startup.migrate(context)
        link = resets.issue_for_operator(context, email)
        if not context.settings.base_url:
            click.echo("GRADER_BASE_URL is not set, so put in your server's address if it differs.", err=True)
        click.echo(f"{context.settings.base_url or 'http://127.0.0.1:8000'}/reset/{link.token}")
