"""Calls, resolved by the types of their receivers and arguments."""

import textwrap

from support.graph import check

TYPES = """
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::{cell::RefCell, rc::Rc, sync::{Arc, Mutex}};
#[derive(Clone, Default)]
struct A;
struct B;
impl A { fn go(&self) {} fn b(&self) -> B { B } fn new() -> Self { A } fn len(&self) {} }
impl B { fn go(&self) {} }
"""


def check_crate(root, source):
    return check(root, f"--- src/lib.rs\n{TYPES}{textwrap.dedent(source)}")


def test_receivers_through_pointers_options_and_results(tmp_path):
    check_crate(
        tmp_path,
        """
        type Fallible<T = A> = Result<T, B>;
        struct Holder<T> { inner: T, shared: Arc<Mutex<Vec<A>>>, cell: Rc<RefCell<B>>, pair: (A, B) }
        async fn load() -> std::io::Result<Box<A>> { todo!() }
        async fn run(holder: &mut Holder<B>, maybe: Option<Rc<A>>, result: Fallible, text: String, raw: *mut A) {
            holder.inner.go(); // @calls B::go
            holder.shared.lock().unwrap()[0].go(); // @calls A::go
            holder.shared.lock().unwrap().len(); // @calls none
            holder.cell.borrow_mut().go(); // @calls B::go
            holder.pair.1.go(); // @calls B::go
            maybe.as_ref()?.clone().go(); // @calls A::go
            Arc::clone(&Arc::new(B)).go(); // @calls B::go
            result?.go(); // @calls A::go
            result.unwrap_err().go(); // @calls B::go
            load().await?.go(); // @calls load, A::go
            unsafe { (*raw).go() }; // @calls A::go
            std::mem::take(&mut holder.inner).go(); // @calls B::go
            A::default().go(); // @calls A::go
            text.len(); // @calls none @may_call none
            mystery().go(); // @calls none
        }
        """,
    )


def test_patterns(tmp_path):
    check_crate(
        tmp_path,
        """
        enum Shape<T> { One(A, B), Named { left: A, right: T }, Empty }
        struct Pair { first: A, second: B }
        impl<T> Shape<T> {
            fn own(&self) { if let Self::One(_, b) = self { b.go() } } // @calls B::go
        }
        fn run(shape: &Shape<B>, maybe: Option<Result<A, B>>, all: &[A], Pair { second, .. }: Pair) {
            second.go(); // @calls B::go
            match shape {
                Shape::One(x, _) | Shape::Named { left: x, .. } if x.b().ok() => x.go(), // @calls A::b, A::go
                Shape::One(.., x) => x.go(), // @calls B::go
                Shape::Named { ref right, .. } => right.go(), // @calls B::go
                Shape::Empty => x.go(), // @calls none
            }
            if let Some(Err(x)) = maybe { x.go() } // @calls B::go
            else { x.go() } // @calls none
            let Some(Ok(x)) = maybe else { return };
            x.go(); // @calls A::go
            { let x = x.b(); x.go(); } // @calls A::b, B::go
            x.go(); // @calls A::go
            while let [first, rest @ ..] = all { first.go(); rest.len(); } // @calls A::go
            let (a, (b, _)) = (A, (B, 1));
            b.go(); // @calls B::go
            let (&_, &ref c) = (&A, &B);
            c.go(); // @calls B::go
            let chosen = match 1 { 0 => return, 1 => None, _ => Some(B) };
            chosen.unwrap().go(); // @calls B::go
        }
        """,
    )


def test_closures_and_iterators(tmp_path):
    check_crate(
        tmp_path,
        """
        struct Numbers;
        impl Iterator for Numbers { type Item = B; fn next(&mut self) -> Option<B> { None } }
        fn each<F, R>(f: F) -> R where F: FnMut(&A) -> R { todo!() }
        fn run(list: Vec<A>, map: &HashMap<A, B>, queue: VecDeque<B>, make: impl Fn() -> A, boxed: Box<dyn Fn() -> B>) {
            for x in &list { x.go() } // @calls A::go
            for (_, value) in map { value.go() } // @calls B::go
            for (_, (x, _)) in queue.iter().zip(&list).enumerate() { x.go() } // @calls B::go
            list.iter().filter(|x| true).map(|x| x.b()).for_each(|x| x.go()); // @calls A::b, B::go
            list.iter().map(A::b).last().unwrap().go(); // @calls B::go @references A::b
            list.iter().map(A::b).collect::<Vec<_>>()[0].go(); // @calls B::go
            let all: BTreeMap<_, _> = list.iter().map(|x| (1, B)).collect();
            all[&1].go(); // @calls B::go
            list[1..].len(); // @calls none
            map.get(&A).map_or(0, |x| x.go()); // @calls B::go
            for x in Numbers { x.go() } // @calls B::go
            Numbers.next(); // @calls Numbers::next
            Numbers.skip(1).next().unwrap().go(); // @calls B::go
            each(|x| x.b()).go(); // @calls each, A::b, B::go
            each(&|x| x.go()); // @calls each, A::go
            let typed: fn(&B) = |x| x.go(); // @calls B::go
            make().go(); // @calls A::go
            boxed().go(); // @calls B::go
            outside::each(|x| x.go()); // @calls none
        }
        """,
    )


