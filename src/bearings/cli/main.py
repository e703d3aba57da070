"""The command line: which commands there are, `-C`, and the exit code of each kind of error."""

from __future__ import annotations

import importlib
import io
import os
import sys
from typing import Any

import click

from bearings import __version__
from bearings.errors import BearingsError, InputError, NotReadyError

# Each command's module is imported only when the command is used.
SECTIONS = {
    "Code graph": dict.fromkeys(("index", "explore", "read", "trace", "changes", "export"), "graph"),
    "Diagnostics": {"check": "check", "hover": "check"},
    "Workspace": {"dirs": "dirs", "run": "front_ends"},
    "Agents": {"install": "install", "uninstall": "install", "mcp": "front_ends", "hook": "front_ends"},
    "Upkeep": {"status": "upkeep", "ui": "ui", "doctor": "doctor", "stop": "upkeep", "cache": "upkeep"},
}
MODULES = {name: module for commands in SECTIONS.values() for name, module in commands.items()}
EXIT_CODES = ((InputError, 2), (NotReadyError, 3), (BearingsError, 1))
INTERRUPTED = 130  # What a shell reports for Ctrl-C.
DIRECTORY = "bearings.directory"  # Under this key, click's `meta` has what -C was given.


def is_unexpanded(argument: str) -> bool:
    """With no folder open, a host leaves a variable such as `${workspaceFolder}` as it is, or makes it empty."""
    return not argument or ("${" in argument and not os.path.isdir(argument))


def _change_directory(context: click.Context, option: click.Parameter, directory: str | None) -> None:
    if directory is not None and not context.resilient_parsing:
        context.meta[DIRECTORY] = directory
        try:
            os.chdir(os.path.expanduser(directory))
        except OSError as error:
            if is_unexpanded(directory) and sys.argv[1:] in (["-C", directory, "mcp"], ["mcp", "-C", directory]):
                return  # The server asks the host for its roots.
            raise click.BadParameter(f"{directory}: {error.strerror}") from error


directory_option = click.option(
    "-C",
    "working_directory",
    metavar="DIR",
    type=click.Path(file_okay=False, readable=False),
    callback=_change_directory,
    expose_value=False,
    is_eager=True,
    help="Act as if started in DIR.",
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        command: click.Command = getattr(importlib.import_module(f"bearings.cli.{MODULES[cmd_name]}"), cmd_name)
        if command.add_help_option:  # The others parse their own arguments.
            _accept_directory(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            import difflib

            close = difflib.get_close_matches(args[0], MODULES, n=1)
            ctx.fail(f"No such command {args[0]!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, MODULES))
        for title, names in SECTIONS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), each.get_short_help_str(80)) for name, each in commands.items()]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BearingsError as error:
            click.echo(f"bearings: {error}", err=True)
            ctx.exit(next(code for error_type, code in EXIT_CODES if isinstance(error, error_type)))
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


def _accept_directory(command: click.Command) -> None:
    """Let `-C` also follow the command's name."""
    if not any("-C" in parameter.opts for parameter in command.params):
        directory_option(command)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _accept_directory(subcommand)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@directory_option
@click.version_option(__version__, message="bearings %(version)s")
def bearings() -> None:
    """Tells an AI coding agent where things are, what its last edit broke, and where it may write."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Source may hold what the terminal's encoding lacks.
