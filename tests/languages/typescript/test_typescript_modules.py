"""Imports, exports, namespaces, and the manifests that say where modules are."""

import pytest
from support import write_project
from support.codebase import Project
from support.graph import check, export

from bearings.workspace import store


def test_es_modules_and_barrels(tmp_path):
    check(
        tmp_path,
        """
        --- lib/a.ts
        export function one() {}
        function hidden() {}
        function inner() {}
        export { inner as renamed };
        export default class Main { run() {} }
        export interface Both { method(): void }
        export const Both = { create() {} };
        --- lib/b.mts
        export default function () {}
        export const two = () => {};
        --- lib/index.ts
        export * from "./a.js"; // @imports lib/a.ts
        export * from "./loop";
        export * as b from "./b.mjs";
        export type * from "./types";
        export { default as Main, one as uno } from "./a";
        --- lib/loop.ts
        export * from ".";
        export { circle } from "./index";
        --- lib/types.d.ts
        export interface Shape { area(): number }
        --- use.ts
        import { one, uno, renamed, hidden, circle, b, Main, Both, type Shape } from "./lib"; // @imports lib/index.ts
        import * as all from "./lib/index.js";
        import anonymous from "./lib/b.mjs";
        import notPassedOn from "./lib";
        import { one as outside } from "some-package"; // @imports none
        import { two } from "./missing";
        one(); uno(); // @calls one
        renamed(); // @calls inner
        hidden(); circle(); notPassedOn(); // @calls none
        b.two(); // @calls two
        all.b.default(); // @calls default
        anonymous(); // @calls default
        new Main().run(); // @calls Main, Main.run
        outside(); // @calls none @may_call none
        two(); // @calls none @may_call two
        async function use(shape: Shape, both: Both, main: all.Main, lazy: import("./lib").Shape) {
          shape.area(); // @calls Shape.area
          lazy.area(); // @calls Shape.area
          both.method(); Both.create(); // @calls Both.method, Both.create
          main.run(); // @calls Main.run
          const { one } = await import("./lib/a"); // @imports lib/a.ts
          one(); // @calls one
        }
        """,
    )


def test_namespaces_globals_and_declaration_merging(tmp_path):
    check(
        tmp_path,
        """
        --- one.ts
        namespace app.text { export function trim() {} export interface Options { first(): void } }
        --- two.ts
        namespace app.text { export interface Options { second(): void } }
        namespace app {
          import short = text.trim;
          export function start(options: text.Options) {
            text.trim(); // @calls app.text.trim
            short(); // @calls app.text.trim
            options.first(); options.second(); // @calls Options.first, Options.second
          }
        }
        --- globals.d.ts
        declare function track(): void;
        declare module "legacy" { export function old(): void; }
        interface Array<T> { last(): T }
        --- server.ts
        export class Server { listen() {} }
        export namespace Server { export function create() { return new Server(); } }
        export interface Server { close(): void }
        function onlyHere() {}
        --- plugin.ts
        export {};
        declare module "./server" { interface Server { extra(): void } }
        declare global { function report(): void }
        --- whole.cts
        function main() {}
        namespace main { export function part() {} }
        export = main;
        --- use.ts
        import { Server } from "./server";
        import { old } from "legacy";
        import main = require("./whole.cjs");
        const server = Server.create(); // @calls Server.create
        server.listen(); server.close(); server.extra(); // @calls Server.listen, Server.close, Server.extra
        track(); report(); old(); app.start(null); // @calls track, report, old, app.start
        onlyHere(); // @calls none
        main(); main.part(); // @calls main, main.part
        function last(servers: Array<Server>) { servers[0].listen(); } // @calls Server.listen
        """,
    )


def test_tsconfig_paths_through_extends_and_references(tmp_path):
    check(
        tmp_path,
        """
        --- config/tsconfig.base.json
        {
          // A comment, with "quotes" and a comma,
          "compilerOptions": {
            /* Relative to this file. */
            "paths": {"@lib/*": ["../missing/*", "../lib/*"], "@lib/special/*": ["../other/*",],
                      "exact": ["../lib/a.ts"]},
          },
        }
        --- app/tsconfig.json
        {"extends": ["../config/tsconfig.base", "./tsconfig.json"]}
        --- lib/a.ts
        export function run() {} // #lib
        --- other/a.ts
        export function run() {} // #other
        --- app/src/use.ts
        import * as a from "@lib/a"; // @imports lib/a.ts
        import * as b from "@lib/special/a.js"; // @imports other/a.ts
        import { run } from "exact";
        run(); // @calls run#lib
        --- site/tsconfig.json
        {"files": [], "references": [{"path": "./tsconfig.app.json"}]}
        --- site/tsconfig.app.json
        {"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["./*"]}, "rootDirs": ["src", "generated"]}}
        --- site/generated/made.ts
        --- site/src/parts/index.tsx
        --- site/src/use.ts
        import "@/parts"; // @imports site/src/parts/index.tsx
        import "parts"; // @imports site/src/parts/index.tsx
        import "./made"; // @imports site/generated/made.ts
        import "@lib/a"; // @imports none
        --- plain/jsconfig.json
        {"compilerOptions": {"baseUrl": "."}}
        --- plain/tools.js
        --- plain/deep/use.js
        import "tools"; // @imports plain/tools.js
        """,
    )


