from support.graph import check

PETS = """
        --- pets.py
        class Cat:
            def speak(self): ...
        class Dog:
            def speak(self): ...
        --- use.py
        from pets import Cat, Dog
        from typing import *
"""


def test_annotations(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        import pets, typing as t
        Pet = Union["Cat", Dog]
        Kennel: TypeAlias = "list[Dog]"
        type Basket = Cat | None

        def plain(a: Cat, b: "pets.Dog", c: t.Optional["Cat"], d: Dog | None, e: Annotated[Cat, len("")], f: Any, g):
            a.speak()  # @calls Cat.speak
            b.speak()  # @calls Dog.speak
            c.speak()  # @calls Cat.speak
            d.speak()  # @calls Dog.speak
            e.speak()  # @calls Cat.speak
            f.speak()  # @calls none @may_call Cat.speak, Dog.speak
            g.speak()  # @calls none @may_call Cat.speak, Dog.speak
            cast("Dog", g).speak()  # @calls Dog.speak

        def aliases(a: Pet, b: Kennel, c: Basket, d: Type[Cat], e: Callable[[int], Dog], f: str, *g: Cat, **h: Dog):
            a.speak()  # @calls Cat.speak, Dog.speak
            b[0].speak()  # @calls Dog.speak
            c.speak()  # @calls Cat.speak
            d().speak()  # @calls Cat, Cat.speak
            e(1).speak()  # @calls Dog.speak
            f.strip().speak()  # @calls none @may_call none
            g[0].speak()  # @calls Cat.speak
            h["x"].speak()  # @calls Dog.speak

        def mentions(a: list[Cat]) -> "Dog": ...  # @references Cat, Dog
    """,
    )


def test_containers(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        class Pair(NamedTuple):
            cat: Cat
            dog: Dog
        class Home(TypedDict):
            guard: Dog

        def use(cats: List[Cat], owners: Mapping[Cat, Dog], both: tuple[Cat, Dog], pair: Pair, home: Home, bare: list):
            for number, cat in enumerate(sorted(cats[1:])):
                cat.speak()  # @calls Cat.speak
            for key, value in owners.items():
                value.speak()  # @calls Dog.speak
            owners.get(cat).speak()  # @calls Dog.speak
            first, second = both
            second.speak()  # @calls Dog.speak
            _, dog = pair
            dog.speak()  # @calls Dog.speak
            home["guard"].speak()  # @calls Dog.speak
            [each.speak() for each in owners]  # @calls Cat.speak
            {1: Dog()}[1].speak()  # @calls Dog, Dog.speak
            found = []
            found.append(Cat())
            found.pop().speak()  # @calls Cat.speak
            bare[0].speak()  # @calls none
    """,
    )


def test_a_local_follows_the_flow(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        def use(flag, unknown):
            pet = Cat()
            pet.speak()  # @calls Cat.speak
            pet = Dog()
            pet.speak()  # @calls Dog.speak
            if flag:
                pet = Cat()
                return
            pet.speak()  # @calls Dog.speak
            try:
                pet = Cat()
            except OSError:
                pass
            pet.speak()  # @calls Cat.speak, Dog.speak
            pet = unknown
            pet.speak()  # @calls none
            (unknown or "").speak()  # @may_call Cat.speak, Dog.speak
            if (pet := Dog()) and flag:
                speak = pet.speak  # @references Dog.speak
                speak()  # @calls Dog.speak
            print(f"{pet.speak()!r:>{Cat().speak()}} {{Dog()}}")  # @calls Dog.speak, Cat, Cat.speak

        def shadowed(Cat):
            Cat()  # @calls none
            [Dog() for Dog in Cat]  # @calls none
            lambda Dog: Dog()  # @calls none
            lambda: Dog()  # @calls Dog
    """,
    )


def test_narrowing(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        def use(pet: Cat | Dog, thing):
            if isinstance(pet, Cat):
                pet.speak()  # @calls Cat.speak
            else:
                pet.speak()  # @calls Dog.speak
            pet.speak()  # @calls Cat.speak, Dog.speak
            isinstance(thing, Dog) and thing.speak()  # @calls Dog.speak
            thing.speak() if isinstance(thing, Cat) else None  # @calls Cat.speak
            if isinstance(thing, Cat) or isinstance(thing, Dog):
                thing.speak()  # @calls Cat.speak, Dog.speak
            thing.speak()  # @calls none
            match thing:
                case Dog() as dog if dog:
                    thing.speak()  # @calls Dog.speak
                case [Cat() as cat, *rest]:
                    cat.speak()  # @calls Cat.speak
                case _:
                    thing.speak()  # @calls none
            assert isinstance(thing.friend, Dog)
            thing.friend.speak()  # @calls Dog.speak
            if not isinstance(thing, Cat):
                raise TypeError
            thing.speak()  # @calls Cat.speak
    """,
    )


