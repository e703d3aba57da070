"""Calls whose target depends on a type."""

from support.graph import check


def test_receivers_are_typed_by_fields_parameters_and_results(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.ts
        export class Mailer { send(): void {} static create() { return new Mailer(); } }
        export class Service {
          private backup = Mailer.create();
          #secret?: Mailer | null;
          late;
          constructor(private readonly mailer: Mailer, plain: Mailer, private done: () => void) { this.late = plain; }
          get current() { return this.mailer; }
          send(unknown, list: string[]) {
            this.mailer.send(); // @calls Mailer.send
            this.backup.send(); // @calls Mailer.send
            this.#secret?.send(); // @calls Mailer.send
            this.current.send(); // @calls Mailer.send
            this.late.send(); // @calls Mailer.send
            this.send(1, []); // @calls Service.send
            this.plain.send(); // @calls none
            this.done(); // @calls none
            unknown.send(); // @calls none @may_call Mailer.send, Service.send
            (this.mailer as any).send(); // @calls none
            (unknown as Mailer).send(); // @calls Mailer.send
            list.length - this.#secret!.send(); // @calls Mailer.send
          }
          push(list: string[], socket: WebSocket) {
            list.push("a"); // @calls none @may_call none
            socket.send(); // @calls none @may_call none
          }
        }
        """,
    )
    assert {"Service.mailer", "Service.#secret"} <= {row["name"] for row in rows if row.get("type") == "field"}


def test_inheritance_and_interfaces(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        import { EventEmitter } from "events";
        interface Named { name(): string; on(): void }
        interface Shape extends Named { area(): number } // @inherits Named
        abstract class Base extends EventEmitter implements Shape { // @inherits Shape
          constructor(size: number) { super(); }
          abstract area(): number; // @overrides Shape.area
          name() { return ""; } // @overrides Named.name
          self(): this { return this; }
          same() { return this; }
          static make() {}
        }
        class Square extends Base { // @inherits Base
          area = () => 1; // @overrides Base.area
          name() {
            return super.name(); // @calls Base.name
          }
          side() {}
        }
        class Cube extends Square {
          constructor() {
            super(1); // @calls Base.constructor @instantiates none
          }
        }
        class Empty {}
        export function use(shape: Shape) {
          shape.area(); // @calls Shape.area
          const square = new Square(2); // @calls Base.constructor @instantiates Square
          square.self().side(); // @calls Base.self, Square.side
          square.same().side(); // @calls Base.same, Square.side
          square.on(); // @calls none @may_call none
          Square.make(); // @calls Base.make
          square.make(); // @calls none
          new Empty(); // @calls Empty
        }
        const Tagged = <T extends new () => {}>(base: T) => class extends base { tag() {} };
        class Mixed extends Tagged(Cube) {}
        new Mixed().side(); // @calls Square.side, Cube.constructor
        function mixed(value: Mixed) {
          value.tag(); // @calls tag
        }
        """,
    )


def test_overloads_are_one_symbol_and_pick_the_result(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.ts
        class Text { show() {} }
        class Image { show() {} }
        export function load(kind: "text"): Text;
        export function load(kind: "image"): Image;
        export function load(id: number, full: boolean): Image;
        export function load(kind: any, full?: boolean): any {}
        load("text").show(); // @calls load, Text.show
        load("image").show(); // @calls load, Image.show
        load(1, true).show(); // @calls load, Image.show
        """,
    )
    assert [row["line"] for row in rows if row.get("name") == "load"] == [6]


def test_generics_and_the_standard_containers(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        class Job { run() {} next(): Step { return new Step(); } }
        class Step { run() {} }
        class Box<T = Step> { constructor(public value: T) {} get(): T { return this.value; } }
        class Jobs extends Box<Job> {}
        type Pair<A> = { first: A; rest: A[] };
        interface Kinds { job: Job; step: Step }
        declare function same<T>(value: T): T;
        declare function pick<K extends keyof Kinds>(key: K): Kinds[K];
        declare function build<T>(type: new () => T): T;
        declare function fetchJob(): Promise<Job>;
        export async function use<J extends Job>(
          bound: J, jobs: Jobs, box: Box, pair: Pair<Job>, byName: Map<string, Job>, table: Record<string, Step>,
          partial: Partial<Kinds>, result: Awaited<ReturnType<typeof fetchJob>>, both: Job & { extra: Step },
        ) {
          bound.run(); // @calls Job.run
          jobs.get().run(); // @calls Box.get, Job.run
          box.value.run(); // @calls Step.run
          new Box(new Job()).value.run(); // @calls Box.constructor, Job, Job.run
          pair.rest[0].run(); // @calls Job.run
          same(bound).run(); // @calls same, Job.run
          pick("step").run(); // @calls pick, Step.run
          build(Job).run(); // @calls build, Job.run
          byName.get("a")!.run(); // @calls Job.run
          for (const [, job] of byName) job.run(); // @calls Job.run
          [...byName.values()].map((job) => job.next())[0].run(); // @calls Job.next, Step.run
          Object.values(table).forEach((step) => step.run()); // @calls Step.run
          (await fetchJob()).run(); // @calls fetchJob, Job.run
          (await same<Promise<Job>>(null)).run(); // @calls same, Job.run
          fetchJob().then((job) => job.run()); // @calls fetchJob, Job.run
          fetchJob().run(); // @calls fetchJob
          const [job, step] = await Promise.all([fetchJob(), box.value]);
          job.run(); // @calls Job.run
          step.run(); // @calls Step.run
          const { job: renamed } = partial;
          renamed.run(); // @calls Job.run
          result.run(); // @calls Job.run
          both.extra.run(); // @calls Step.run
          new Set<Step>().forEach((each) => each.run()); // @calls Step.run
          same(JSON.parse("")).run(); // @calls same
        }
        """,
    )


