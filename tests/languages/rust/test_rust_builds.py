"""What depends on the build: `cfg` twins, files that several crates share, and what macros define."""

from support.graph import check

MANIFEST = """
        --- Cargo.toml
        [package]
        name = "app"
        edition = "2021"
        [features]
        color = []
        fancy = ["color"]
"""


def test_a_caller_leads_to_the_twin_that_is_built_with_it(tmp_path):
    check(
        tmp_path,
        MANIFEST
        + """
        --- src/lib.rs
        #[cfg(feature = "color")] fn paint() {} // #color
        #[cfg(not(feature = "color"))] fn paint() {} // #plain
        #[cfg(unix)] const SEPARATOR: char = '/'; // #unix
        #[cfg(windows)] const SEPARATOR: char = ';'; // #windows
        fn anywhere() {
            paint(); // @calls paint#plain @may_call paint#color
            SEPARATOR; // @reads SEPARATOR#unix, SEPARATOR#windows
            #[cfg(feature = "color")]
            paint(); // @calls paint#color @may_call none
            #[cfg(target_os = "windows")]
            { SEPARATOR } // @reads SEPARATOR#windows
            paint(); // @calls paint#plain @may_call paint#color
        }
        #[cfg(feature = "fancy")]
        fn implied() { paint() } // @calls paint#color @may_call none
        #[cfg(any(windows, feature = "color"))]
        fn perhaps() { paint() } // @calls paint#plain @may_call paint#color
        macro_rules! colored { ($($item:item)*) => { $( #[cfg_attr(all(), cfg(feature = "color"))] $item )* } }
        colored! { fn tint() {} } // #color
        #[cfg(not(feature = "color"))] fn tint() {} // #plain
        #[cfg(feature = "color")] mod inner;
        mod plain;
        --- src/plain.rs
        #![cfg(not(feature = "color"))]
        fn run() { super::paint() } // @calls paint#plain @may_call none
        --- src/inner.rs
        fn run() {
            super::paint(); // @calls paint#color @may_call none
            super::tint(); // @calls tint#color @may_call none
        }
        """,
    )


def test_twins_behind_globs_and_types(tmp_path):
    check(
        tmp_path,
        MANIFEST
        + """
        --- src/lib.rs
        #[cfg(unix)] mod unix;
        #[cfg(windows)] mod windows;
        #[cfg(unix)] use unix::*;
        #[cfg(windows)] use windows::*;
        fn run(file: File) {
            open(); // @calls open#unix @may_call open#windows
            file.close(); // @calls close#unix @may_call close#windows
        }
        #[cfg(windows)]
        fn there(file: File) { file.close() } // @calls close#windows @may_call none
        struct Error;
        impl From<u8> for Error { fn from(_: u8) -> Error {} } // #byte
        #[cfg(feature = "color")]
        impl From<char> for Error { fn from(_: char) -> Error {} } // #char
        fn convert() { Error::from(other::value()) } // @calls none @may_call from#byte, from#char
        --- src/unix.rs
        pub fn open() {} // #unix
        pub struct File;
        impl File { pub fn close(self) {} } // #unix
        --- src/windows.rs
        pub fn open() {} // #windows
        pub struct File;
        impl File { pub fn close(self) {} } // #windows
        """,
    )


def test_a_file_that_two_crates_declare(tmp_path):
    check(
        tmp_path,
        MANIFEST
        + """
        --- src/lib.rs
        mod shared; mod tools;
        fn name() {} // #library
        --- src/main.rs
        mod shared; mod tools;
        fn name() {} // #binary
        --- src/tools.rs
        pub fn tool() {}
        --- src/shared.rs
        fn run() {
            crate::name(); // @calls none @may_call name#library, name#binary
            super::tools::tool(); // @calls tool
        }
        """,
    )


def test_types_and_statics_that_macros_define(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        macro_rules! signs {
            ($($text:tt pub struct $name:ident)*) => { $( pub struct $name; impl $name { fn text(&self) {} } )* };
        }
        signs! { "+" pub struct Plus "-" pub struct Minus "*" pub struct Star }
        macro_rules! counted { (struct $name:ident;) => { struct $name; impl $name { fn count() {} } } }
        counted! { struct Sheep; }
        struct Key<T>(T);
        impl<T> Key<T> { fn get(&self) -> T {} }
        macro_rules! key { (static $name:ident: $type:ty;) => { $crate::one_key!($name, $type); } }
        macro_rules! one_key { ($name:ident, $type:ty) => { static $name: $crate::Key<$type> = make(); } }
        key! { static SIGN: Plus; }
        fn run(minus: Minus, star: &Star) {
            minus.text(); // @calls text
            star.text(); // @calls text
            Sheep::count(); // @calls count
            SIGN.get().text(); // @calls Key::get, text
            thread_local!(static LAST: Star = make());
            LAST.with(|star| star.text()); // @calls text @reads LAST
        }
        """,
    )


def test_the_safety_of_foreign_items(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        struct Clock;
        impl Clock { fn read(&self) {} }
        unsafe extern "C" {
            pub safe static CLOCK: Clock;
            safe fn tick();
            pub(crate) unsafe static SPARE: Clock;
        }
        fn run() { tick(); CLOCK.read(); SPARE; } // @calls tick, Clock::read @reads CLOCK, SPARE
        """,
    )
