"""The commands that build and ask the code graph."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

import click

from bearings.cli import context
from bearings.cli.progress import ProgressDisplay
from bearings.client.tools import RELATIONS
from bearings.daemon.gateway import Gateway
from bearings.errors import BearingsError

DEFAULT_WAIT_SECONDS = 60  # Half of what agents' shell tools commonly allow a command.
MAX_INPUT_BYTES = 1 << 20  # More than the longest query in any script, so that a longer one is refused and not cut.

budget_option = click.option("--budget", type=int, metavar="CHARACTERS", help="The most text to print.")
offset_option = click.option("--offset", type=int, metavar="N", help="Continue an answer that was cut.")
wait_option = click.option(
    "--wait",
    type=float,
    default=DEFAULT_WAIT_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for indexing.",
)


@click.command()
@context.root_argument
@context.json_option
def index(path: str | None, as_json: bool) -> None:
    """Build the graph and wait for it.

    Other commands do this by themselves. Once built, the graph follows every edit.
    """
    reply = context.ask("index", {}, root=context.main_root(path), data=as_json)
    context.show(reply.text, reply.data, as_json)


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--path", type=click.Path(readable=False), help="Search only this folder or file.")
@budget_option
@wait_option
@context.json_option
def explore(query: tuple[str, ...], path: str | None, as_json: bool, **params: object) -> None:
    """Find code by words, a question, a name, a bug report, or '"exact text"'.

    A QUERY of - is read from standard input.
    """
    if query == ("-",):
        query = (sys.stdin.buffer.read(MAX_INPUT_BYTES).decode("utf-8-sig", "replace"),)
    if path and os.path.exists(path):
        path = os.path.realpath(path)
    _answer("explore", {"query": " ".join(query), "path": path, **params}, as_json)


@click.command()
@click.argument("node_id", metavar="SYMBOL")
@offset_option
@budget_option
@wait_option
@context.json_option
def read(as_json: bool, **params: object) -> None:
    """Print a symbol's source, or lines of a file.

    SYMBOL is an id, a name, PATH, PATH:LINE or PATH:FIRST-LAST.
    """
    _answer("read", params, as_json)


@click.command()
@click.argument("relation", type=click.Choice(RELATIONS, case_sensitive=False), metavar="RELATION")
@click.argument("symbol")
@click.argument("target", required=False, metavar="[TO]")
@click.option("--to", metavar="SYMBOL", help="For path: the symbol to reach.")
@click.option("--depth", type=int, metavar="N", help="How many steps to follow.")
@offset_option
@budget_option
@wait_option
@context.json_option
def trace(target: str | None, to: str | None, as_json: bool, **params: object) -> None:
    """Follow the graph from a symbol.

    RELATION is callers, callees, uses (every line that uses or mentions it), members (the outline of a class or file,
    or the map of a folder), hierarchy (bases and subclasses), impact (all that depends on the symbol, with its tests)
    or path (the calls that lead from it to TO).
    """
    if target is not None and (to is not None or params["relation"] != "path"):
        raise click.UsageError(f"Got an unexpected extra argument ({target})")
    _answer("trace", {"to": target if to is None else to, **params}, as_json)


@click.command()
@click.option("--base", metavar="REF", help="The git revision to compare with.  [default: HEAD]")
@click.option("--tests", "only_tests", is_flag=True, help="Print only the test files to run, one a line.")
@budget_option
@wait_option
@context.json_option
def changes(only_tests: bool, as_json: bool, **params: object) -> None:
    """Show what your changes touch, and the tests to run."""
    if not only_tests:
        _answer("changes", params, as_json)
        return
    found = context.ask("changes", params).data
    paths = [test["path"] for test in found["tests"]]
    context.show("\n".join(paths), paths, as_json)
    for note in found["notes"]:
        click.echo(f"Note: {note}", err=True)


@click.command()
@context.root_argument
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
@click.option("--uses", is_flag=True, help="Also print reads, writes, uses of types and imported names.")
def export(path: str | None, uses: bool) -> None:
    """Print the whole graph as JSON Lines."""
    parts_written = 0

    def receive(report: dict[str, Any]) -> None:
        nonlocal parts_written
        if "lines" not in report:
            if not parts_written:
                display.update(report)
            return
        if report["part"] != parts_written:
            raise BearingsError("the daemon ended during the export, so the output is incomplete; run it again")
        display.close()
        sys.stdout.buffer.write(report["lines"].encode())
        parts_written += 1

    gateway = Gateway(context.main_root(path), short_lived=True)
    with contextlib.closing(gateway), ProgressDisplay() as display:
        gateway.ask("export", {"uses": uses}, receive)
    sys.stdout.buffer.flush()


def _answer(method: str, params: dict[str, object], as_json: bool) -> None:
    reply = context.ask(method, params, data=as_json)
    context.show(reply.text, reply.data, as_json)
