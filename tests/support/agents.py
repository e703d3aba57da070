"""Drives the real agent clients against a scripted model.

A client gets a throwaway home, an otherwise empty environment, a dummy key and a network namespace with only
loopback. It is always the copy that `.ci/install-agents` put in place, never one from the user's PATH.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support import require, scripted_model

TOOLS = Path(os.environ.get("BEARINGS_TEST_TOOLS", "/var/tmp/bearings-test-tools"))
MODEL_URL = f"http://127.0.0.1:{scripted_model.PORT}"
TURN_SECONDS = 200  # A turn takes seconds; this ends a hung client before pytest's own limit does.

LIST_CODEX_HOOKS = """
import json, subprocess, sys
server = subprocess.Popen([sys.argv[1], "app-server"], stdin=-1, stdout=-1, stderr=subprocess.DEVNULL, text=True)
hello = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}}
for message in (hello, {"method": "initialized"}, {"id": 2, "method": "hooks/list", "params": {}}):
    print(json.dumps(message), file=server.stdin, flush=True)
print(next(line for line in server.stdout if json.loads(line).get("id") == 2))
server.communicate()
"""


@dataclass
class Turn:
    """What the model received: its first request, and what was new in the very next request after each step."""

    opening: str
    after: dict
    output: str


def _is_from_model(item):
    return item.get("role") in ("assistant", "model") or item.get("type") == "custom_tool_call"


def _strings(value):
    if isinstance(value, dict | list):
        return "\n".join(_strings(item) for item in (value.values() if isinstance(value, dict) else value))
    return str(value)


class Agent:
    """One client in one throwaway home. Subclasses spell the model's tool calls for their client."""

    name = history_key = release = ""

    def __init__(self, home, project):
        self.home, self.project = Path(home), Path(project)
        self.program = str(TOOLS / "agents/bin" / f"{self.name}{self.release}")
        require(os.path.exists(self.program), f"{self.name} (run .ci/install-agents)")
        links = self.home / "bin"
        links.mkdir(parents=True, exist_ok=True)
        (links / "node").symlink_to(require(shutil.which("node"), "Node"))
        self.env = {"HOME": str(home), "PATH": f"{links}:/usr/bin:/bin", "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        self.env["BEARINGS_HOME"] = os.environ["BEARINGS_HOME"]
        self.prepare()

    def bearings_command(self, *arguments):
        return [sys.executable, "-m", "bearings", "-C", str(self.project), *map(str, arguments)]

    def bearings(self, *arguments):
        done = subprocess.run(self.bearings_command(*arguments), env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *options):
        return self.bearings("install", "--host", self.name, "--yes", *options)

    def save(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def trust(self):
        """Take the steps that `install` leaves to the user."""

    def run(self, script, *options, prompt="go"):
        """Run one turn. `script` maps a name to each step."""
        steps = list(script.values())
        result = self.run_offline(self.command(prompt, options), steps)
        assert result["code"] == 0, result["output"]
        assert len(result["requests"]) == len(steps) + 1, result["output"]
        histories = [request[self.history_key] for request in result["requests"]]
        news = (now[len(before) :] for before, now in itertools.pairwise(histories))
        after = (_strings([item for item in items if not _is_from_model(item)]) for items in news)
        return Turn(_strings(result["requests"][0]), dict(zip(script, after, strict=True)), result["output"])

    def run_offline(self, command, steps=()):
        job, result = self.home / "job.json", self.home / "result.json"
        ip = require(shutil.which("ip", path="/usr/sbin:/usr/bin:/sbin:/bin"), "iproute2")
        job.write_text(json.dumps({"command": command, "steps": steps, "ip": ip, "timeout": TURN_SECONDS}))
        unshare = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
        driver = [sys.executable, scripted_model.__file__, job, result]
        subprocess.run([*unshare, *driver], env=self.env, cwd=self.project, check=True)
        return json.loads(result.read_text())


class Claude(Agent):
    name, history_key = "claude", "messages"

    def prepare(self):
        self.env |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": MODEL_URL}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_TMPDIR": str(self.home / "tmp")}
        (self.home / "tmp").mkdir(exist_ok=True)

    def command(self, prompt, options):
        usual = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash", "mcp__bearings")
        return [self.program, "-p", prompt, *(options or usual)]

    def ask(self, tool, **arguments):
        return {"tool": f"mcp__bearings__{tool}", "input": arguments}

    def read(self, path):
        return {"tool": "Read", "input": {"file_path": str(path)}}

    def write(self, path, content):
        return {"tool": "Write", "input": {"file_path": str(path), "content": content}}

    def edit(self, path, old, new):
        return {"tool": "Edit", "input": {"file_path": str(path), "old_string": old, "new_string": new}}

    def shell(self, command):
        return {"tool": "Bash", "input": {"command": command}}


class Gemini(Agent):
    name, history_key = "gemini", "contents"

    def prepare(self):
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": MODEL_URL, "GEMINI_CLI_NO_RELAUNCH": "1"}
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        self.save(".gemini/settings.json", settings | {"privacy": {"usageStatisticsEnabled": False}})
        self.save(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})

    def command(self, prompt, options):
        return [self.program, "-m", "gemini-2.5-flash", "-p", prompt, *(options or ("--approval-mode", "yolo"))]

    def ask(self, tool, **arguments):
        return {"tool": f"mcp_bearings_{tool}", "input": arguments}

    def read(self, path):
        return {"tool": "read_file", "input": {"file_path": str(path)}}

    def write(self, path, content):
        return {"tool": "write_file", "input": {"file_path": str(path), "content": content}}

    def edit(self, path, old, new):
        change = {"file_path": str(path), "instruction": "Edit.", "old_string": old, "new_string": new}
        return {"tool": "replace", "input": change}

    def shell(self, command):
        return {"tool": "run_shell_command", "input": {"command": command}}


