"""Installers and hooks. Each agent host has a sub-package: `hooks` answers its events, `wiring` edits its settings."""

HOSTS = ("claude", "gemini", "codex", "cursor", "copilot", "opencode", "qwen", "dsh")
