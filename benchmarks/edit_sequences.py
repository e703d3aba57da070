#!/usr/bin/env python3
"""Edit a copy of a real tree at random, and check that the daemon's graph stays equal to a fresh build's.

Usage: edit_sequences.py [CORPUS] [--seed N] [--rounds N] [--edits N]
"""

import argparse
import difflib
import itertools
import random
import re
import shutil
import sys
from pathlib import Path

import measure
from corpus import corpus

from bearings.client.connection import Client

SOURCE_SUFFIXES = {".c", ".cc", ".cpp", ".h", ".hpp", ".py", ".js", ".ts", ".rs"}
C_SUFFIXES = {".c", ".cc", ".cpp", ".h", ".hpp"}
NAME = re.compile(rb"\b[A-Za-z_]\w{3,}\b")


class Editor:
    """Each kind of edit is a method that takes a source file."""

    def __init__(self, root: Path, chance: random.Random) -> None:
        self.root = root
        self.chance = chance
        self.originals = {path: path.read_bytes() for path in self.sources()}
        self.touched: list[Path] = []
        self.numbers = itertools.count()

    def sources(self) -> list[Path]:
        return sorted(path for path in self.root.rglob("*") if path.suffix in SOURCE_SUFFIXES and path.is_file())

    def edit(self) -> str:
        kinds = [self.move_lines, self.drop_lines, self.rename_word, self.define_macro, self.restore] * 3
        kinds += [self.truncate, self.delete, self.copy, self.rename_file, self.rename_folder, self.ignore]
        kind, file = self.chance.choice(kinds), self.chance.choice(self.sources())
        self.touched.append(file)
        kind(file)
        return f"{kind.__name__} {file.relative_to(self.root)}"

    def move_lines(self, file: Path) -> None:
        file.write_bytes(b"\n" * self.chance.randint(1, 5) + file.read_bytes())

    def drop_lines(self, file: Path) -> None:
        lines = file.read_bytes().splitlines(keepends=True)
        start = self.chance.randint(0, len(lines))
        draft = file.with_name(file.name + ".tmp")  # Saved as editors do, by a rename.
        draft.write_bytes(b"".join(lines[:start] + lines[start + self.chance.randint(1, 30) :]))
        draft.replace(file)

    def rename_word(self, file: Path) -> None:
        new = self._name_in(self.chance.choice(self.sources()))
        file.write_bytes(re.sub(rb"\b%s\b" % self._name_in(file), new, file.read_bytes()))

    def define_macro(self, file: Path) -> None:
        if file.suffix in C_SUFFIXES:
            body = self.chance.choice([b"", b"1", b"namespace inner {", b"__attribute__((unused))"])
            file.write_bytes(b"#define %s %s\n%s" % (self._name_in(file), body, file.read_bytes()))

    def restore(self, file: Path) -> None:
        earlier = self.chance.choice(self.touched)
        if earlier in self.originals:
            earlier.parent.mkdir(parents=True, exist_ok=True)
            earlier.write_bytes(self.originals[earlier])

    def truncate(self, file: Path) -> None:
        file.write_bytes(file.read_bytes()[: self.chance.randint(0, file.stat().st_size)])

    def delete(self, file: Path) -> None:
        file.unlink()

    def copy(self, file: Path) -> None:
        shutil.copy(file, self.chance.choice(self.sources()).with_name(f"copy{next(self.numbers)}{file.suffix}"))

    def rename_file(self, file: Path) -> None:
        file.replace(self.chance.choice(self.sources()).with_name(file.name))

    def rename_folder(self, file: Path) -> None:
        if file.parent != self.root:
            file.parent.rename(self.root / f"moved{next(self.numbers)}")

    def ignore(self, file: Path) -> None:
        rules = file.with_name(".gitignore")
        if rules.exists():
            rules.unlink()
        else:
            rules.write_text(self.chance.choice([file.name, f"*{file.suffix}", "*/"]) + "\n")

    def _name_in(self, file: Path) -> bytes:
        return self.chance.choice(NAME.findall(file.read_bytes()) or [b"nothing"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="leveldb")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=20, help="comparisons with a fresh build")
    parser.add_argument("--edits", type=int, default=10, help="edits in each round")
    args = parser.parse_args()
    chance = random.Random(args.seed)

    with measure.scratch_copy(corpus(args.corpus)) as root, measure.scratch_home():
        editor, client = Editor(root, chance), Client(str(root))
        client.ask("index")
        for number in range(1, args.rounds + 1):
            steps = []
            for _ in range(args.edits):
                steps.append(editor.edit())
                if (roll := chance.random()) < 0.03:
                    measure.bearings("stop", root)
                    steps.append("stop")
                elif roll < 0.7:  # Otherwise the daemon meets several edits at once.
                    client.ask("index")
            followed = measure.bearings("export", root).splitlines()
            with measure.scratch_home():
                fresh = measure.bearings("export", root).splitlines()
            if followed != fresh:
                print(f"round {number} of seed {args.seed} differs from a fresh build, after:", *steps, sep="\n  ")
                print(*itertools.islice(difflib.unified_diff(fresh, followed, "fresh", "followed", n=0), 30), sep="\n")
                return 1
    edits = args.rounds * args.edits
    print(f"{args.corpus}: after {edits} edits, all {args.rounds} exports (the last of {len(fresh):,} rows) were equal")
    return 0


if __name__ == "__main__":
    sys.exit(main())
