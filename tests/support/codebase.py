"""A project on disk with a live index, to edit and to ask."""

import shutil
from pathlib import Path

from bearings.answers.questions import QUESTIONS
from bearings.index.live import Index
from support import write_project
from support.graph import export, rows_of


class Project:
    def __init__(self, root, text="", **options):
        Path(root).mkdir(parents=True, exist_ok=True)
        self.root = write_project(root, text).resolve()
        self._options = {"isolate": False, **options}
        self.index = Index(str(self.root), **self._options)

    def restart(self):
        self.index.close()
        self.index = Index(str(self.root), **self._options)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def remove(self, name):
        path = self.root / name
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    def text(self, question, **parameters):
        return QUESTIONS[question](self.index.current(), parameters)[0]

    def record(self, question, **parameters):
        return QUESTIONS[question](self.index.current(), parameters)[1]

    def linked(self, symbol, relation="callers", **parameters):
        return [link.symbol.name for link in self.record("trace", symbol=symbol, relation=relation, **parameters).links]

    def resolved_callers(self, symbol):
        links = self.record("trace", symbol=symbol, relation="callers").links
        return [link.symbol.name for link in links if link.role != "mention"]

    def files(self):
        return sorted(header.path for header in self.index.current().headers)

    def skipped(self):
        return {problem.path: problem.reason for problem in self.index.current().skipped}

    def work(self):
        """Files parsed and linked by catching up with what has been written since the last call."""
        self.index.current()
        done, before = self.index.work_done(), getattr(self.index, "counted", (0, 0))
        self.index.counted = done.parsed, done.linked
        return done.parsed - before[0], done.linked - before[1]

    def assert_equals_fresh_build(self):
        assert rows_of(self.index.current()) == export(self.root)
