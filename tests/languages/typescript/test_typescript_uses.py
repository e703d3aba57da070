"""Reads, writes, uses of types and imported names."""

from support.graph import check, symbols


def test_fields_are_told_apart_by_their_owner(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        class Plan { seats = 1; static most = 9; get free() { return 0; } }
        class Bus {
          constructor(public seats: number, other: Plan) {
            check(seats); // @reads Bus.seats
            other.seats++; // @writes Plan.seats @reads none
          }
        }
        function use(plan: Plan, bus: Bus, either: Plan | Bus, loose: any, seats: number) {
          plan.seats + seats; // @reads Plan.seats @writes none
          bus.seats += Plan.most; // @writes Bus.seats @reads Plan, Plan.most
          bus["seats"]; // @reads Bus.seats
          either.seats; // @reads Plan.seats, Bus.seats
          loose.seats; // @reads none
          const { seats: taken, free } = plan; // @reads Plan.seats, Plan.free
          taken; // @reads none
          [plan.seats] = [bus.seats]; // @writes Plan.seats @reads Bus.seats
          delete bus.seats; // @writes Bus.seats
        }
        function narrowed(trip: { bus: Bus }, holder: Holder) {
          if (holder.held instanceof Bus)
            holder.held.seats; // @reads Holder.held, Bus.seats
          if (holder.held instanceof Bus)
            holder.held = trip.bus; // @writes Holder.held
        }
        interface Holder { held: Plan | Bus }
        """,
    )


def test_literals_and_tags_write_the_properties_of_the_expected_type(tmp_path):
    check(
        tmp_path,
        """
        --- a.tsx
        interface Options { size: number; inner?: Inner }
        type Inner = Options & { depth: number };
        interface Other { size: number }
        declare function open(options: Options): void;
        const Panel = (properties: Other) => null;
        function use(size: number) {
          open({ size }); // @writes Options.size
          open({ inner: { depth: 1 } }); // @writes Options.inner, Inner.depth
          const unsure: Options | Other = { size: 1 }; // @writes none
          const free = { size: 1 }; // @writes none
          return <Panel size={1} />; // @writes Other.size @calls Panel @reads none
        }
        """,
    )


def test_types_in_every_position(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        export interface Job { id: string }
        export namespace Shapes { export type Round = 1; }
        export enum Colour { Red, Pink = Red + 1 } // @reads Colour.Red
        export const LIMIT = 3;
        --- b.ts
        import { Job as Task, Shapes, Colour, LIMIT } from "./c"; // @imports_name Job, Shapes, Colour, LIMIT
        let one: Map<string, Task[]>; // @uses_type Job
        let two: Shapes.Round; // @uses_type Shapes, Shapes.Round
        let three: Colour.Red = Colour.Pink; // @uses_type Colour, Colour.Red @reads Colour, Colour.Pink
        type Keys = keyof Task; // @uses_type Job
        type Id = Task["id"]; // @uses_type Job, Job.id
        type Mapped = { [K in Colour]: 1 }; // @uses_type Colour
        type Named = `on${Keys}`; // @uses_type Keys
        type Limit = typeof LIMIT; // @reads LIMIT
        type Far = import("./a").Job; // @uses_type Job
        function sure(value: unknown): asserts value is Task {} // @uses_type Job
        function shadowed<Task>(value: Task) {} // @uses_type none
        const cast = make<Id>() as Keys satisfies Named; // @uses_type Id, Keys, Named
        interface Sub extends Task {} // @inherits Job @uses_type none
        type Either = Task & Sub;
        interface Last extends Either {} // @uses_type Either
        --- c.ts
        export { Job, Shapes } from "./a"; // @imports_name Job, Shapes
        export * from "./a";
        """,
    )


def test_variables_and_what_they_hold(tmp_path):
    check(
        tmp_path,
        """
        --- a.ts
        let count = 0;
        function wait() {}
        const pause = wait; // @references wait @reads none
        const backoff = Object.assign(wait, { limit: 3 });
        const Modes = Object.freeze({ fast: 1, slow: 2 });
        const User = schema();
        type User = Inferred<typeof User>;
        function use(count2: number) {
          count = count2; // @writes count
          for (count of []) {} // @writes count
          return { count }; // @reads count
          pause(); // @calls wait @reads pause
          backoff(); // @calls wait, backoff @reads none
          Modes.fast; // @reads Modes, Modes.fast
          { let count = 1; count++; } // @writes none
        }
        --- b.js
        const { Queue } = require("./c"); // @imports_name Queue
        new Queue().size; // @reads Queue.size
        --- c.js
        class Queue {
          constructor() { this.size = 0; }
          add() { this.size++; } // @writes Queue.size
        }
        module.exports = { Queue };
        """,
    )


def test_a_use_in_an_annotation_belongs_to_what_is_declared(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.ts
        type Run = () => void;
        const start: Run = () => {}; // @uses_type Run
        let stop: Run;
        class Motor { spin: Run = () => {}; }
        """,
    )
    sources = [row["source"]["name"] for row in rows if row["kind"] == "uses_type"]
    assert sorted(sources) == ["Motor.spin", "start", "stop"]


def test_only_named_data_has_symbols(tmp_path):
    found = symbols(
        tmp_path,
        """
        --- a.ts
        const Modes = { fast: 1 };
        const typed: { slow: number } = { slow: 2 };
        function use(options: { size: number }) { const local = { depth: 1 }; }
        """,
    )
    assert [row["name"] for row in found if row["type"] == "field"] == ["Modes.fast"]