def test_callback_parameters_are_typed_by_their_context(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        class Request { end() {} reply(): Reply { return new Reply(); } }
        class Reply { end() {} }
        type Handler = (request: Request, reply: Reply) => void;
        interface Operator<A, B> { (source: Stream<A>): Stream<B> }
        declare class Stream<T> { pipe<A, B>(one: Operator<T, A>, two: Operator<A, B>): Stream<B> }
        declare function map<A, B>(project: (value: A) => B): Operator<A, B>;
        declare function route(options: { path: string; handle: Handler }): void;
        declare function later(work: (this: Reply) => void): void;
        declare function untyped(callback: any): void;
        interface Plugin { start(request: Request): void }
        export const handler: Handler = (request) => request.end(); // @calls Request.end
        export function make(): Handler {
          return (_, reply) => reply.end(); // @calls Reply.end
        }
        export function use(requests: Stream<Request>, all: Request[]) {
          route({ path: "/", handle: (request) => request.end() }); // @calls route, Request.end
          requests.pipe(
            map((request) => request.reply()), // @calls map, Request.reply
            map((reply) => reply.end()), // @calls map, Reply.end
          );
          all.reduce((reply, request) => {
            reply.end(); // @calls Reply.end
            return request.reply(); // @calls Request.reply
          }, new Reply());
          later(function () { this.end(); }); // @calls later, Reply.end
          untyped((request) => request.end()); // @calls untyped
          handler(all[0], null); // @calls handler
        }
        export const plugin: Plugin = {
          start(request) { // @overrides Plugin.start
            request.end(); // @calls Request.end
          },
        };
        plugin.start(null); // @calls Plugin.start
        """,
    )


def test_conditions_narrow_types(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        class Animal { speak() {} isDog(): this is Dog { return true; } }
        class Dog extends Animal { speak() {} }
        enum Kind { Leaf, Branch }
        interface Leaf { kind: Kind.Leaf; tag: "leaf"; visit(): void }
        interface Branch { kind: Kind.Branch; tag: "branch"; children: []; visit(): void }
        declare function isLeaf(value: unknown): value is Leaf;
        export function use(animal: Animal, node: Leaf | Branch, holder: { pet: Animal }, anything: unknown) {
          if (animal instanceof Dog) animal.speak(); // @calls Dog.speak
          else animal.speak(); // @calls Animal.speak
          animal.isDog() && animal.speak(); // @calls Animal.isDog, Dog.speak
          if (holder.pet instanceof Dog) holder.pet.speak(); // @calls Dog.speak
          if (isLeaf(anything)) anything.visit(); // @calls isLeaf, Leaf.visit
          node.visit(); // @calls Leaf.visit, Branch.visit
          node.tag === "leaf" ? node.visit() : 0; // @calls Leaf.visit
          if ("children" in node) node.visit(); // @calls Branch.visit
          switch (node.kind) {
            case Kind.Branch: return node.visit(); // @calls Branch.visit
          }
          if (!(animal instanceof Dog)) throw 1;
          animal.speak(); // @calls Dog.speak
          animal = holder.pet;
          animal.speak(); // @calls Animal.speak
        }
        """,
    )


