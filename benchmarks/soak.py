#!/usr/bin/env python3
"""Four MCP clients edit and ask at once while the daemon is killed at random, and every answer is verified.

Each client owns a folder inside a copy of a real tree, and knows what its functions say and call. Kills stop half way,
since a restart would hide a leak: memory is compared over the second half.

Usage: soak.py [CORPUS] [--operations N] [--seed N]
"""

import argparse
import contextlib
import os
import random
import re
import signal
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import measure
import psutil
from corpus import corpus
from mcp_stdio import Server

from bearings.client import lock

CLIENTS = 4
FUNCTIONS = 24  # For each client; few enough that a list of callers is never cut.
OPERATIONS_PER_KILL = 200
GROWTH_BAR = 1.1


@dataclass
class Function:
    file: str
    callee: str
    mark: int


class Agent:
    """One client, and its own record of what its folder holds."""

    def __init__(self, root: Path, number: int, seed: int) -> None:
        self.chance = random.Random(seed * CLIENTS + number)
        self.root = root
        self.folder = root / f"soak{number}"
        self.folder.mkdir()
        self.prefix = f"soak{number}fn"
        self.names = [f"{self.prefix}{n:02}" for n in range(FUNCTIONS)]
        self.functions: dict[str, Function] = {}
        self.operations = self.answers = 0
        self.wrong: list[str] = []
        (self.folder / "all.h").write_text("".join(f"int {name}();\n" for name in self.names))
        for name in self.names:
            self.rewrite(name)

    def run(self, operations: int) -> None:
        edits = [self.rewrite, self.change_mark, self.change_mark, self.delete, self.move_file, self.move_folder]
        questions = [self.check_source, self.check_callers, self.check_search]
        with Server([measure.BEARINGS, "mcp", str(self.root)], self.root) as self.server:
            name = self.names[0]
            while self.operations < operations:
                if self.chance.random() < 0.5:  # Otherwise it asks about what it has just changed.
                    name = self.chance.choice(self.names)
                self.chance.choice(self.chance.choice([edits, questions]))(name)
                self.operations += 1

    def rewrite(self, name: str) -> None:
        file = self.functions[name].file if name in self.functions else f"{self.chance.getrandbits(48):x}.cc"
        self.functions[name] = Function(file, self.chance.choice([other for other in self.names if other != name]), 0)
        self.change_mark(name)

    def change_mark(self, name: str) -> None:
        """The file keeps its size, as in the edits that are easiest to miss."""
        if function := self.functions.get(name):
            function.mark = self.chance.randrange(10**8, 10**9)
            body = f"  return {function.callee}() + {function.mark};"
            (self.folder / function.file).write_text(f'#include "all.h"\nint {name}() {{\n{body}\n}}\n')

    def delete(self, name: str) -> None:
        if function := self.functions.pop(name, None):
            (self.folder / function.file).unlink()

    def move_file(self, name: str) -> None:
        if function := self.functions.get(name):
            old, function.file = function.file, f"{self.chance.getrandbits(48):x}.cc"
            (self.folder / old).rename(self.folder / function.file)

    def move_folder(self, name: str) -> None:
        self.folder = self.folder.rename(self.root / f"soak_{self.chance.getrandbits(48):x}")

    def check_source(self, name: str) -> None:
        reply = self.server.call("read_node", node_id=name)
        self.verify(f"read {name}", reply, self.shows(name, reply))

    def check_search(self, name: str) -> None:
        reply = self.server.call("explore_codebase", query=name)
        self.verify(f"explore {name}", reply, self.shows(name, reply))

    def check_callers(self, name: str) -> None:
        reply = self.server.call("trace_symbol", symbol=name, relation="callers")
        callers = {caller for caller, function in self.functions.items() if function.callee == name}
        named = set(re.findall(rf"{self.prefix}\d\d", reply))
        self.verify(
            f"callers of {name}, {sorted(callers)}", reply, named == {name, *callers} and reply.startswith("Callers")
        )

    def shows(self, name: str, reply: str) -> bool:
        if function := self.functions.get(name):
            return f"{self.folder.name}/{function.file}" in reply and f"{function.callee}() + {function.mark};" in reply
        return f"int {name}();" in reply and f"int {name}() {{" not in reply

    def verify(self, question: str, reply: str, right: bool) -> None:
        self.answers += 1
        if not right:
            self.wrong.append(f"{question}:\n{reply}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="leveldb")
    parser.add_argument("--operations", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    half = args.operations // 2
    kill_at = sorted(chance.sample(range(half), max(1, half // OPERATIONS_PER_KILL)))
    kills, memory = 0, []

    with measure.scratch_copy(corpus(args.corpus)) as root, measure.scratch_home(), ThreadPoolExecutor(CLIENTS) as pool:
        agents = [Agent(root, number, args.seed) for number in range(CLIENTS)]
        running = [pool.submit(agent.run, args.operations // CLIENTS) for agent in agents]
        while not all(future.done() for future in running):
            time.sleep(0.02)
            done = sum(agent.operations for agent in agents)
            with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
                if not (daemon := lock.holder(str(root))):
                    continue
                if kills < len(kill_at) and done > kill_at[kills]:
                    os.kill(daemon, signal.SIGKILL)
                    kills += 1
                    time.sleep(chance.uniform(0, 0.5))  # The next kill may then strike a daemon that is starting.
                elif done > 1.2 * half:
                    memory.append((daemon, psutil.Process(daemon).memory_info().rss))
        for future in running:
            future.result()
        followed = measure.bearings("export", root)
        with measure.scratch_home():
            same = followed == measure.bearings("export", root)

    wrong = [mistake for agent in agents for mistake in agent.wrong]
    for mistake in wrong[:5]:
        print(f"wrong answer to {mistake}\n")
    fifth = max(1, len(memory) // 5)
    early, late = (statistics.median(size for _, size in part) / 1e6 for part in (memory[:fifth], memory[-fifth:]))
    daemons = len({daemon for daemon, _ in memory})
    print(f"{args.corpus}: {args.operations:,} operations from {CLIENTS} clients, {kills} kills")
    return measure.report(
        [
            ("Wrong answers", f"{len(wrong)} of {sum(agent.answers for agent in agents):,}", "0", not wrong),
            ("Final export against a fresh build's", "equal" if same else "different", "equal", same),
            ("Daemons in the second half", str(daemons), "1", daemons == 1),
            (
                "Memory in the second half",
                f"{early:.0f} to {late:.0f} MB",
                f"≤ {GROWTH_BAR} ×",
                late <= GROWTH_BAR * early,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
