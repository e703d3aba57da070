from support import write_project
from support.graph import check

import bearings

SHOP = """
        --- shop/__init__.py
        --- shop/plans.py
        import dataclasses, enum
        from typing import NamedTuple, TypedDict
        LIMIT = 3
        Seats = list[int]
        @dataclasses.dataclass
        class Plan:
            seats: int = 2
            def grow(self): ...
        class Bus:
            def __init__(self, seats):
                self.seats = seats  # @writes Bus.seats
        class Size(enum.Enum):
            BIG = 1
        class Pair(NamedTuple):
            left: int
        class Row(TypedDict):
            title: str
        --- use.py
"""


def test_fields_are_told_apart_by_type_and_reads_from_writes(tmp_path):
    check(
        tmp_path,
        SHOP
        + """
        from dataclasses import replace
        from shop.plans import Bus, Pair, Plan, Row, Size
        def use(plan: Plan, bus: Bus, either: Plan | Bus, kind: type[Plan], pair: Pair, row: Row, unknown):
            plan.seats = bus.seats  # @writes Plan.seats @reads Bus.seats
            print(plan.seats)  # @reads Plan.seats
            either.seats, kind.seats  # @reads Plan.seats, Bus.seats
            bus.seats += 1  # @writes Bus.seats @reads none
            Bus(1).seats += 1  # @writes Bus.seats @reads none
            del bus.seats  # @writes Bus.seats @reads none
            bus.seats.bit_length()  # @reads Bus.seats
            bus.seats()  # @reads Bus.seats
            held = bus.seats
            held(), held  # @reads none
            unknown.seats = unknown.seats  # @reads none @writes none
            f"{plan.seats:>{bus.seats}}"  # @reads Plan.seats, Bus.seats
            Plan(seats=1)  # @writes Plan.seats
            Bus(seats=1)  # @writes none
            replace(plan, seats=1), pair._replace(left=1)  # @writes Plan.seats, Pair.left
            row["title"] = row["other"]  # @writes Row.title @reads none
            row["title"]  # @reads Row.title
            match unknown:
                case Plan(seats=1) | Size.BIG: pass  # @reads Plan.seats, Size.BIG
        """,
    )


def test_variables_imports_and_modules(tmp_path):
    check(
        tmp_path,
        SHOP
        + """
        import shop.plans as module
        from shop import plans  # @imports_name plans.py
        from shop.plans import (
            LIMIT as MOST,  # @imports_name LIMIT
            Plan,  # @imports_name Plan
        )
        count = 0  # @writes none
        count = count + MOST  # @writes count @reads count, LIMIT
        __all__ = ["count", "Plan"]  # @imports_name count, Plan
        [count for count in ()], lambda count: count  # @reads none @writes none
        for index in (): print(index)  # @reads index
        class Table:
            width = count  # @reads count
            double = width * 2  # @reads Table.width
        def use():
            global count
            count += 1  # @writes count @reads none
            print(f"{count}")  # @reads count
            plans.LIMIT = module.LIMIT  # @reads plans.py, LIMIT @writes LIMIT
            copy = MOST
            print(copy)  # @reads none
            from shop.plans import LIMIT
            LIMIT.bit_length()  # @reads LIMIT
        def shadowed(count, MOST):
            count = MOST  # @reads none @writes none
        """,
    )


def test_types(tmp_path):
    check(
        tmp_path,
        SHOP
        + """
        from typing import *
        from shop import plans
        from shop.plans import Bus, Plan, Seats
        Own = Optional["Bus"]  # @references Bus
        T = TypeVar("T", bound="Plan")  # @references Plan
        def use(a: Seats, b: "list[Own]", c: T):  # @uses_type Seats, Own, T @reads none
            d: plans.Seats = cast("Plan", a)  # @uses_type Seats @references Plan
        Base = Bus
        class Coach(Base): ...  # @inherits Bus @uses_type Base
        """,
    )


def test_accessors(tmp_path):
    check(
        tmp_path,
        """
        --- a.py
        class Dial:
            @property  #get
            def level(self): ...
            @level.setter  #set
            def level(self, value): ...
            def __getitem__(self, key): ...
            def __setitem__(self, key, value): ...
        def use(dial: Dial):
            dial.level = 1  # @calls level#set
            dial.level += 1  # @calls level#get, level#set
            dial[0] += 1  # @calls __getitem__, __setitem__
        """,
    )


def test_strings_name_functions(tmp_path):
    check(
        tmp_path,
        SHOP
        + """
        from unittest import mock
        from shop.plans import Plan
        HANDLER = "shop.plans.Plan.grow"  # @references Plan.grow
        ENTRY = "shop.plans:Bus"  # @references Bus
        "shop.plans.missing", "other.plans.Bus", "shop.plans", "use.HANDLER"  # @references none @reads none
        @mock.patch("shop.plans.LIMIT")  # @reads LIMIT
        def use(plan: Plan, name):
            getattr(plan, "grow")()  # @calls Plan.grow
            getattr(plan, name), getattr(plan, "grow" + name)  # @references none
            hasattr(plan, "seats")  # @reads Plan.seats
            setattr(plan, "seats", 1)  # @writes Plan.seats
            mock.patch.object(Plan, "grow")  # @writes Plan.grow
        """,
    )


def test_a_field_and_its_override_list_each_others_uses(tmp_path):
    root = write_project(
        tmp_path,
        """
        --- a.py
        class View:
            template = ""
            def show(self):
                return self.template
        class Home(View):
            template = "home"
            def name(self):
                return self.template
        """,
    )
    with bearings.open(root) as codebase:
        rows = {
            name: {(line, link.certain) for link in codebase.trace(name, "uses").links for line in link.lines}
            for name in ("View.template", "Home.template")
        }
    assert rows == {"View.template": {(4, True), (6, False), (8, False)}, "Home.template": {(4, True), (8, True)}}
