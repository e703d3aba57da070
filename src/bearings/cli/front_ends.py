"""The commands that agent hosts start.

`__main__` dispatches `run` and `hook` itself in their usual spelling; they are here for help, completion and the rest.
"""

from __future__ import annotations

import click

from bearings.cli import context
from bearings.cli.main import DIRECTORY, is_unexpanded

UNPARSED = {"ignore_unknown_options": True, "allow_interspersed_args": False}


@click.command()
@context.root_argument
def mcp(path: str | None) -> None:
    """Serve the tools over MCP on standard input and output."""
    from bearings.mcp.process import serve
    from bearings.mcp.start import Start

    directory = click.get_current_context().meta.get(DIRECTORY)
    given = [each for each in (path, directory) if each is not None]
    lost = any(map(is_unexpanded, given))
    # A host hides a server that fails to start, so a bad root is reported by each tool call instead.
    serve(Start(context.unchecked_root(None if lost else path), bool(given) and not lost, lost))


@click.command(context_settings=UNPARSED, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    """Run a command that can write only inside the workspace."""
    from bearings.cli.run import main

    raise SystemExit(main(list(arguments), None))


@click.command(context_settings=UNPARSED, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def hook(arguments: tuple[str, ...]) -> None:
    """Handle an agent host's event, read from standard input."""
    from bearings.hosts.hook import main

    raise SystemExit(main(list(arguments)))