def test_types_that_later_uses_tell(tmp_path):
    check_crate(
        tmp_path,
        """
        struct Options { b: B }
        impl Default for B { fn default() -> B { B } }
        impl From<A> for B { fn from(_: A) -> B { B } } // #a
        impl From<&str> for B { fn from(_: &str) -> B { B } } // #str
        impl From<A> for String { fn from(_: A) -> String { todo!() } }
        impl std::str::FromStr for B { fn from_str(_: &str) -> Result<B, ()> { todo!() } }
        fn fill(_: &mut Vec<B>) {}
        fn run() -> B {
            let mut stack = vec![];
            let mut last = None;
            loop {
                if let Some(top) = stack.pop() { top.go() } // @calls A::go
                last.unwrap().go(); // @calls B::go
                stack.push(A);
                last = Some(B);
            }
            let mut filled = Vec::new();
            fill(&mut filled);
            filled[0].go(); // @calls B::go
            let visit = |x| x.go(); // @calls A::go
            visit(A);
            Options { b: Default::default() }; // @calls B::default @instantiates Options
            let a: A = Default::default(); // @calls none
            B::from(A); // @calls from#a
            B::from("text"); // @calls from#str
            B::from(mystery()); // @calls none @may_call from#a, from#str
            String::from(A); // @calls String::from
            String::from("text"); // @calls none
            String::from(mystery()); // @calls none
            let converted: B = A.into(); // @calls from#a
            let same: B = B.into(); // @calls none
            "text".parse::<B>()?.go(); // @calls B::from_str, B::go
            From::from(A) // @calls from#a
        }
        """,
    )


def test_traits_bounds_and_trait_objects(tmp_path):
    check_crate(
        tmp_path,
        """
        trait Named { fn name(&self) -> A; fn create() -> Self; }
        trait Animal: Named + Clone { // @inherits Named
            fn speak(&self) { self.name(); } // @calls Named::name
            fn go(&self) {}
        }
        impl dyn Animal { fn erased(&self) {} }
        impl Named for B { // @inherits Named
            fn name(&self) -> A { Self::create(); A } // @calls B::create @overrides Named::name
            fn create() -> B { B }
        }
        impl Animal for B {}
        fn pet() -> impl Animal { B }
        struct Cage<T>(T);
        impl<T> Cage<T> {
            fn bounded(&self) where T: Animal { self.0.speak() } // @calls Animal::speak
            fn unbounded(&self) { self.0.speak() } // @calls none
        }
        impl Cage<A> { fn open(&self) {} } // #a
        impl Cage<B> { fn open(&self) {} } // #b
        fn run<T: Animal>(t: &T, boxed: Box<dyn Animal + Send>, cage: Cage<B>) {
            t.clone().name().go(); // @calls Named::name, A::go
            T::create().speak(); // @calls Named::create, Animal::speak
            boxed.name(); // @calls Named::name
            boxed.erased(); // @calls erased
            pet().speak(); // @calls pet, Animal::speak
            B.name(); // @calls B::name
            B.speak(); // @calls Animal::speak
            B.go(); // @calls B::go
            <B as Animal>::go(&B); // @calls Animal::go
            Named::name(&B); // @calls B::name
            A.speak(); // @calls none
            cage.open(); // @calls open#b
        }
        """,
    )