class Qwen(Gemini):
    name, history_key = "qwen", "messages"

    def prepare(self):
        self.env |= {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{MODEL_URL}/v1", "OPENAI_MODEL": "scripted"}
        self.env["QWEN_CODE_NO_RELAUNCH"] = "1"
        settings = {"$version": 4, "security": {"auth": {"selectedType": "openai"}}}
        settings["memory"] = {"enableManagedAutoMemory": False}  # It would take steps of the script.
        self.save(".qwen/settings.json", settings | {"privacy": {"usageStatisticsEnabled": False}})

    def command(self, prompt, options):
        return [self.program, "-p", prompt, *(options or ("--approval-mode", "yolo"))]

    def ask(self, tool, **arguments):
        return {"tool": f"mcp__bearings__{tool}", "input": arguments}

    def edit(self, path, old, new):
        return {"tool": "edit", "input": {"file_path": str(path), "old_string": old, "new_string": new}}

    def shell(self, command):
        return {"tool": "run_shell_command", "input": {"command": command, "is_background": False}}


class Copilot(Agent):
    name, history_key = "copilot", "messages"

    def prepare(self):
        self.env |= {"COPILOT_PROVIDER_BASE_URL": f"{MODEL_URL}/v1", "COPILOT_PROVIDER_API_KEY": "dummy"}
        self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_MODEL": "scripted", "COPILOT_AUTO_UPDATE": "false"}
        # It unpacks itself on its first start, which takes longer than a turn.
        self.env["COPILOT_CACHE_HOME"] = str(TOOLS / "agents/more-npm/unpacked")

    def command(self, prompt, options):
        return [self.program, "-p", prompt, *(options or ("--allow-all-tools",))]

    def trust(self):
        self.save(".copilot/config.json", {"trustedFolders": [str(self.project)]})

    def ask(self, tool, **arguments):
        return {"tool": f"bearings-{tool}", "input": arguments}

    def read(self, path):
        return {"tool": "view", "input": {"path": str(path)}}

    def write(self, path, content):
        return {"tool": "create", "input": {"path": str(path), "file_text": content}}

    def edit(self, path, old, new):
        return {"tool": "edit", "input": {"path": str(path), "old_str": old, "new_str": new}}

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run a command", "initial_wait": 120}}


class OpenCode(Agent):
    name, history_key = "opencode", "messages"

    def prepare(self):
        self.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
        self.env |= {"OPENCODE_DISABLE_LSP_DOWNLOAD": "1", "npm_config_offline": "true"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{MODEL_URL}/v1", "apiKey": "dummy"}}
        settings = {"$schema": "https://opencode.ai/config.json", "model": "scripted/m", "snapshot": False}
        settings["provider"] = {"scripted": provider | {"models": {"m": {}}}}
        settings["experimental"] = {"continue_loop_on_deny": True}  # Else a refusal ends a headless run.
        self.save(".config/opencode/opencode.json", settings)

    def command(self, prompt, options):
        return [self.program, "run", "--title", "Test", *options, prompt]

    def ask(self, tool, **arguments):
        return {"tool": f"bearings_{tool}", "input": arguments}

    def read(self, path):
        return {"tool": "read", "input": {"filePath": str(path)}}

    def write(self, path, content):
        return {"tool": "write", "input": {"filePath": str(path), "content": content}}

    def edit(self, path, old, new):
        return {"tool": "edit", "input": {"filePath": str(path), "oldString": old, "newString": new}}

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run a command"}}


class ServedOpenCode(OpenCode):
    """As behind its own interface: the server outlives a turn, so the plugin can start another."""

    SCRIPT = """
        "$0" serve --port 4096 >serve.log & trap 'kill $!' EXIT
        until grep -q listening serve.log; do sleep 0.1; done
        "$0" run --attach http://127.0.0.1:4096 --dir "$1" --title Test "$2"
        until [ -e "$3" ]; do sleep 0.1; done
    """

    def command(self, prompt, options):
        return ["bash", "-c", f"cd; {self.SCRIPT}", self.program, str(self.project), prompt, "result.json.ended"]


class Codex(Agent):
    name, history_key = "codex", "input"

    def prepare(self):
        self.env["MODEL_KEY"] = "dummy"
        provider = f'name = "scripted"\nbase_url = "{MODEL_URL}/v1"\nwire_api = "responses"\nenv_key = "MODEL_KEY"\n'
        self.save(".codex/config.toml", f'model_provider = "scripted"\n\n[model_providers.scripted]\n{provider}')

    def command(self, prompt, options):
        return [self.program, "exec", "--skip-git-repo-check", *(options or ("-s", "workspace-write")), prompt]

    def trust(self):
        """Do what the user does in Codex: trust the folder, and each hook by the hash that Codex gives it."""
        with open(self.home / ".codex/config.toml", "a") as config:
            config.write(f'\n[projects.{json.dumps(str(self.project))}]\ntrust_level = "trusted"\n')
            config.flush()
            listing = self.run_offline([sys.executable, "-c", LIST_CODEX_HOOKS, self.program])["output"]
            for hook in json.loads(listing)["result"]["data"][0]["hooks"]:
                config.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def _call(self, tool, argument):
        script = f"try {{ text(await tools.{tool}({json.dumps(argument)})) }} catch (error) {{ text(String(error)) }}"
        return {"tool": "exec", "input": f'// @exec: {{"yield_time_ms": 120000}}\n{script}'}

    def ask(self, tool, **arguments):
        return self._call(f"mcp__bearings__{tool}", arguments)

    def read(self, path):
        return self.shell(f"cat '{path}'")

    def write(self, path, content):
        lines = "".join(f"+{line}\n" for line in content.splitlines())
        return self._call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return self._call("apply_patch", patch)

    def shell(self, command):
        return self._call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30000})


class Dsh(Agent):
    name, history_key = "dsh", "messages"

    def prepare(self):
        self.env |= {"DSH_HOME": str(self.home / ".dsh"), "DEEPSEEK_API_KEY": "dummy", "DEEPSEEK_BASE_URL": MODEL_URL}

    def command(self, prompt, options):
        return [self.program, "--profile", "headless", *options, prompt]

    def ask(self, tool, **arguments):
        return {"tool": tool, "input": arguments}

    def read(self, path):
        return {"tool": "read", "input": {"file_path": str(path)}}

    def write(self, path, content):
        return {"tool": "write", "input": {"file_path": str(path), "content": content}}

    def edit(self, path, old, new):
        return {"tool": "edit", "input": {"file_path": str(path), "old_string": old, "new_string": new}}

    def shell(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run a command"}}


class NpmDsh(Dsh):
    """The older line of dsh, which is what npm has, and the one whose web profile starts."""

    release = "-npm"