def test_scopes_hoisting_and_shadowing(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        export function helper() {} // #outer
        class Job { run() {} }
        let shared;
        export function use(flag: boolean) {
          const early = () => late(); // @calls use.late
          const late = () => helper(); // @calls helper#inner
          function helper() {} // #inner
          let job;
          if (flag) job = new Job();
          job.run(); // @calls Job.run
          shared = job;
          const cycle = again(), again = cycle();
          cycle.run(); // @calls none
        }
        export function other(helper: () => void) {
          helper(); // @calls none
          shared.run(); // @calls Job.run
          try {} catch (use) { use(); } // @calls none
        }
        export function third() {
          { const helper = 1; }
          helper(); // @calls helper#outer
          using job = new Job();
          job.run(); // @calls Job.run
        }
        """,
    )


def test_object_literals_and_values_that_hold_functions(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        import { debounce } from "lodash";
        function save() {}
        const base = { inherited() {} };
        export const api = {
          ...base,
          save,
          load() { this.users.list(); }, // @calls api.users.list
          users: { list: async () => api.load() }, // @calls api.load
        } as const;
        export const saveSoon = debounce(save); // @references save
        function createStore() {
          const reset = () => {};
          return { reset, read() {} };
        }
        interface Options { done: () => void }
        export function use(options: Options) {
          api.save(); // @calls save
          api.inherited(); // @calls base.inherited
          api.missing(); // @calls none
          saveSoon(); // @calls saveSoon
          const { reset, read } = createStore();
          reset(); // @calls createStore.reset
          read(); // @calls createStore.read
          options.done(); // @calls Options.done
          setTimeout(api.load.bind(api)); // @references api.load
          save.call(null); // @calls save
          save`text`; // @calls save
        }
        """,
    )


def test_decorators_are_calls_of_what_they_decorate(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.ts
        function Route(path: string): any {}
        function inject(): any {}
        @Route("/") // @calls Route
        export class Controller {
          @inject store; // @calls inject
          /** Lists them. */
          @Route("/all") // @calls Route
          list(@inject query) {} // @calls inject
        }
        """,
    )
    sources = {row["line"]: row["source"]["name"] for row in rows if row["kind"] == "calls"}
    assert sources == {3: "Controller", 5: "Controller.store", 7: "Controller.list", 8: "Controller.list"}
    method = next(row for row in rows if row.get("name") == "Controller.list")
    assert (method["line"], method["doc"]) == (7, "Lists them.")


def test_values_that_pass_through_packages(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        import { inject } from "@angular/core";
        import { ref } from "vue";
        import { wrap, type Mocked } from "other";
        class Store { save() {} }
        inject(Store).save(); // @calls Store.save
        ref(new Store()).value.save(); // @calls Store, Store.save
        wrap(Store).save(); // @calls none @may_call Store.save
        declare const mocked: Mocked<Store>, names: Mocked<string>;
        mocked.save(); // @calls none @may_call Store.save
        names.save(); // @calls none @may_call none
        """,
    )


def test_jsx_elements_call_their_components(tmp_path):
    check(
        tmp_path,
        """
        --- parts.tsx
        import React, { memo } from "react";
        export class User { greet() {} }
        export function Button(props: { onPick: (user: User) => void }) { return <button />; }
        export const Card = memo(() => <div />);
        export const Row: React.FC<{ user: User }> = ({ user }) => user.greet(); // @calls User.greet
        export class Page extends React.Component<{ user: User }> {
          render() { return this.props.user.greet(); } // @calls User.greet
        }
        export function div() {}
        --- app.jsx
        import { useRef, useState } from "react";
        import * as Parts from "./parts";
        import { Button, Card, Page, Row, User, div } from "./parts";
        export default function App() {
          const [user] = useState(() => new User());
          const close = () => user.greet(); // @calls User.greet
          return (
            <div onClick={close}> {/* @calls none @references close */
              }
              <Button onPick={(picked) => picked.greet()} /> {/* @calls Button, User.greet */
              }
              <Card><Row /></Card> {/* @calls Card, Row */
              }
              <Parts.Button /><Page /> {/* @calls Button, Page */
              }
            </div>
          );
        }
        """,
    )
