// How a project's values pass through the standard library. Parameters that tell nothing are left out.
export {};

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
