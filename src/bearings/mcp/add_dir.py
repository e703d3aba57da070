"""The `add_dir` tool. Only the user's answer to the host's own dialog widens the roots; no argument can."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NamedTuple

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.elicitation import AcceptedElicitation, CancelledElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, ConfigDict, Field

from bearings.errors import BearingsError
from bearings.mcp.connection import Connection
from bearings.workspace import pending, sensitive, store
from bearings.workspace.chooser import choose_folder
from bearings.workspace.locate import checked_root
from bearings.workspace.paths import dirs_command, quoted, spelled_out
from bearings.workspace.reminder import reminder


class Approval(BaseModel):
    # Some hosts accept a form that requires nothing without showing it. A reply that lacks the field is no answer.
    model_config = ConfigDict(json_schema_extra={"required": ["confirm"]})
    confirm: bool = Field(default=True, title="Share this folder with the agent")


class SecondConfirmation(Approval):
    confirm: bool = Field(default=False, title="Yes, share this sensitive folder with the agent")


class Wish(NamedTuple):
    """A checked request. `settled` says why there is nothing to ask, if the workspace covers it already."""

    path: str
    writable: bool
    reason: str
    settled: str | None
    warning: str | None


def register(server: MCPServer[Any], connection: Connection) -> None:
    # The SDK runs these again in each round of questions, and discards an answer if its question has changed.
    def check(path: str, reason: str | None, read_only: bool | None) -> Wish:
        main_root = connection.main_root
        with _errors_for_the_model():
            real = checked_root(spelled_out(path, checked_root(main_root)))
            if read_only and store.load_workspace(main_root).root_of(real):
                settled: str | None = f"{quoted(real)} is in the workspace already."
            else:
                settled = store.why_no_change(main_root, real, writable=not read_only)
            wish = Wish(real, not read_only, pending.shortened(reason or ""), settled, sensitive.warning(real))
            if settled is None:
                # Kept before asking, so that it also outlasts a dialog that times out or fails.
                pending.request(main_root, real, writable=wish.writable, reason=wish.reason)
            return wish

    def ask(wish: Annotated[Wish, Resolve(check)], ctx: Context[Any, Any]) -> Elicit[Approval] | None:
        if wish.settled is not None or not _can_ask(ctx):
            return None
        return Elicit(_question(connection.main_root, wish), Approval)

    def ask_again(
        wish: Annotated[Wish, Resolve(check)], first: Annotated[ElicitationResult[Approval], Resolve(ask)]
    ) -> Elicit[SecondConfirmation] | None:
        if wish.warning is None or _agreed(first) is not True:
            return None
        return Elicit(f"{wish.warning} Share it all the same ({store.access_name(wish.writable)})?", SecondConfirmation)

    @server.tool(structured_output=False)
    def add_dir(
        path: str,
        wish: Annotated[Wish, Resolve(check)],
        first: Annotated[ElicitationResult[Approval], Resolve(ask)],
        second: Annotated[ElicitationResult[SecondConfirmation], Resolve(ask_again)],
        reason: str | None = None,
        read_only: bool | None = False,
    ) -> str:
        agreed = _agreed(first)
        with _errors_for_the_model():
            return _conclude(connection.main_root, wish, _agreed(second) if agreed and wish.warning else agreed)

    @server.prompt()
    async def adddir(path: str = "") -> str:
        """Add a directory to the Bearings workspace. Without a path, choose one in a dialog."""
        # A host may let the model fetch a prompt, so a path given here is no approval. A choice in the dialog is.
        if path.strip():
            return _instruction(path.strip())
        return await anyio.to_thread.run_sync(_add_chosen_folder, connection.main_root, abandon_on_cancel=True)


def _instruction(path: str) -> str:
    return f"Call the add_dir tool of Bearings with the path {quoted(path)}, then tell me the outcome."


def _add_chosen_folder(main_root: str) -> str:
    try:
        chosen = choose_folder(store.load_workspace(main_root))
        if chosen is None:
            return "I chose no folder to add to the workspace, so there is nothing to do."
        real = checked_root(chosen)
        if sensitive.warning(real):
            return _instruction(real)
        outcome = pending.grant(main_root, real, writable=True, confirmed=False)
    except BearingsError as error:
        outcome = f"Nothing was added: {error}."
    return f"I asked Bearings to add a folder to the workspace. Repeat its answer to me: {outcome}"


def _can_ask(ctx: Context[Any, Any]) -> bool:
    offered = ctx.client_capabilities.elicitation if ctx.client_capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


def _question(main_root: str, wish: Wish) -> str:
    access = "read and WRITE" if wish.writable else "read, but not write,"
    reason = f"\nThe agent's reason: {quoted(wish.reason)}" if wish.reason else ""
    return (
        f"Let agents {access} {quoted(wish.path)}?\n"
        f"It stays in the workspace {quoted(main_root)} until you remove it with `bearings dirs remove`.{reason}"
    )


def _agreed(answer: ElicitationResult[Any]) -> bool | None:
    """The user's decision; None if they made none, or were not asked."""
    if isinstance(answer, CancelledElicitation):
        return None
    if not isinstance(answer, AcceptedElicitation):
        return False
    # The SDK also calls it accepted, with no data, when a resolver asked nothing.
    return bool(answer.data.confirm) if answer.data and answer.data.model_fields_set else None


def _conclude(main_root: str, wish: Wish, agreed: bool | None) -> str:
    if wish.settled is not None:
        return wish.settled
    if agreed is None:
        return (
            f"Not added yet: {quoted(wish.path)} needs the user's approval, and this host gave no answer. The request "
            "is pending. Ask the user to run this in their own terminal; do not run it yourself:\n"
            f"{dirs_command(main_root, 'approve', wish.path)}"
        )
    if not agreed:
        pending.discard(main_root, wish.path)
        return (  # A host's policy may have declined in the user's name.
            f"Not added: sharing {quoted(wish.path)} was declined. Do not ask again. If the user wants it after all, "
            "they can run this in their own terminal:\n"
            f"{dirs_command(main_root, 'add', wish.path, read_only=not wish.writable)}"
        )
    outcome = pending.grant(main_root, wish.path, writable=wish.writable, confirmed=wish.warning is not None)
    return f"{outcome}\n{reminder(store.load_workspace(main_root)) or ''}"


@contextmanager
def _errors_for_the_model() -> Iterator[None]:
    try:
        yield
    except BearingsError as error:
        raise ToolError(str(error)) from error
