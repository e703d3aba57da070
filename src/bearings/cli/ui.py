"""`bearings ui`: the page for folders, the graph and problems."""

from __future__ import annotations

import click

from bearings.cli import context
from bearings.hosts.follow import follow_roots


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Listen here, not on a free port.")
@click.option("--no-open", is_flag=True, help="Only print the address; start no browser.")
def ui(port: int, no_open: bool) -> None:
    """Open a page for the workspace's folders, graph and problems."""
    from bearings.web.server import serve

    serve(context.main_root(), port, open_browser=not no_open, follow_roots=follow_roots)
