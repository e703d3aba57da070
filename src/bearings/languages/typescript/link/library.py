"""What linking needs to know of the standard library, React, Vue and Angular: how a project's values pass through.

A member that is not listed is still known to be outside the project; only its result is unknown.
"""

from __future__ import annotations

import re
from functools import cache

from bearings.facts import file_facts
from bearings.languages.language import SourceFile
from bearings.languages.old.facts import Entry, Facts
from bearings.languages.typescript.extract.source import extract_source
from bearings.languages.typescript.vocabulary import OWN

LIBRARY_PATH = "\0library.d.ts"
SAME_AS = {
    **dict.fromkeys(("ReadonlyArray", "ArrayLike", "tuple", "TemplateStringsArray"), "Array"),
    **dict.fromkeys(("ReadonlyMap", "WeakMap"), "Map"),
    **dict.fromkeys(("ReadonlySet", "WeakSet"), "Set"),
    **dict.fromkeys(("Iterator", "IterableIterator", "Generator", "AsyncIterable", "AsyncIterator"), "Iterable"),
    **dict.fromkeys(("AsyncIterableIterator", "AsyncGenerator", "MapIterator", "SetIterator"), "Iterable"),
    **dict.fromkeys(("MutableRefObject", "Ref", "ShallowRef", "ComputedRef"), "RefObject"),
    **dict.fromkeys(("FunctionComponent", "ComponentType", "VFC"), "FC"),
    **dict.fromkeys(("Required", "Readonly", "NonNullable", "NoInfer", "Pick", "Omit", "PropsWithChildren"), "Partial"),
    "PromiseLike": "Promise",
    "PureComponent": "Component",
    "String": "string",
    "shallowRef": "ref",
    "forwardRef": "memo",
}
STANDARD = b"""
type Partial<T> = T;
type Exclude<T, U> = T extends U ? never : T;
type Extract<T, U> = T extends U ? T : never;
type ReturnType<T> = T extends (...parameters: any) => infer R ? R : never;
type InstanceType<T> = T extends new (...parameters: any) => infer R ? R : never;
type PropertyKey = string;
class Array<T> {
  constructor();
  length: number;
  at(): T; pop(): T; shift(): T; push(...items: T[]): number; unshift(...items: T[]): number;
  slice(): T[]; splice(): T[]; reverse(): T[]; toReversed(): T[]; toSpliced(): T[]; with(): T[]; fill(): T[];
  concat<U>(more: U[]): (T | U)[];
  join(): string; indexOf(): number; includes(): boolean;
  values(): Iterable<T>; entries(): Iterable<[number, T]>;
  sort(by: (a: T, b: T) => number): T[]; toSorted(by: (a: T, b: T) => number): T[];
  forEach(each: (item: T, at: number, all: T[]) => void): void;
  some(test: (item: T, at: number, all: T[]) => void): boolean;
  every(test: (item: T, at: number, all: T[]) => void): boolean;
  findIndex(test: (item: T, at: number) => void): number; findLastIndex(test: (item: T, at: number) => void): number;
  filter<S extends T>(test: (item: T, at: number, all: T[]) => item is S): S[];
  find<S extends T>(test: (item: T, at: number, all: T[]) => item is S): S;
  findLast<S extends T>(test: (item: T, at: number, all: T[]) => item is S): S;
  map<U>(each: (item: T, at: number, all: T[]) => U): U[];
  flatMap<U>(each: (item: T, at: number, all: T[]) => U | U[]): U[];
  flat(): (T extends (infer U)[] ? U : T)[];
  reduce(step: (sum: T, item: T, at: number) => T): T;
  reduce<U>(step: (sum: U, item: T, at: number) => U, first: U): U;
  reduceRight(step: (sum: T, item: T, at: number) => T): T;
  reduceRight<U>(step: (sum: U, item: T, at: number) => U, first: U): U;
  static from<T>(items: Iterable<T>): T[];
  static from<T, U>(items: Iterable<T>, each: (item: T, at: number) => U): U[];
  static of<T>(...items: T[]): T[];
  static isArray(value: any): value is any[];
}
class Map<K, V> {
  constructor(entries: Iterable<[K, V]>);
  get(): V; set(key: K, value: V): Map<K, V>; has(): boolean; size: number;
  keys(): Iterable<K>; values(): Iterable<V>; entries(): Iterable<[K, V]>;
  forEach(each: (value: V, key: K) => void): void;
}
class Set<T> {
  constructor(items: Iterable<T>);
  add(item: T): Set<T>; has(): boolean; size: number;
  keys(): Iterable<T>; values(): Iterable<T>;
  forEach(each: (item: T) => void): void;
}
class WeakRef<T> { constructor(target: T); deref(): T }
class Proxy<T> { constructor(target: T) }
interface Iterable<T> {
  next(): { value: T };
  toArray(): T[];
  forEach(each: (item: T) => void): void;
  filter(test: (item: T) => void): Iterable<T>; find(test: (item: T) => void): T;
  map<U>(each: (item: T) => U): Iterable<U>;
}
class Promise<T> {
  constructor(start: (resolve: (value: T) => void, reject: () => void) => void);
  then<U>(done: (value: T) => U): Promise<Awaited<U>>;
  catch(): Promise<T>; finally(): Promise<T>;
  static resolve<T>(value: T): Promise<Awaited<T>>;
  static all<A, B>(all: [A, B]): Promise<[Awaited<A>, Awaited<B>]>;
  static all<A, B, C>(all: [A, B, C]): Promise<[Awaited<A>, Awaited<B>, Awaited<C>]>;
  static all<A, B, C, D>(all: [A, B, C, D]): Promise<[Awaited<A>, Awaited<B>, Awaited<C>, Awaited<D>]>;
  static all<T>(all: Iterable<T>): Promise<Awaited<T>[]>;
  static race<T>(all: Iterable<T>): Promise<Awaited<T>>;
  static any<T>(all: Iterable<T>): Promise<Awaited<T>>;
}
namespace Object {
  function keys(): string[];
  function values<T>(object: T): T[string][];
  function entries<T>(object: T): [string, T[string]][];
  function fromEntries<T>(entries: Iterable<[string, T]>): Record<string, T>;
  function assign<A, B>(target: A, first: B): B & A;
  function assign<A, B, C>(target: A, first: B, second: C): C & B & A;
  function create<T>(prototype: T): T;
  function freeze<T>(object: T): T;
  function seal<T>(object: T): T;
}
namespace JSON { function stringify(): string }
function structuredClone<T>(value: T): T;
interface string {
  length: number; split(): string[];
  slice(): string; substring(): string; substr(): string; charAt(): string; concat(): string; repeat(): string;
  trim(): string; trimStart(): string; trimEnd(): string; padStart(): string; padEnd(): string;
  replace(): string; replaceAll(): string; toLowerCase(): string; toUpperCase(): string; toString(): string;
}
"""
FRAMEWORKS = b"""
type FC<P> = (properties: P) => Element;
class Component<P, S> { props: P; state: S }
interface RefObject<T> { current: T; value: T }
interface Context<T> { Provider: (properties: { value: T }) => Element }
function createContext<T>(value: T): Context<T>;
function useContext<T>(context: Context<T>): T;
function useState<T>(first: T | (() => T)): [T, (next: T | ((previous: T) => T)) => void];
function useRef<T>(first: T): RefObject<T>;
function createRef<T>(): RefObject<T>;
function useMemo<T>(make: () => T): T;
function useCallback<T>(callback: T): T;
function memo<T>(component: T): T;
function inject<T>(token: new () => T): T;
function ref<T>(first: T): RefObject<T>;
function computed<T>(make: () => T): RefObject<T> & (() => T);
function reactive<T>(object: T): T;
"""
STANDARD_GLOBALS = frozenset(re.findall(r"^\w+ (\w+)", STANDARD.decode(), re.MULTILINE))
"""A project that declares one of these only adds to it, or fills it in for old engines."""


@cache
def library() -> dict[str, tuple[Entry, ...]]:
    """The entries by key. They have no ids, so no edge leads to them."""
    facts = Facts(file_facts.Facts(0, LIBRARY_PATH, 0))
    extract_source(SourceFile(LIBRARY_PATH, STANDARD + FRAMEWORKS, "typescript", {}), facts)
    entries: dict[str, tuple[Entry, ...]] = {}
    for key, entry in facts.entries:
        entry.id, entry.flags, entry.key, entry.path = 0, 0, key, LIBRARY_PATH
        entries[key] = (*entries.get(key, ()), entry)
    return entries


def library_entries(name: str) -> tuple[Entry, ...]:
    return library().get(LIBRARY_PATH + OWN + SAME_AS.get(name, name), ())