def test_a_trait_must_be_in_scope_and_its_impl_must_apply(tmp_path):
    check_crate(
        tmp_path,
        """
        mod text { pub trait Shout { fn shout(&self); fn len(&self) {} } impl Shout for str { fn shout(&self) {} } }
        trait Pairs: Iterator { fn pairs(self) {} }
        impl<I: Iterator> Pairs for I {}
        trait Kill { fn kill(&mut self); }
        impl Kill for std::process::Child { fn kill(&mut self) { self.kill() } } // @calls none
        trait Marker {}
        impl Marker for A {}
        trait Extra { fn extra(&self); }
        impl<T: Marker> Extra for T { fn extra(&self) {} } // #blanket
        impl std::fmt::Debug for B { fn fmt(&self, f: &mut Formatter) {} } // #debug
        impl std::fmt::Display for B { fn fmt(&self, f: &mut Formatter) {} } // #display
        impl std::fmt::Display for A { fn fmt(&self, f: &mut Formatter) { B.fmt(f) } } // @calls fmt#display
        fn run(list: Vec<A>, name: String) {
            name.shout(); // @calls none
            {
                use text::Shout as _;
                name.shout(); // @calls str::shout
                "text".len(); // @calls none
            }
            list.iter().pairs(); // @calls Pairs::pairs
            list.pairs(); // @calls none
            A.extra(); // @calls extra#blanket
            B.extra(); // @calls none
            std::fmt::Debug::fmt(&B, f); // @calls fmt#debug
        }
        """,
    )


def test_deref_associated_types_aliases_and_operators(tmp_path):
    check_crate(
        tmp_path,
        """
        #[derive(Clone)]
        struct Wrapper<T>(T);
        impl<T> std::ops::Deref for Wrapper<T> { type Target = T; fn deref(&self) -> &T { &self.0 } }
        impl Clone for B { fn clone(&self) -> B { B } }
        impl std::ops::Add for A { type Output = B; fn add(self, _: A) -> Self::Output { B } }
        impl std::ops::Index<u8> for B { type Output = A; fn index(&self, _: u8) -> &A { &A } }
        trait Walk { fn walk(&self); }
        trait Source { type Out: Walk; const FIRST: Self::Out; fn out(&self) -> Self::Out; }
        impl Source for A { type Out = B; const FIRST: B = B; fn out(&self) -> Self::Out { B } }
        type Other = A;
        impl Other { fn aliased(&self) {} }
        type List = Vec<B>;
        use Walk as Stroll;
        impl Stroll for List { fn walk(&self) {} } // #list
        fn stroll(list: Vec<B>) { list.walk() } // @calls walk#list
        fn first<S: Source>(source: S) -> S::Out { source.out() }
        fn run<S: Source, I>(wrapper: Wrapper<B>, source: S, items: I) where I: IntoIterator<Item = A> {
            wrapper.go(); // @calls B::go
            wrapper.clone(); // @calls none
            (*wrapper).clone(); // @calls B::clone
            source.out().walk(); // @calls Source::out, Walk::walk
            first(A).go(); // @calls first, B::go
            A::FIRST.go(); // @calls B::go
            for item in items { item.go() } // @calls A::go
            A.aliased(); // @calls aliased
            Other::new(); // @calls A::new
            (A + A).go(); // @calls A::add, B::go
            B[0].go(); // @calls B::index, A::go
            1 + mystery(); // @calls none
        }
        """,
    )


def test_a_derive_implements_its_trait(tmp_path):
    check_crate(
        tmp_path,
        """
        trait Encode { fn encode(&self) -> A; }
        #[derive(Debug, Encode)] // @inherits Encode
        struct Derived;
        fn run() {
            Derived.encode().go(); // @calls Encode::encode, A::go
            B.encode(); // @calls none
        }
        """,
    )


def test_calls_in_and_of_macros(tmp_path):
    check_crate(
        tmp_path,
        """
        macro_rules! attempt { ($e:expr) => { match $e { Ok(value) => value, Err(error) => return fail(error) } } }
        macro_rules! all { ($($e:expr),*) => { $( $crate::fail($e); )* } } // @calls fail
        fn fail() {}
        lazy_static! { static ref GLOBAL: B = A::new().b(); } // @calls A::new, A::b
        thread_local!(static LOCAL: RefCell<A> = RefCell::new(A));
        wrap_items! { fn wrapped() {} }
        fn run(a: A, result: Result<B, ()>, maybe: Option<B>) {
            assert_eq!(
                a.go(), // @calls A::go
                format!("fail() {}", name = vec![a.b(); 2][0].go()), // @calls A::b, B::go
            );
            println!("{} fail()", a); // @calls none
            matches!(maybe, Some(x) if x.go()); // @calls B::go
            attempt!(result).go(); // @calls attempt, B::go
            json!({"key": a.go(), "list": [{"inner": fail()}]}); // @calls A::go, fail
            info!(?a, field = %a.b(), "text"); // @calls A::b
            select! { value = a.go() => { fail() } } // @calls A::go, fail
            quote! { fail() }; // @calls none
            GLOBAL.go(); // @calls B::go
            LOCAL.with(|cell| cell.borrow().go()); // @calls A::go
            wrapped(); // @calls wrapped
        }
        """,
    )


