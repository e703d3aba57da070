"""Symbols, and files that are broken, huge, minified or edited."""

import random
import re
from pathlib import Path

import pytest
from support import parse_project, write_project
from support.graph import check, export, rows_of, symbols

from bearings.facts.file_facts import Facts
from bearings.index.live import Index
from bearings.languages.language import SourceFile
from bearings.languages.typescript import TypeScript


def status_of(root):
    index = Index(str(root.resolve()), watch=False, save=False, isolate=False)
    try:
        index.current()
        return index.status()
    finally:
        index.close()


def test_symbols(tmp_path):
    rows = symbols(
        tmp_path,
        """
        --- a.ts
        /**
         * Holds things.
         */
        export class Cart<T> extends Base {
          size = 0; // Not of the next one.
          static of() {}
          // Adds one,
          // or more.
          async add(item: T,
                    count = 1): Promise<void> {
            const check = () => {};
          }
          get total() { return 1; }
        }
        export const LIMIT = 3, twice = (x: number) => x * 2;
        export enum Colour { Red }
        type Id = string;
        namespace tools { export interface Sized { size(): number } }
        """,
    )
    assert {row["name"]: (row["type"], row["line"], row["end_line"]) for row in rows} == {
        "Cart": ("class", 4, 14),
        "Cart.size": ("field", 5, 5),
        "Cart.of": ("method", 6, 6),
        "Cart.add": ("method", 9, 12),
        "Cart.add.check": ("function", 11, 11),
        "Cart.total": ("property", 13, 13),
        "LIMIT": ("variable", 15, 15),
        "twice": ("function", 15, 15),
        "Colour": ("enum", 16, 16),
        "Colour.Red": ("enumerator", 16, 16),
        "Id": ("alias", 17, 17),
        "tools": ("namespace", 18, 18),
        "tools.Sized": ("interface", 18, 18),
        "tools.Sized.size": ("method", 18, 18),
    }
    assert {row["name"]: row["doc"] for row in rows if row["doc"]} == {
        "Cart": "Holds things.",
        "Cart.add": "Adds one,\nor more.",
    }
    signatures = {row["name"]: row["signature"] for row in rows}
    assert signatures["Cart"] == "export class Cart<T> extends Base"
    assert signatures["Cart.add"] == "async add(item: T, count = 1): Promise<void>"


def test_ids_survive_edits_and_tell_namesakes_apart():
    def ids(text):
        facts = Facts(1, "a.ts", 1)
        TypeScript().extract(SourceFile("a.ts", text.encode(), "typescript", {}), facts)
        return [definition.id for definition in facts.definitions if definition.name == "run"]

    text = "use({ run() {} }); use({ run() {} }); class A { run() {} static run() {} get run() {} set run(x) {} }"
    assert len(set(ids(text))) == 6
    assert ids("use({ other() {} });\n" + text) == ids(text)


@pytest.mark.parametrize("extension", ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "TS"])
def test_every_extension(tmp_path, extension):
    check(tmp_path, f"--- a.{extension}\nfunction größe() {{}}\ngröße(); // @calls größe\n")


