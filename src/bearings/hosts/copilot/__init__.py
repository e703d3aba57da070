"""GitHub Copilot: its CLI, and the agent of VS Code, which is written from its documentation and has not been run."""
