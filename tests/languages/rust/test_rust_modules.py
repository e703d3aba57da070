"""The module tree, imports and Cargo packages."""

from support import write_project
from support.graph import check, export

from bearings.workspace.store import add_dir

PACKAGE = """
    --- Cargo.toml
    [package]
    name = "my-app"
    edition = "2021"
"""


def test_modules_in_files_folders_and_inline(tmp_path):
    check(
        tmp_path,
        PACKAGE
        + """
    --- src/lib.rs
    mod net; // @imports net.rs
    mod store;
    mod inline { pub mod deep; pub fn run() {} }
    #[path = "other/place.rs"]
    mod moved;
    fn helper() {} // #root
    fn main() {
        net::tcp::open(); // @calls open#tcp
        store::disk::open(); // @calls open#disk
        inline::deep::open(); // @calls open#deep
        self::inline::run(); // @calls inline::run
        moved::child::open(); // @calls open#moved
        open(); // @calls none
        net::store::save(); // @calls none
    }
    --- src/net.rs
    pub mod tcp;
    pub mod store; // @imports none
    fn helper() {} // #net
    --- src/net/tcp.rs
    pub fn open() { // #tcp
        super::helper(); // @calls helper#net
        super::super::helper(); // @calls helper#root
        crate::helper(); // @calls helper#root
        helper(); // @calls none
    }
    --- src/store/mod.rs
    pub mod disk;
    pub fn save() {}
    --- src/store/disk.rs
    pub fn open() {} // #disk
    --- src/inline/deep.rs
    pub fn open() { super::run() } // #deep @calls inline::run
    --- src/other/place.rs
    pub mod child;
    --- src/other/child.rs
    pub fn open() { crate::helper() } // #moved @calls helper#root
    """,
    )


def test_use_trees_globs_and_re_exports(tmp_path):
    check(
        tmp_path,
        PACKAGE
        + """
    --- src/lib.rs
    mod a; mod b; mod prelude;
    use a::{self as first, inner::{deep, Kind::*}, one as uno};
    use prelude::*; // @imports prelude.rs
    use std::mem::swap;
    fn r#match() {}
    fn main() {
        uno(); // @calls one
        first::one(); // @calls one
        deep(); // @calls deep
        two(); // @calls two
        hidden(); // @calls none
        swap(&mut 1, &mut 2); // @calls none
        r#match(); // @calls match
        Small(1).size(); // @calls Kind::Small, Kind::size
        {
            use b::shadow as uno;
            uno(); // @calls shadow
        }
        let deep = || ();
        deep(); // @calls none
    }
    mod tests {
        use super::*;
        fn test() { uno(); two() } // @calls one, two
    }
    --- src/a.rs
    pub use crate::b::*;
    pub fn one() {}
    pub mod inner { pub fn deep() {} pub enum Kind { Small(u8) } impl Kind { pub fn size(&self) {} } }
    --- src/b.rs
    pub use crate::a::*;
    pub fn two() {}
    pub fn shadow() {}
    pub fn swap() {}
    fn hidden() {}
    --- src/prelude.rs
    pub use crate::a::*;
    """,
    )


def test_each_target_is_a_crate_of_its_own(tmp_path):
    check(
        tmp_path,
        PACKAGE
        + """
    [[bin]]
    name = "tool"
    path = "tools/entry.rs"
    --- src/lib.rs
    pub fn run() {} // #lib
    --- src/main.rs
    fn run() {} // #main
    fn main() { crate::run(); } // @calls run#main
    fn other() { my_app::run(); } // @calls run#lib
    --- src/bin/extra.rs
    fn main() { crate::run(); } // @calls none
    --- tools/entry.rs
    mod flags;
    fn main() { flags::parse(); my_app::run() } // @calls parse, run#lib
    --- tools/flags.rs
    pub fn parse() { crate::main() } // @calls main
    --- tests/whole.rs
    mod common;
    fn test() { common::set_up(); } // @calls set_up
    --- tests/common/mod.rs
    pub fn set_up() { my_app::run() } // @calls run#lib
    --- examples/demo.rs
    use my_app::run;
    fn main() { run() } // @calls run#lib
    --- src/not_yet_declared.rs
    fn draft() { crate::run() } // @calls run#lib
    """,
    )


