"""Turns a source file into facts in one walk. Each module supplies the handlers of some kinds of node."""