def test_results(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        import contextlib
        def inferred(flag):
            if flag:
                return None
            return Cat()
        def endless():
            return endless()
        def litter():
            yield Dog()
        async def fetch() -> Dog: ...
        @contextlib.contextmanager
        def borrowed() -> Iterator[Cat]: ...
        @overload
        def pick(key: int) -> Cat: ...
        @overload
        def pick(key: str) -> Dog: ...
        def pick(key): ...  #body

        async def use():
            inferred(1).speak()  # @calls inferred, Cat.speak
            endless().speak()  # @calls endless
            next(litter()).speak()  # @calls litter, Dog.speak
            (await fetch()).speak()  # @calls fetch, Dog.speak
            fetch().speak()  # @calls fetch
            with borrowed() as cat:
                cat.speak()  # @calls Cat.speak
            pick(1).speak()  # @calls pick#body, Cat.speak
            pick("").speak()  # @calls pick#body, Dog.speak
    """,
    )


def test_type_variables(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        T = TypeVar("T")
        Feline = TypeVar("Feline", bound="Cat")
        class Box(Generic[T]):
            def __init__(self, item: T):
                self.item = item
            def get(self) -> T: ...
        class DogBox(Box[Dog]): ...
        def first[U](items: Callable | Iterable[U]) -> U: ...
        def make(kind: type[T]) -> T: ...

        def use(box: Box[Cat], dogs: DogBox, bare: Box, bounded: Feline):
            box.get().speak()  # @calls Box.get, Cat.speak
            dogs.item.speak()  # @calls Dog.speak
            Box(Dog()).item.speak()  # @calls Box.__init__, Dog, Dog.speak
            first([box]).item.speak()  # @calls first, Cat.speak
            make(Dog).speak()  # @calls make, Dog.speak
            bounded.speak()  # @calls Cat.speak
            bare.item.speak()  # @calls none
    """,
    )


def test_fields(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        class Base:
            declared: Dog
        class Home(Base):
            kind = Cat
            def early(self):
                self.cat.speak()  # @calls Cat.speak
                self.dog.speak()  # @calls Dog.speak
                self.declared.speak()  # @calls Dog.speak
                self.kind().speak()  # @calls Cat, Cat.speak
                self.loose.speak()  # @calls none
                shared.speak()  # @calls Dog.speak
            def __init__(self, dog: Dog, loose):
                self.cat = None
                self.dog, self.loose, self.declared = dog, loose, loose
            def speak(self):
                self.cat = Cat()
                self.dog.speak()  # @calls Dog.speak

        shared = None
        def set_up():
            global shared
            shared = Dog()
    """,
    )


def test_pytest_fixtures(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        --- tests/conftest.py
        import pytest, pets
        @pytest.fixture
        def cat():
            yield pets.Cat()
        def dog():
            return pets.Dog()
        --- tests/unit/test_pets.py
        def test_both(cat, dog):  # @references cat
            cat.speak()  # @calls Cat.speak
            dog.speak()  # @calls none
        def helper(cat):
            cat.speak()  # @calls none
    """,
    )


