"""Installers and hooks, one module per agent host."""