def test_dependencies_of_a_cargo_workspace(tmp_path):
    check(
        tmp_path,
        """
    --- Cargo.toml
    [workspace]
    members = ["crates/*"]
    [workspace.dependencies]
    shared-types = { path = "crates/types" }
    [patch.crates-io]
    forked = { path = "crates/fork" }
    --- crates/app/Cargo.toml
    [package]
    name = "app"
    edition.workspace = true
    [dependencies]
    shared-types.workspace = true
    engine = { package = "core-engine", path = "../engine" }
    forked = "1"
    old = "0.1"
    [target.'cfg(unix)'.dev-dependencies]
    sys-package = { path = "../sys" }
    --- crates/app/src/main.rs
    extern crate engine as motor;
    mod inner { fn run() { motor::go() } } // @calls go#engine
    fn main() {
        shared_types::go(); // @calls go#types
        ::engine::go(); // @calls go#engine
        core_engine::go(); // @calls none
        forked::go(); // @calls go#fork
        sys::go(); // @calls go#sys
        old::go(); // @calls none
        stranger::go(); // @calls none
        engine::shout!(); // @calls shout
    }
    --- crates/types/Cargo.toml
    package.name = "shared-types"
    --- crates/types/src/lib.rs
    pub fn go() {} // #types
    --- crates/engine/Cargo.toml
    package.name = "core-engine"
    lib.path = "engine.rs"
    --- crates/engine/engine.rs
    pub fn go() {} // #engine
    #[macro_export] macro_rules! shout { () => {} }
    --- crates/fork/Cargo.toml
    package.name = "forked"
    --- crates/fork/src/lib.rs
    pub fn go() {} // #fork
    --- crates/sys/Cargo.toml
    package.name = "sys-package"
    lib.name = "sys"
    --- crates/sys/src/lib.rs
    pub fn go() {} // #sys
    --- crates/old/Cargo.toml
    package = { name = "old", version = "0.2.0" }
    --- crates/old/src/lib.rs
    pub fn go() {}
    --- crates/stranger/Cargo.toml
    package.name = "stranger"
    --- crates/stranger/src/lib.rs
    pub fn go() {}
    """,
    )


def test_crates_in_other_roots(tmp_path):
    base = write_project(
        tmp_path.resolve() / "code",
        """
    --- app/Cargo.toml
    package.name = "app"
    dependencies = { near = { path = "../near" }, published = "1.2" }
    --- app/src/main.rs
    fn main() { near::go(); published::go(); }
    --- near/Cargo.toml
    package.name = "near"
    --- near/src/lib.rs
    pub use inner::go;
    mod inner;
    --- near/src/inner.rs
    pub fn go() {}
    --- published/Cargo.toml
    package = { name = "published", version = "1.4.0" }
    --- published/src/lib.rs
    pub fn go() {}
    """,
    )
    for name in ("near", "published"):
        add_dir(str(base / "app"), str(base / name))
    targets = {row["target"]["path"] for row in export(base / "app") if row["kind"] == "calls"}
    assert targets == {str(base / "near/src/inner.rs"), str(base / "published/src/lib.rs")}


def test_imports_of_the_2015_edition_start_at_the_root(tmp_path):
    check(
        tmp_path,
        """
    --- Cargo.toml
    package.name = "old"
    --- src/lib.rs
    mod util { pub fn go() {} } // #outer
    mod user {
        mod util { pub fn go() {} }
        use util::go;
        fn run() { go(); ::util::go() } // @calls go#outer
    }
    """,
    )


def test_the_default_build_chooses_among_conditional_definitions(tmp_path):
    check(
        tmp_path,
        PACKAGE
        + """
    [features]
    default = ["all"]
    all = ["fast"]
    --- src/lib.rs
    #[cfg(not(feature = "fast"))] // #slow
    fn hash() {}
    #[cfg(feature = "fast")] // #fast
    fn hash() {}
    #[cfg(windows)]
    fn only_there() {}
    #[cfg_attr(windows, path = "windows.rs")]
    #[cfg_attr(unix, path = "unix.rs")]
    mod sys;
    cfg_if::cfg_if! {
        if #[cfg(target_os = "macos")] { fn poll() {} } // #kqueue
        else { fn poll() {} } // #epoll
    }
    #[cfg(windows)]
    mod imp { pub fn start() {} }
    #[cfg(not(windows))]
    mod imp { pub fn start() {} } // #portable
    fn start() { imp::start() } // @calls start#portable
    macro_rules! on_windows { ($($item:item)*) => { $( #[cfg(windows)] #[doc(hidden)] $item )* } }
    macro_rules! elsewhere { ($($item:item)*) => { $( #[cfg(not(windows))] $item )* } }
    on_windows! { fn sleep() {} }
    elsewhere! { fn sleep() {} } // #elsewhere
    fn wait() { sleep() } // @calls sleep#elsewhere
    include!("generated.rs");
    fn main() {
        hash(); // @calls hash#fast @may_call hash#slow
        only_there(); // @calls only_there
        sys::open(); // @calls open#unix @may_call open#windows
        poll(); // @calls poll#epoll @may_call poll#kqueue
        generated(); // @calls generated
    }
    --- src/unix.rs
    pub fn open() {} // #unix
    --- src/windows.rs
    pub fn open() {} // #windows
    --- src/generated.rs
    fn generated() { only_there() } // @calls only_there
    """,
    )


def test_a_macro_stays_in_its_module_unless_that_shares_it(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        #[macro_use] mod shared;
        mod private;
        #[macro_use] mod inline { macro_rules! from_inline { () => {} } }
        mod tests { macro_rules! assert_eq { () => {} } }
        macro_rules! from_above { () => {} }
        mod user;
        --- src/shared.rs
        macro_rules! from_shared { () => {} }
        --- src/private.rs
        macro_rules! println { () => {} }
        macro_rules! from_glob { () => {} }
        pub(crate) use from_glob;
        --- src/user.rs
        use crate::private::*;
        fn run() {
            from_inline!(); from_above!(); // @calls from_inline, from_above
            from_shared!(); from_glob!(); // @calls from_shared, from_glob
            assert_eq!(); println!(); // @calls none
        }
        """,
    )
