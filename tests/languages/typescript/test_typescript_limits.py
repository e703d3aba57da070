"""Damaged and deeply nested code, and the shapes whose cost could grow faster than their size."""

import random
import re

import pytest
from support.graph import check, export

from bearings.index import jobs
from bearings.index.live import Index

SOUND = """\
class Job {
  size = 1;
  run() { return this.size; }
}
function before(job = new Job()) {
  return job.run();
}
function damaged(jobs = [new Job()]) {
  const { size } = jobs[0], all = jobs.map((job) => ({ job, done: job.run() }));
  if (size > 1) { before(); } else { for (const each of all) each.job.size++; }
  return all.length ? after(new Job()) : [size];
}
function after(job = new Job()) {
  job.size = before(job);
}
"""
DAMAGED_LINES = range(8, 13)


@pytest.mark.parametrize("extension", ["ts", "js", "vue"])
def test_untouched_code_keeps_its_symbols_and_edges(tmp_path, extension):
    chance = random.Random(3)
    for number in range(40):
        lines = SOUND.split("\n")
        row = chance.randrange(DAMAGED_LINES.start, DAMAGED_LINES.stop - 2)
        words = re.findall(r"\w+|\s+|.", lines[row].strip())
        at = chance.randrange(len(words))
        if number:
            words[at : at + chance.randint(1, 3)] = chance.choices(words, k=chance.randint(0, 2))
        lines[row] = "  " + "".join(words)
        text = "\n".join(lines) + "export {};\n"
        (tmp_path / f"m{number}.{extension}").write_text(f"<script>{text}</script>" if extension == "vue" else text)
    kept = {}
    for row in export(tmp_path):
        if row["line"] not in DAMAGED_LINES and not re.match(r"[mM]\d", row.get("name", "")):
            fact = row["kind"], row["line"], row.get("name") or row["target"]["name"]
            kept.setdefault(row["path"], set()).add(fact)
    sound = kept[f"m0.{extension}"]
    assert len(kept) == 40 and len(sound) > 10
    assert {path: sound - facts for path, facts in kept.items() if sound - facts} == {}


NESTINGS = [
    ("x = ", "(", "1", ")"),
    ("x = ", "f(() => {", "", "})"),
    ("x = ", "{a: ", "{b() {}}", "}"),
    ("x = ", "!", "y", ""),
    ("x = y", "", "", ".z"),
    ("if (", "(y && ", "y", ")", ") {}"),
    ("let ", "[", "x", "]", " = y"),
    ("let x: ", "A<", "B", ">"),
    ("let x: A", "", "", ".B"),
    ("x = ", "<a>", "", "</a>"),
    ("", "namespace A {", "", "}"),
    ("", "class A { m() {", "", "}}"),
]


def test_what_is_nested_too_deeply_costs_only_itself(tmp_path):
    for number, (start, opening, middle, closing, *end) in enumerate(NESTINGS):
        nested = start + opening * 400 + middle + closing * 400 + "".join(end)
        (tmp_path / f"{number}.tsx").write_text(f"export function first() {{}}\n{nested};\nfirst();\n")
    index = Index(str(tmp_path.resolve()), watch=False, save=False, isolate=False)
    try:
        index.current()
        assert len(index.status().partly_parsed) == len(NESTINGS)
    finally:
        index.close()
    assert sum(row["kind"] == "calls" and row["line"] == 3 for row in export(tmp_path)) == len(NESTINGS)


def test_types_that_never_end(tmp_path):
    bounds = ", ".join(f"T{at + 1} extends [T{at}, T{at}]" for at in range(60))
    check(
        tmp_path,
        f"""
        --- a.ts
        function end() {{}}
        interface A extends Promise<B> {{}}
        interface B extends Promise<A> {{}}
        type Loop<T> = T extends any ? Loop<[T]> : never;
        async function use<T0, {bounds}>(a: A, loop: Loop<1>, last: T60) {{
          (await a).end(); loop.end(); last.end(); end(); // @calls end
        }}
        """,
    )


def barrel(count):
    files = [f"--- lib/m{at}.ts\nexport function f{at}() {{}}\n" for at in range(count)]
    files += [f"--- u{at}.ts\nimport {{ f{at} }} from './lib';\nf{at}(); // @calls f{at}\n" for at in range(count)]
    return "".join(files) + "--- lib/index.ts\n" + "".join(f"export * from './m{at}';\n" for at in range(count))


def overloads(count):
    signatures = "".join(f"class T{at} {{ go() {{}} }}\nfunction put(t: T{at}): T{at};\n" for at in range(count))
    calls = "".join(f"(t: T{at}) => put(t).go();\n" for at in range(0, count, 20))
    last = f"(t: T{count - 1}) => put(t).go(); // @calls put\n"
    return f"--- a.ts\n{signatures}{calls}{last}(t: T7) => put(t).go(); // @calls put, T7.go\n"


def inheritance(count):
    classes = "".join(f"class C{at + 1} extends C{at} {{ m{at + 1}() {{ this.m{at}(); }} }}\n" for at in range(count))
    return f"--- a.ts\nclass C0 {{ m0() {{}} }}\n{classes}new C50().m0(); // @calls C50, C0.m0\n"


@pytest.mark.parametrize(("shape", "count"), [(barrel, 20), (overloads, 110), (inheritance, 150)])
def test_work_grows_in_step_with_the_code(tmp_path, monkeypatch, shape, count):
    """Work is counted as the keys that linking a file looks up, with repeats."""
    keys = []
    pack_links = jobs.pack_links
    monkeypatch.setattr(jobs, "pack_links", lambda linked: keys.append(len(linked.used)) or pack_links(linked))
    work = []
    for size in (count, count * 2):
        keys.clear()
        check(tmp_path / str(size), shape(size))
        work.append(sum(keys))
    assert 0 < work[1] < work[0] * 2.7


def test_a_large_barrel_keeps_the_rules_of_a_small_one(tmp_path):
    check(
        tmp_path,
        barrel(20)
        + """\
export * from "./deep";
export * from "../outer.js";
--- lib/deep/index.ts
export * from "./inner";
export function hides() {} // #near
--- lib/deep/inner.ts
export function hides() {}
export function inner() {}
--- lib/deep/unlisted.ts
export function unlisted() {}
--- outer.ts
export * from "./far";
--- far.ts
export function far() {}
--- use.ts
import { hides, inner, unlisted, far } from "./lib";
hides(); inner(); unlisted(); far(); // @calls hides#near, inner, far
""",
    )