def test_what_a_package_wraps_may_be_the_projects(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        import httpx, sqlmodel
        from django.db import models
        from sqlalchemy.orm import Mapped
        from werkzeug.local import LocalProxy
        class Home(models.Model):
            cat = models.ForeignKey(Cat, on_delete=models.CASCADE)
            dog = models.ForeignKey("pets.Dog")
            mapped: Mapped["Dog"]
            client: httpx.Client
            def __init__(self):
                self.own = httpx.Client()
        def use(home: Home, view: sqlmodel.View[Cat], other: sqlmodel.View[int]):
            home.cat.speak()  # @calls Cat.speak
            home.dog.speak()  # @calls none @may_call Cat.speak, Dog.speak
            home.mapped.speak()  # @calls Dog.speak
            home.client.speak()  # @calls none @may_call none
            home.own.speak()  # @calls none @may_call none
            view.speak()  # @calls none @may_call Cat.speak, Dog.speak
            other.speak()  # @calls none @may_call none
            LocalProxy(use).speak()  # @calls none @may_call Cat.speak, Dog.speak
        """,
    )


def test_uses_that_a_type_does_not_explain(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        import celery
        class Refused(Exception):
            def explain(self): ...
            def with_traceback(self): ...
        @celery.shared_task
        def send(): ...
        try:
            send.delay()  # @calls none @references send
        except Exception as error:
            error.explain()  # @calls none @may_call Refused.explain
            error.with_traceback()  # @calls none @may_call none
        """,
    )


def test_literals_and_keywords_choose_overloads(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        import enum
        class Kind(enum.Enum):
            CAT, DOG = 1, 2
        Canine = Literal["dog", "hound"]
        @overload
        def named(name: Literal["cat", Kind.CAT]) -> Cat: ...
        @overload
        def named(name: Canine | Literal[Kind.DOG]) -> Dog: ...
        def named(name): ...
        @overload
        def get(key, *, loud: Literal[False] = False) -> Cat: ...
        @overload
        def get(key, *, loud: Literal[True]) -> Dog: ...
        def get(key, *, loud=False): ...
        def same[T](*, item: T) -> T: ...

        def use(name: str, known: Literal["cat"], unknown):
            named('hound').speak()  # @calls named, Dog.speak
            named(name="cat").speak()  # @calls named, Cat.speak
            named(known).speak()  # @calls named, Cat.speak
            named(Kind.DOG).speak()  # @calls named, Dog.speak
            named(name).speak()  # @calls named @may_call Cat.speak, Dog.speak
            named(unknown).speak()  # @calls named @may_call Cat.speak, Dog.speak
            get(unknown).speak()  # @calls get, Cat.speak
            get(unknown, loud=True).speak()  # @calls get, Dog.speak
            same(item=get(1)).speak()  # @calls same, get, Cat.speak
        """,
    )


def test_the_end_of_a_loop_reaches_its_start(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        def use(dogs: list[Dog]):
            pet, last = Cat(), None
            for dog in dogs:
                pet.speak()  # @calls Cat.speak, Dog.speak
                last.speak()  # @calls Dog.speak
                dog.speak()  # @calls Dog.speak
                pet = last = dog
                dog = Cat()
            pet = Cat()
            while pet.speak():  # @calls Cat.speak, Dog.speak
                pet = Dog()
        """,
    )


def test_none_chooses_the_overload_that_is_written_for_it(tmp_path):
    check(
        tmp_path,
        PETS
        + """
        @overload
        def make(kind: type[Dog], **options) -> Dog: ...
        @overload
        def make(kind: None = None, **options) -> Cat: ...
        def make(kind=None, **options): ...
        make(**{}, kind=None).speak()  # @calls make, Cat.speak
        """,
    )
