"""What frameworks, bundlers and intricate types make of ordinary calls."""

from support.graph import check


def test_mapped_and_merged_types(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        class Job { run() {} }
        class Log { flush() {} }
        type Getters<S> = { [K in keyof S]: () => S[K] };
        declare function getters<S>(values: S): Getters<S>;
        getters({ job: new Job(), log: new Log() }).log().flush(); // @calls getters, Job, Log, Log.flush
        type Bound<S> = { [K in keyof S]: () => Job };
        declare function model<S>(options: { steps: S }): Bound<S>;
        const plant = model({ steps: { grow(size: number) { return new Log(); } } });
        plant.grow().run(); // @calls steps.grow, Job.run

        interface Wide { open(): Job }
        type Narrow = Omit<Wide, "open"> & { open(): Log };
        declare const narrow: Narrow;
        narrow.open().flush(); // @calls Narrow.open, Log.flush

        const jobs = Symbol();
        const logs = Symbol();
        interface Parts { [jobs]: Job; [logs]: Log }
        type All<U> = (U extends any ? (each: U) => void : never) extends (all: infer I) => void ? I : never;
        declare function join<K extends any[]>(...keys: K): All<Parts[K[number]]>;
        const joined = join(jobs, logs);
        joined.run(); // @calls Job.run
        joined.flush(); // @calls Log.flush
        """,
    )


def test_wrapped_callbacks_and_stores(tmp_path):
    rows = check(
        tmp_path,
        """
        --- package.json
        {"dependencies": {"react": "18", "zustand": "5", "pinia": "2", "axios": "1"}}
        --- stores.ts
        import { create } from "zustand";
        import { persist } from "zustand/middleware";
        import { defineStore } from "pinia";
        import { create as client } from "axios";
        interface Cart { empty(): void }
        export const useDoor = create((set) => ({ lock: () => set({}) }));
        export const useCart = create<Cart>()(persist((set) => ({ empty() {} }))); // @overrides Cart.empty
        export const useUser = defineStore("user", { actions: { leave() {} } });
        export const other = client(() => ({ lock() {} }));
        --- panel.tsx
        import React, { useCallback } from "react";
        import { useDoor, useCart, useUser, other } from "./stores";
        function beep() {}
        export function Panel() {
          const onTurn = useCallback(() => beep(), []);
          const onStop = React.useCallback(function () {}, []);
          const later = debounce(() => {}, 5);
          const results = [1].map(() => {});
          onTurn(); later(); // @calls Panel.onTurn, Panel.later
          const lock = useDoor((state) => state.lock);
          lock(); // @calls useDoor.lock
          useCart.getState().empty(); // @calls Cart.empty @may_call none
          useUser().leave(); // @calls useUser, useUser.actions.leave
          other.getState().lock(); // @calls none
          return <a onClick={onStop} />; // @references Panel.onStop
        }
        """,
    )
    callers = [row["source"]["name"] for row in rows if row["kind"] == "calls" and row["target"]["name"] == "beep"]
    assert callers == ["Panel.onTurn"]


def test_nuxt_imports_by_folder(tmp_path):
    check(
        tmp_path,
        """
        --- site/package.json
        {"dependencies": {"nuxt": "4"}}
        --- site/server/utils/session.ts
        export function member() {}
        --- site/app/composables/use-theme.ts
        export default function () {}
        --- site/app/composables/deep/hidden.ts
        export function hidden() {}
        --- site/shared/utils/money.ts
        export const round = () => 1;
        --- site/app/components/base/Button.vue
        <template><b /></template>
        --- site/server/api/me.ts
        member(); round(); useTheme(); // @calls member, round
        --- site/app/pages/index.vue
        <script setup>
        import { hidden as shown } from "~/composables/deep/hidden";
        member(); round(); useTheme(); // @calls round, default
        hidden(); // @calls none
        shown(); // @calls hidden
        </script>
        <template><base-button /> <!-- @calls Button
        --></template>
        --- plain/package.json
        {}
        --- plain/utils/a.ts
        export function helper() {}
        --- plain/b.ts
        export const x = helper(); // @calls none
        """,
    )


def test_aliases_of_bundlers(tmp_path):
    check(
        tmp_path,
        """
        --- one/vite.config.ts
        export default { resolve: { alias: {
          "@": fileURLToPath(new URL("./src", import.meta.url)),
          "@ui": path.resolve(__dirname, "src", "ui"),
          "@env": isTest ? "./src/ui" : "./src",
        } } };
        --- one/src/a.ts
        import "@/ui/knob"; // @imports one/src/ui/knob.ts
        import "@ui/knob"; // @imports one/src/ui/knob.ts
        import "@env/knob"; // @imports none
        --- one/src/ui/knob.ts
        --- two/webpack.config.js
        module.exports = { resolve: { alias: [{ find: "tools", replacement: "./lib" }] } };
        --- two/lib/index.js
        --- two/a.js
        import "tools"; // @imports two/lib/index.js
        --- three/package.json
        {"devDependencies": {"@sveltejs/kit": "2"}}
        --- three/src/lib/db.ts
        --- three/src/routes/page.ts
        import "$lib/db"; // @imports three/src/lib/db.ts
        """,
    )


def test_an_import_that_the_build_chooses_is_only_possible(tmp_path):
    check(
        tmp_path,
        """
        --- package.json
        {"imports": {"#disk": {"browser": "./web.ts", "node": "./node.ts"}}}
        --- web.ts
        export function save() {} // #web
        --- node.ts
        export function save() {} // #node
        --- a.ts
        import { save } from "#disk"; // @imports web.ts, node.ts
        save(); // @calls none @may_call save#web, save#node
        """,
    )


def test_accessors_and_using_in_loops(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        class File { close() {} }
        class Shelf {
          accessor first = new File();
          private static accessor spare: File;
          @watched accessor #last: File;
          async clear(files: File[]) {
            this.first.close(); // @calls File.close @reads Shelf.first
            Shelf.spare.close(); // @calls File.close
            this.#last.close(); // @calls File.close
            for (using file of files) file.close(); // @calls File.close
            for (await using file of files) file.close(); // @calls File.close
            for (using file = new File(); ; ) file.close(); // @calls File, File.close
          }
        }
        --- b.js
        class Lamp { off() {} }
        class Room { accessor lamp = new Lamp(); }
        new Room().lamp.off(); // @calls Room, Lamp.off
        for (using lamp of [new Lamp()]) lamp.off(); // @calls Lamp, Lamp.off
        """,
    )
