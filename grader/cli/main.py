"""The command group. A command's module is imported only when it runs, to keep start-up quick."""

import importlib

import click

COMMANDS = {
    "serve": "Serve the pages and the API.",
    "worker": "Grade submissions as a Celery worker.",
    "grade": "Grade files, with no server or database.",
    "check": "Prove exercises sound.",
    "token": "Manage API tokens.",
    "backup": "Copy the SQLite database to a file, even while serving.",
    "restore": "Put a backup in place of the SQLite database.",
    "doctor": "Check the sandbox, the database and the broker.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"grader.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=LazyGroup)
@click.version_option(package_name="solve-grader")
def main() -> None:
    """Grade numerical and machine-learning exercises."""
