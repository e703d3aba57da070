"""What is known of the standard library: its prelude, and the signatures in `library.rsi`."""

from __future__ import annotations

from typing import Final

from bearings.facts.entries import Entry
from bearings.facts.expressions import Expr, Op
from bearings.facts.operations import OUTSIDE, text_at
from bearings.languages.kit.stubs import Stubs
from bearings.languages.rust import keys, operations
from bearings.languages.rust.extract.files import extract_file
from bearings.languages.rust.link.generics import INTEGERS, name_of, spelling
from bearings.semantics.instances import outside_name
from bearings.semantics.values import Instance, Value, Variable


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRELUDE_TRAITS: Final = _names(
    """AsMut AsRef Clone Copy Default DoubleEndedIterator Drop Eq ExactSizeIterator Extend Fn FnMut FnOnce From
    FromIterator Into IntoIterator Iterator Ord PartialEq PartialOrd Send Sized Sync ToOwned ToString TryFrom TryInto
    Unpin Future IntoFuture"""
)
# Nearly every type has these, through the library's blanket impls or the compiler.
COMMON_TRAITS: Final = _names(
    "Any Borrow BorrowMut From Into RefUnwindSafe Send Sized Sync ToOwned ToString TryFrom TryInto Unpin UnwindSafe"
)
OTHER_TRAITS: Final = _names("BufRead Debug Deref DerefMut Display FromStr Hash Hasher Read Seek Write")
TRAITS: Final = PRELUDE_TRAITS | COMMON_TRAITS | OTHER_TRAITS
PRIMITIVES: Final = INTEGERS | {"bool", "char", "str", "f32", "f64"}
PRELUDE: Final = (
    PRELUDE_TRAITS
    | PRIMITIVES
    | {"Box", "Err", "None", "Ok", "Option", "Result", "Some", "String", "Vec", "drop", "size_of", "align_of"}
    # These are as good as in scope wherever nothing else has their name, as after `use std::collections::*`.
    | {"Arc", "BTreeMap", "BTreeSet", "HashMap", "HashSet", "Rc", "VecDeque"}
    | TRAITS
)
ALL_TYPES: Final = Instance("_")
"""Its row has the members that any type may have."""


class Signature:
    def __init__(self, entry: Entry) -> None:
        parameters = entry.parameters[1:] if entry.flags & keys.HAS_SELF else entry.parameters
        result = _type(entry.type)
        self.generics = entry.generics if entry.kind != "enumerator" else ()
        self.parameters = tuple([_type(parameter.type) for parameter in parameters])
        self.result = None if result == Instance("()") else result


class Row:
    """What is known of one type, trait or module."""

    def __init__(self, generics: tuple[str, ...]) -> None:
        self.generics = generics
        self.traits: list[str] = []
        """Those whose rows apply too."""
        self.members: dict[str, Signature] = {}
        """Methods and associated types by their names, and all else by `::name`."""


def row_of(type_: Value) -> Row | None:
    if type(type_) is not Instance:
        return None
    name = type_.type
    if not isinstance(name, str):
        return None
    return MAP_ITERATORS[name] if name in MAP_ITERATORS and len(type_.arguments) == 2 else ROWS.get(name)


class _Library:
    """Gathers the stubs' entries into rows."""

    def __init__(self, stubs: Stubs) -> None:
        self.rows: dict[str, Row] = {}
        self.map_iterators: dict[str, Row] = {}
        self._members: dict[str, dict[str, Signature]] = {}
        """By their owner."""
        entries = [entry for group in stubs.entries().values() for entry in group]
        for entry in entries:
            if entry.kind in ("function", "method", "variable", "type", "enumerator"):
                self._add_member(stubs, entry)
        for entry in entries:
            if entry.kind == "impl" and entry.type is not None:
                self._add_impl(entry)
            elif entry.kind == "trait" and entry.bases:
                self._add_trait(entry)
        self.rows["{integer}"], self.rows["{float}"] = self.rows["i32"], self.rows["f64"]

    def _add_member(self, stubs: Stubs, entry: Entry) -> None:
        name = name_of(entry)
        if entry.kind != "type" and not entry.flags & keys.HAS_SELF:
            name = f"::{name}"
        if entry.kind in ("function", "enumerator"):
            holder = entry.key.partition("#")[2].partition("::")[0]
            self.rows.setdefault(holder, Row(entry.generics if entry.kind == "enumerator" else ())).members[name] = (
                Signature(entry)
            )
            return
        owner = stubs.lookup(keys.owner(stubs.path, entry.origin))[0]
        self._members.setdefault(owner.origin or entry.origin, {})[name] = Signature(entry)

    def _add_impl(self, impl: Entry) -> None:
        type_ = _type(impl.type)
        name = "_" if isinstance(type_, Variable) else outside_name(type_)
        is_of_map = name in ("Iter", "IterMut", "IntoIter", "Drain") and len(impl.generics) == 2
        rows = self.map_iterators if is_of_map else self.rows
        row = rows.setdefault(name, Row(() if name == "_" else impl.generics))
        for base in impl.bases:
            trait = outside_name(_type(base))
            if trait in TRAITS:
                row.traits.append(trait)
            else:
                row.members.update(self._members[trait])
        row.members.update(self._members.get(impl.key.partition("#<")[2], {}))

    def _add_trait(self, trait: Entry) -> None:
        itself = _type(trait.bases[0])
        if isinstance(itself, Instance) and outside_name(itself) in TRAITS:
            row = self.rows[outside_name(itself)] = Row(tuple([spelling(part) for part in itself.arguments]))
            for predicate in trait.bounds:  # The trait itself is the first.
                assert isinstance(predicate, Op)
                row.members.update(self._members.get(outside_name(_type(predicate.operands[1])), {}))


def _type(written: Expr) -> Value:
    """Every type in the stubs is an outside one, known by its last name."""
    if not isinstance(written, Op):
        return None
    code, operands = written.code, written.operands
    if code == operations.VARIABLE:
        return Variable(text_at(written, 0))
    if code == operations.TYPE:
        return Instance(text_at(written, 1).rpartition(":")[2], tuple([_type(part) for part in operands[2:]]))
    if code == OUTSIDE:
        return Instance(text_at(written, 0), tuple([_type(part) for part in operands[1:]]))
    assert code == operations.BORROW
    return Instance("&", (_type(operands[0]),))


def _traits_by_method() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for trait in sorted(TRAITS.intersection(ROWS)):
        for name in ROWS[trait].members:
            found.setdefault(name, []).append(trait)
    return found


_LIBRARY: Final = _Library(Stubs("bearings.languages.rust.link", "library.rsi", "rust", extract_file))
ROWS: Final = _LIBRARY.rows
MAP_ITERATORS: Final = _LIBRARY.map_iterators
"""They share their names with those of lists, and have two type parameters."""
COMMON_MEMBERS: Final = ROWS["_"].members
METHOD_NAMES: Final = frozenset([name for row in ROWS.values() for name in row.members])
TRAITS_WITH: Final = _traits_by_method()
