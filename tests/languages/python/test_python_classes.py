from support.graph import check


def test_method_order_and_super(tmp_path):
    check(
        tmp_path,
        """
        --- shapes.py
        class Top:
            def __init__(self): ...
            def draw(self): ...
            def size(self): ...
        class Left(Top):  # @inherits Top @references none
            def size(self): ...  # @overrides Top.size
        class Right(Top):
            def draw(self): ...
        class Bottom(Left, Right):  # @inherits Left, Right
            def __init__(self):
                Top.__init__(self)  # @calls Top.__init__ @instantiates none
                self.draw()  # @calls Right.draw
            def size(self):  # @overrides Left.size, Top.size
                super().size()  # @calls Left.size
                super(Left, self).size()  # @calls Top.size
            def fresh(self): ...  # @overrides none
        Left()  # @calls Top.__init__ @instantiates Left

        class Getter:
            def get(self): ...
            def extra(self): ...
        class Table(dict, Getter):
            def use(self):
                self.get()  # @calls none @may_call none
                self.extra()  # @calls Getter.extra
                self.draw()  # @may_call Top.draw, Right.draw
        class Loop(Loop):
            def use(self):
                self.extra()  # @calls none @may_call Getter.extra
    """,
    )


def test_results_of_the_receivers_own_class(tmp_path):
    check(
        tmp_path,
        """
        --- query.py
        import copy
        from typing import Self
        class Base:
            @classmethod
            def make(cls):
                cls.check()  # @calls Base.check
                return cls()
            @staticmethod
            def check(self=None):
                self.run()  # @calls none
            def chain(self): return copy.copy(self)
            def twice(self): return self.chain().chain()
            def clone(self): return self.__class__()
            def typed(self) -> Self: ...
            def fixed(self): return Base()
            def run(self): ...
        class Query(Base):
            def chain(self): return super().chain()
            def run(self): ...
        def use(query: Query):
            Query.make().run()  # @calls make, Query.run
            query.twice().run()  # @calls twice, Query.run
            query.chain().run()  # @calls Query.chain, Query.run
            query.clone().run()  # @calls clone, Query.run
            query.typed().run()  # @calls typed, Query.run
            query.fixed().run()  # @calls fixed, Base.run
    """,
    )


def test_properties_and_descriptors(tmp_path):
    check(
        tmp_path,
        """
        --- car.py
        import functools
        class Engine:
            def start(self): ...
        class Slot:
            def __get__(self, owner, kind) -> Engine: ...
        class Car:
            spare = Slot()
            @property
            def engine(self) -> Engine: ...  #getter
            @engine.setter
            def engine(self, value):
                Engine().start()  # @calls Engine, Engine.start
            @functools.cached_property
            def cached(self): return Engine()
            def _old(self): return Engine()
            old = property(_old)  # @references Car._old
        def use(car: Car, unknown):
            car.engine.start()  # @calls Car.engine, Engine.start
            car.cached.start()  # @calls Car.cached, Engine.start
            car.old.start()  # @calls Engine.start
            car.spare.start()  # @calls Engine.start
            car.engine = None  # @calls Car.engine
            unknown.engine  # @calls none
    """,
    )


def test_special_methods(tmp_path):
    check(
        tmp_path,
        """
        --- bag.py
        import enum
        class Meta(type):
            def lookup(cls): ...
        class Bag(metaclass=Meta):
            def __enter__(self): return self
            def __exit__(self, *_): ...
            def __iter__(self): yield Colour.RED
            def __add__(self, other) -> "Bag": ...
            def __getitem__(self, key): ...
            def __setitem__(self, key, value): ...
            def __contains__(self, key): ...
            def __call__(self): ...
        class Colour(enum.Enum):
            RED = 1
            def paint(self): ...
        def use(bag: Bag, numbers: list):
            with bag as opened:  # @calls __enter__, __exit__
                opened()  # @calls __call__
            for colour in bag + bag:  # @calls __add__, __iter__
                colour.paint()  # @calls paint
            bag[1] = 2  # @calls __setitem__
            bag[1] in bag  # @calls __getitem__, __contains__
            Bag.lookup()  # @calls Meta.lookup
            numbers[0] + 1  # @calls none @may_call none
    """,
    )


def test_decorators_and_nested_definitions(tmp_path):
    rows = check(
        tmp_path,
        """
        --- app.py
        def route(path): ...
        def traced(function): ...
        def inner(): ...  #global

        @route("/")  # @calls route
        @traced  # @calls traced
        def view():
            def first():
                inner()  # @calls view.inner
            def inner(): ...
            class Local:
                def run(self): ...  #early
            Local().run()  # @calls Local, run#early
            class Local:
                def run(self):  #late
                    def deep():
                        self.run()  # @calls run#late
            return first  # @references view.first

        view()  # @calls view
        inner()  # @calls inner#global
        TABLE = {"/": view}  # @references view
    """,
    )
    assert {row["source"]["name"] for row in rows if row["kind"] == "calls" and row["line"] in (5, 6)} == {"view"}


def test_a_decorated_function_has_the_members_of_what_it_becomes(tmp_path):
    check(
        tmp_path,
        """
        --- jobs.py
        class Task:
            def delay(self): ...
        def task(retries):
            return lambda function: Task()
        @task(retries=1)
        def send(): ...
        def plain(): ...
        send()  # @calls send
        send.delay()  # @calls Task.delay
        plain.delay()  # @calls none
    """,
    )


def test_a_private_method_overrides_nothing(tmp_path):
    check(
        tmp_path,
        """
        --- a.py
        class Base:
            def __check(self): ...
            def __len__(self): ...
        class Child(Base):
            def __check(self): ...  # @overrides none
            def __len__(self): ...  # @overrides Base.__len__
        """,
    )


def test_a_class_that_fits_a_protocol_overrides_it(tmp_path):
    rows = check(
        tmp_path,
        """
        --- shelf.py
        import typing
        class Shelf(typing.Protocol):
            name: str
            def stow(self, item: bytes) -> int: ...
            def empty(self) -> None: ...
        --- kinds.py
        class Base:  # @overrides none
            def empty(self): ...
        class Disk(Base):  # @overrides Shelf.stow, Shelf.empty
            name = "disk"
            def stow(self, item: bytes, twice=False) -> int: ...
        class Nameless(Base):  # @overrides none
            def stow(self, item): ...
        class Demanding(Disk):  # @overrides none
            def stow(self, item: bytes, where: str) -> int: ...
        """,
    )
    fitting = {row["source"]["name"] for row in rows if row["kind"] == "overrides" and "Shelf" in row["target"]["name"]}
    assert fitting == {"Disk.stow", "Base.empty"}


def test_a_data_class_does_not_run_the_constructor_of_its_base(tmp_path):
    check(
        tmp_path,
        """
        --- a.py
        from dataclasses import dataclass
        class Base:
            def __init__(self): ...
        @dataclass
        class Made(Base):
            size: int
        @dataclass(init=False)
        class Kept(Base): ...
        Made(size=1)  # @calls Made @writes Made.size
        Kept()  # @calls Base.__init__
        """,
    )