def test_workspace_packages(tmp_path):
    check(
        tmp_path,
        """
        --- .gitignore
        dist
        --- packages/core/package.json
        {"name": "@shop/core", "imports": {"#inner/*": "./dist/inner/*.js"}, "exports": {
          ".": {"import": {"types": "./dist/esm/index.d.ts", "default": "./dist/esm/index.js"}},
          "./tools/*": "./dist/modern/helpers/*.js"}}
        --- packages/core/dist/esm/index.js
        export function start() {}
        --- packages/core/src/index.ts
        import "#inner/part"; // @imports packages/core/src/inner/part.ts
        export function start() {} // #source
        --- packages/core/src/inner/part.ts
        --- packages/core/src/helpers/text.ts
        --- packages/odd/package.json
        {"name": "odd", "main": "compiled/entry.js", "types": "compiled/entry.d.ts"}
        --- packages/odd/tsconfig.json
        {"extends": "@shop/config/tsconfig.json", "compilerOptions": {"outDir": "compiled", "rootDir": "code"}}
        --- packages/odd/code/entry.ts
        import "shared"; // @imports packages/config/shared.ts
        --- packages/config/package.json
        {"name": "@shop/config"}
        --- packages/config/tsconfig.json
        {"compilerOptions": {"baseUrl": "."}}
        --- packages/config/shared.ts
        --- packages/util/package.json
        {"name": "util", "main": "main.js"}
        --- packages/util/main.js
        --- test/fixtures/react/package.json
        {"name": "react"}
        --- test/fixtures/react/index.js
        --- app/package.json
        {"name": "app", "dependencies": {"alias": "file:../packages/util"}}
        --- app/use.ts
        import { start } from "@shop/core";
        start(); // @calls start#source
        import "@shop/core/tools/text"; // @imports packages/core/src/helpers/text.ts
        import "odd"; // @imports packages/odd/code/entry.ts
        import "alias"; // @imports packages/util/main.js
        import "../packages/util"; // @imports packages/util/main.js
        import "util"; // @imports none
        import "react"; // @imports none
        import "@shop/core/absent"; // @imports none
        """,
    )


@pytest.mark.parametrize("specifier", ["@shop/core", "../core/src", "aliased"])
def test_a_package_in_another_root(tmp_path, specifier):
    write_project(
        tmp_path,
        f"""
        --- core/package.json
        {{"name": "@shop/core", "main": "dist/index.js"}}
        --- core/src/index.ts
        export function start() {{}}
        --- app/tsconfig.json
        {{"compilerOptions": {{"paths": {{"aliased": ["../core/src"]}}}}}}
        --- app/use.ts
        import {{ start }} from "{specifier}";
        start();
        """,
    )
    app, core = (tmp_path / "app").resolve(), (tmp_path / "core").resolve()

    def targets():
        return [row["target"]["path"] for row in export(app) if row["kind"] == "calls"]

    assert targets() == []
    store.add_dir(str(app), str(core), confirmed=True)
    assert targets() == [str(core / "src/index.ts")]


def test_an_unknown_alias_is_not_taken_for_an_outside_package(tmp_path):
    check(
        tmp_path,
        """
        --- package.json
        {"devDependencies": {"listed": "1"}}
        --- app/package.json
        {}
        --- app/src/tools.js
        export function run() {}
        --- app/src/use.js
        import * as listed from "listed/part";
        import * as builtin from "node:test";
        import * as aliased from "source/tools";
        listed.run(); builtin.run(); // @calls none @may_call none
        aliased.run(); // @calls none @may_call run
        """,
    )


def test_names_do_not_link_across_languages(tmp_path):
    check(
        tmp_path,
        """
        --- tools.py
        def run(): ...
        --- use.js
        import { run } from "./tools";
        run(); // @calls none @may_call none
        """,
    )


def test_shared_configurations_with_the_customary_names(tmp_path):
    check(
        tmp_path,
        """
        --- config/package.json
        {"name": "@repo/typescript-config"}
        --- config/base.json
        {"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"], "shared/*": ["../shared/*"]}}}
        --- config/react-library.json
        {"extends": "./base"}
        --- shared/a.ts
        export function run() {} // #shared
        --- config/src/a.ts
        export function run() {} // #config
        --- web/tsconfig.json
        {"extends": "@repo/typescript-config/react-library.json"}
        --- web/src/a.ts
        export function run() {} // #web
        --- web/src/use.ts
        import * as own from "@/a";
        import * as shared from "shared/a";
        own.run(); // @calls run#web
        shared.run(); // @calls run#shared
        """,
    )


@pytest.mark.parametrize(
    ("config", "guess"),
    [('{"extends": "./our-own.json"}', "run"), ('{"compilerOptions": {', "run"), ("{}", "none")],
)
def test_imports_under_an_unread_configuration_may_be_the_projects(tmp_path, config, guess):
    check(
        tmp_path,
        f"""
        --- tsconfig.json
        {config}
        --- src/a.ts
        export function run() {{}}
        --- src/use.ts
        import * as aliased from "app/a";
        import * as folder from "domain/a";
        import * as standard from "fs";
        aliased.run(); // @calls none @may_call {guess}
        folder.run(); // @calls none @may_call {guess}
        standard.run(); // @calls none @may_call none
        """,
    )


def test_data_that_is_named_like_a_configuration_is_no_problem(tmp_path):
    project = Project(tmp_path, '--- base.json\n[1, 2]\n--- app.json\n{"a": \n--- node.json\n{"extends": \n')
    try:
        assert [problem.path for problem in project.index.current().partly_parsed] == ["node.json"]
        assert project.files() == []
    finally:
        project.index.close()
