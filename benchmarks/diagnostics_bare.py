"""A bare language-server client: the least that gets final diagnostics. It shares no code with Bearings."""

import json
import os
import signal
import subprocess
from pathlib import Path

LANGUAGES = {".py": "python", ".ts": "typescript", ".cc": "cpp", ".h": "cpp", ".c": "c", ".rs": "rust"}


class BareClient:
    def __init__(self, server: str, argv: list[str], root: Path) -> None:
        self.server, self.root = server, root
        pipe, silent = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(argv, cwd=root, stdin=pipe, stdout=pipe, stderr=silent, start_new_session=True)
        self.number = 0
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.published: dict[str, dict] = {}
        self.replies: dict[int, dict] = {}
        self.quiescent = False
        self.cargo_runs = {"begin": 0, "end": 0, "report": 0}
        capabilities = {
            "textDocument": {"diagnostic": {"dynamicRegistration": True}},
            "workspace": {"configuration": True},
            "window": {"workDoneProgress": server == "rust-analyzer"},
            "experimental": {"serverStatusNotification": True},
        }
        self.options = {"checkOnSave": False} if server == "rust-analyzer" else {}
        options = {**self.options, "disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}}
        folders = [{"uri": root.as_uri(), "name": "root"}]
        self.ask(
            "initialize",
            {"processId": None, "rootUri": root.as_uri(), "workspaceFolders": folders}
            | {"capabilities": capabilities, "initializationOptions": options},
        )
        self.tell("initialized", {})
        self.until(lambda: self.quiescent or server != "rust-analyzer")

    def close(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def edit(self, name: str, text: str, files: list[str]) -> dict[str, set[int]]:
        """Write a file, and give the lines with errors in each of `files`."""
        (self.root / name).write_text(text)
        if self.server == "clangd":
            for other in [other for other in self.texts if other != name and name.endswith(".h")]:
                self.tell("textDocument/didClose", {"textDocument": {"uri": self.uri(other)}})
                del self.texts[other]
        self.show(name, text, again=True)
        for other in files:
            self.show(other, self.texts.get(other) or (self.root / other).read_text())
        if self.server == "rust-analyzer":
            runs = self.cargo_runs["begin"]
            self.tell("rust-analyzer/runFlycheck", {"textDocument": None})
            self.until(lambda: self.cargo_runs["end"] > runs)
        return {other: self.errors(other) for other in files}

    def errors(self, name: str) -> set[int]:
        uri = self.uri(name)
        if self.server == "typescript-language-server":
            calls = [[check, {"file": uri}, {}] for check in ("syntacticDiagnosticsSync", "semanticDiagnosticsSync")]
            command = {"command": "typescript.tsserverRequest"}
            replies = [self.ask("workspace/executeCommand", command | {"arguments": call}) for call in calls]
            return {item["start"]["line"] for reply in replies for item in reply["body"] if item["category"] == "error"}
        if self.server == "clangd":
            self.until(lambda: self.published.get(uri, {}).get("version") == self.versions[name])
            items = [item for item in self.published[uri]["diagnostics"] if "In included file" not in item["message"]]
        else:
            items = self.ask("textDocument/diagnostic", {"textDocument": {"uri": uri}})["items"]
        if self.server == "rust-analyzer":  # The pull has let the compiler's pushes through.
            items = [item for item in self.published.get(uri, {}).get("diagnostics", []) if item["source"] == "rustc"]
        return {item["range"]["start"]["line"] + 1 for item in items if item.get("severity") == 1}

    def show(self, name: str, text: str, *, again: bool = False) -> None:
        if name not in self.texts:
            document = self.next_version(name) | {"languageId": LANGUAGES[Path(name).suffix], "text": text}
            self.tell("textDocument/didOpen", {"textDocument": document})
        if again and (self.server != "clangd" or self.texts.get(name, text) != text):
            change = {"textDocument": self.next_version(name), "contentChanges": [{"text": text}]}
            self.tell("textDocument/didChange", change | {"wantDiagnostics": True})
        self.texts[name] = text

    def next_version(self, name: str) -> dict:
        self.versions[name] = self.versions.get(name, 0) + 1
        return {"uri": self.uri(name), "version": self.versions[name]}

    def uri(self, name: str) -> str:
        return (self.root / name).as_uri()

    def tell(self, method: str, params: dict, **more: int) -> None:
        self.send({"method": method, "params": params, **more})

    def ask(self, method: str, params: dict) -> dict:
        while True:
            self.number += 1
            self.tell(method, params, id=self.number)
            self.until(lambda: self.number in self.replies)
            reply = self.replies.pop(self.number)
            if reply.get("error", {}).get("code") not in (-32800, -32801, -32802):
                return reply["result"]

    def send(self, message: dict) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def until(self, condition) -> None:
        while not condition():
            headers = dict(
                line.lower().split(b":") for line in iter(lambda: self.process.stdout.readline().strip(), b"")
            )
            message = json.loads(self.process.stdout.read(int(headers[b"content-length"])))
            method, params = message.get("method"), message.get("params")
            if method is None:
                self.replies[message["id"]] = message
            elif "id" in message:
                settings = self.options | {"analysis": {"typeCheckingMode": "standard"}}
                wanted = params["items"] if method == "workspace/configuration" else None
                self.send({"id": message["id"], "result": wanted and [settings] * len(wanted)})
            elif method == "textDocument/publishDiagnostics":
                self.published[params["uri"]] = params
            elif method == "experimental/serverStatus":
                self.quiescent = params["quiescent"]
            elif method == "$/progress" and "flycheck" in str(params["token"]):
                self.cargo_runs[params["value"]["kind"]] += 1