def test_an_impl_in_another_file_inherits_from_its_type(tmp_path):
    rows = check(
        tmp_path,
        """
        --- src/lib.rs
        mod impls;
        struct Square;
        trait Shape {}
        --- src/impls.rs
        impl crate::Shape for crate::Square {} // @inherits Shape
        """,
    )
    assert [row["source"]["name"] for row in rows if row["kind"] == "inherits"] == ["Square"]


def test_what_macros_define(tmp_path):
    check_crate(
        tmp_path,
        """
        macro_rules! id {
            ($name:ident) => {
                pub struct $name(u32);
                impl $name { pub fn first() -> $name { $name(0) } pub fn owner(&self) -> A { A } }
            }
        }
        macro_rules! register { ($name:ident) => { const _: u8 = 0; } }
        trait Zero { fn zero(&self) -> B; fn len(&self); }
        macro_rules! zero { ($t:ty) => { impl Zero for $t { fn zero(&self) -> B { B } } } }
        id!(NodeId);
        zero!(u8);
        impl NodeId { fn written(&self) {} }
        bitflags! { pub struct Flags: u8 { const ON = 1; } }
        impl Flags { fn describe(&self) {} }
        delegated! {
            trait Store {
                @section types
                type Key: Zero;
                fn key(self: &Self) -> Self::Key;
            }
        }
        mod user {
            use super::*;
            register!(A);
            fn run(flags: Flags, store: impl Store, text: &str) {
                NodeId::first().owner().go(); // @calls id!::first, id!::owner, A::go
                NodeId::first().written(); // @calls id!::first, written
                A.owner(); // @calls none
                A.go(); // @calls A::go
                flags.describe(); // @calls describe
                1u8.zero().go(); // @calls Zero::zero, B::go
                text.len(); // @calls none
                (mystery() as std::net::TcpStream).zero(); // @calls none
                store.key().zero(); // @calls Store::key, Zero::zero
            }
        }
        """,
    )


def test_an_impl_in_doubt_leaves_the_trait_certain(tmp_path):
    check_crate(
        tmp_path,
        """
        trait Put<T> { fn put(&self, value: T); }
        impl Put<A> for B { fn put(&self, value: A) {} } // #a
        impl Put<B> for B { fn put(&self, value: B) {} } // #b
        impl Put<A> for std::ops::Range<u8> { fn put(&self, value: A) {} } // #open
        impl Put<A> for std::ops::RangeInclusive<u8> { fn put(&self, value: A) {} } // #closed
        fn run() {
            B.put(B); // @calls put#b
            B.put(mystery()); // @calls Put::put @may_call put#a, put#b
            (0..=9).put(A); // @calls put#closed
        }
        """,
    )


def test_a_named_format_argument_refers_to_nothing(tmp_path):
    check(
        tmp_path,
        """
        --- lib.rs
        fn name() {}
        fn size() {}
        fn show() {
            println!("{name}", name = size()); // @calls size @references none
        }
        """,
    )


def test_one_of_very_many_conversions(tmp_path):
    impls = "".join(
        f"struct S{n}; impl From<S{n}> for E {{ fn from(s: S{n}) -> E {{ E }} }} // #s{n}\n" for n in range(40)
    )
    check(
        tmp_path,
        f"--- lib.rs\nstruct E;\n{impls}"
        "impl<T> From<Vec<T>> for E { fn from(s: Vec<T>) -> E { E } } // #many\n"
        "fn one(s: S31) { E::from(s); } // @calls E::from#s31\n"
        "fn all(s: Vec<S31>) { E::from(s); } // @calls E::from#many\n",
    )


def test_a_shared_reference_cannot_take_the_method_that_mutates(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        struct File;
        trait Read { fn read(&mut self); }
        impl Read for File { fn read(&mut self) {} } // #own
        impl Read for &File { fn read(&mut self) {} } // #shared
        fn run(mut shared: &File, unique: &mut File) {
            shared.read(); // @calls read#shared
            unique.read(); // @calls read#own
        }
        """,
    )