def test_test_blocks_are_symbols(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.ts
        import { describe, it } from "vitest";
        class Cart { add() {} }
        describe("Cart", () => {
          let cart;
          beforeEach(() => { cart = new Cart(); });
          it("adds", () => cart.add()); // @calls Cart.add
          it("adds", () => {});
          it.skip.each([1])(`takes %d`, async function () {});
        });
        /x/.test("text", () => {});
        it("has no body");
        """,
    )
    tests = sorted((row["line"], row["name"]) for row in rows if row.get("type") == "test")
    assert tests == [(3, "Cart"), (6, "Cart.adds"), (7, "Cart.adds"), (8, "Cart.takes %d")]
    assert [row["source"]["name"] for row in rows if row["kind"] == "calls" and row["line"] == 6] == ["Cart.adds"]


@pytest.mark.parametrize(
    "damage", ["this.first(", "if (ready) {", "const x = {a: [", "this.", "const s = `open", "call(a, (b) => {", "}}"]
)
def test_a_half_typed_line_keeps_the_symbols_around_it(tmp_path, damage):
    rows = check(
        tmp_path,
        f"""
        --- a.ts
        export function before() {{}}
        export class Editor {{
          first() {{}}
          typing() {{
            before(); // @calls before
            {damage}
          }}
          last() {{
            this.first(); // @calls Editor.first
          }}
        }}
        export function after() {{
          new Editor().last(); // @calls Editor, Editor.last
        }}
        """,
    )
    names = {row["name"] for row in rows if row["kind"] == "symbol"}
    assert names >= {"before", "Editor.first", "Editor.typing", "Editor.last", "after"}
    assert [problem.path for problem in status_of(tmp_path).partly_parsed] == ["a.ts"]


def test_newer_syntax_is_not_reported_as_broken(tmp_path):
    write_project(
        tmp_path,
        """
        --- a.ts
        export type * from "./b";
        export { x } from "./b.json" with { type: "json" };
        export interface Box<in out T, out U = T> { has(key: string): boolean }
        for (const key in Table) {}
        declare const boxes: import("./b").Box<string>[];
        interface Callable {
          name: string
          // No semicolons.
          <T>(value: T): T
        }
        --- c.jsx
        export Fade from "./fade";
        export const open = <Panel in={true} default />;
        """,
    )
    assert status_of(tmp_path).partly_parsed == []


def test_minified_bundles_are_skipped_and_counted(tmp_path):
    (tmp_path / "bundle.js").write_text("/*! Licence */\n" + "function a(b){return b+1};var c=a(2);" * 100)
    (tmp_path / "small.min.js").write_text("function a(){}")
    (tmp_path / "icon.js").write_text(f"export function icon() {{\n  return '{'a;' * 3000}';\n}}\n")
    skipped = status_of(tmp_path).skipped
    assert sorted(problem.path for problem in skipped if "minified" in problem.reason) == ["bundle.js", "small.min.js"]
    assert [row["name"] for row in export(tmp_path) if row.get("type") == "function"] == ["icon"]


@pytest.mark.parametrize(
    "text", ['{\n"compilerOptions": {\n"paths" {}}}', "[]", "[" * 100_000, '{"a": 1' + "0" * 9000 + "}"]
)
def test_a_manifest_that_does_not_parse_is_reported(tmp_path, text):
    (tmp_path / "tsconfig.json").write_text(text)
    assert [problem.path for problem in status_of(tmp_path).partly_parsed] == ["tsconfig.json"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"extends": 1, "references": [1], "compilerOptions": {"paths": {"*": 1, "\\ud800": [null]}, "baseUrl": {}}}',
        '{"name": [], "main": 1, "exports": [[{"a": null}]], "imports": 2, "dependencies": {"x": 1}}',
    ],
)
def test_odd_manifests_do_no_harm(tmp_path, text):
    for name in ("tsconfig.json", "package.json"):
        (tmp_path / name).write_text(text)
    check(tmp_path, '--- a.ts\nimport "x"; import "#y"; import "."; import "./b"; // @imports b.ts\n--- b.ts\n')
    assert status_of(tmp_path).partly_parsed == []


def test_long_chains_and_doubling_types_lose_nothing(tmp_path):
    count = 1600
    doubling = "".join(f"const t{at + 1} = {{ a: t{at}, b: twice(t{at}) }};" for at in range(60))
    check(
        tmp_path,
        f"""
        --- a.ts
        class Builder {{ add(): this {{ return this; }} end() {{}} }}
        declare function twice<T>(value: T): [T, T];
        type Many = {" | ".join(f'"v{at}"' for at in range(count))};
        class C0<T> {{ end() {{}} }} {"".join(f"class C{at + 1}<T> extends C{at}<[T, T]> {{}}" for at in range(40))}
        new C40().end(); // @calls C40, C0.end
        export function use(builder: Builder, x: Many, t0: Builder) {{
          builder{".add()" * count}
            .end(); // @calls Builder.end
          x{" + x" * count}{" || x" * count} ||
            builder.end(); // @calls Builder.end
          {"if (x === 1) {} else " * count}
            builder.end(); // @calls Builder.end
          {"x ? 1 : " * count}
            builder.end(); // @calls Builder.end
          if ({"x instanceof Builder || " * count} x) {{}}
          {doubling} t60.a.b.end();
          t2.a.b[0].end(); // @calls Builder.end
        }}
        """,
    )


def test_mangled_sources_are_ordinary_input(tmp_path):
    chance = random.Random(7)
    examples = "".join(file.read_text() for file in sorted(Path(__file__).parent.glob("test_*.py")))
    sources = [text for project in examples.split('"' * 3) for text in parse_project(project).values()]
    for number, text in enumerate(chance.choices([text for text in sources if len(text) > 300], k=120)):
        words = re.findall(r"\w+|\s+|.", text)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(words))
            words[at : at + chance.randint(0, 3)] = chance.choices(words, k=chance.randint(0, 2))
        (tmp_path / f"{number}.{chance.choice(['ts', 'tsx', 'js', 'vue', 'svelte'])}").write_text("".join(words))
    status = status_of(tmp_path)
    assert (status.files, status.skipped) == (120, [])
    assert status.edges > 700


VERSIONS = [
    parse_project(
        """
        --- tsconfig.json
        {"extends": "./tsconfig.base.json"}
        --- tsconfig.base.json
        {"compilerOptions": {"paths": {"@/*": ["one/*"]}}}
        --- one/package.json
        {"name": "one", "main": "dist/job.js"}
        --- one/job.ts
        export class Job { run() { return this; } }
        --- two/job.js
        const { Job: Base } = require("one");
        exports.Job = class extends Base { stop() {} };
        --- index.ts
        export * from "@/job";
        --- globals.d.ts
        declare function make(): import("./index").Job;
        --- use.ts
        import { Job } from ".";
        new Job().run().stop();
        make().run();
        """
    ),
    parse_project(
        """
        --- tsconfig.json
        {"compilerOptions": {"paths": {"@/*": ["two/*"]}}}
        --- tsconfig.base.json
        {"compilerOptions": {
        --- one/package.json
        {"name": "renamed"}
        --- one/job.ts
        import { Job as Other } from "../two/job";
        export class Job extends Other { run() { return make(); } stop() {} }
        --- two/job.js
        export class Job { run() {} stop( }
        --- index.ts
        export { Job } from "one";
        declare module "./one/job" { interface Job { stop(): void } }
        --- globals.d.ts
        declare const make: () => any;
        --- use.ts
        import * as all from "./index";
        [new all.Job()].map((job) => job.run()).forEach((job) => job.stop());
        """
    ),
]


def test_any_sequence_of_edits_gives_the_graph_of_a_fresh_build(tmp_path):
    chance = random.Random(4)

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    for name, text in VERSIONS[0].items():
        write(name, text)
    index = Index(str(tmp_path.resolve()), watch=False, save=False, isolate=False)
    graphs = set()
    try:
        for step in range(50):
            rows = rows_of(index.current())
            assert rows == export(tmp_path), f"after step {step}"
            graphs.add(str([row for row in rows if row["kind"] == "calls"]))
            name = chance.choice(sorted(VERSIONS[0]))
            if chance.random() < 0.15:
                (tmp_path / name).unlink(missing_ok=True)
            else:
                write(name, chance.choices(VERSIONS, (2, 1))[0][name])
    finally:
        index.close()
    assert len(graphs) > 8
