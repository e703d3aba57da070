"""Uses of types, fields, constants, variants, modules and macros."""

from support.graph import check


def test_types_in_every_position(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        mod shapes { pub struct Dot; pub trait Flat { type Unit; } pub enum Turn { Left } }
        use shapes::{Dot as Speck, Flat}; // @imports_name shapes, Dot, Flat
        const SIZE: usize = 2;
        struct T;
        type Dots = Vec<Speck>; // @uses_type Dot
        struct Board<T: Flat = Dots, const N: usize = SIZE> { // @uses_type Flat, Dots @reads SIZE
            cells: [Option<shapes::Turn>; SIZE], // @uses_type shapes, Turn @reads SIZE
            own: (T, [u8; N]), // @uses_type none @reads none
            unit: T::Unit, // @uses_type Flat::Unit
            call: Box<dyn Fn(&Speck) -> Dots>, // @uses_type Dot, Dots
            sized: Board<u8, SIZE>, // @uses_type Board, SIZE
        }
        impl Flat for Speck { type Unit = T; } // @uses_type Dot, T @inherits Flat
        impl Flat for u8 { type Unit = u8; } // @uses_type Flat
        fn run<F>(_: <Speck as Flat>::Unit) // @uses_type Dot, Flat, Speck::Unit, Flat::Unit
        where F: Flat<Unit = Dots> { // @uses_type Flat, Flat::Unit, Dots
            let all: Dots = Dots::new(); // @uses_type Dots
            all.iter().collect::<Vec<&Speck>>(); // @uses_type Dot
            size_of::<T>() as *const Speck; // @uses_type T, Dot
            |dot: Speck| -> T { T }; // @uses_type Dot, T @reads T
        }
        """,
    )


def test_fields_by_the_type_of_their_holder(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        struct Plan { seats: u8, bus: Box<Bus> }
        struct Bus { seats: u8 }
        impl Bus { fn seats(&self) -> u8 { self.seats } } // @reads Bus::seats @calls none
        enum Trip { Booked { seats: u8 } }
        fn run(plan: &mut Plan, trip: Trip, other: elsewhere::Car) {
            plan.seats = plan.bus.seats; // @writes Plan::seats @reads Plan::bus, Bus::seats
            plan.bus.seats += 1; // @writes Bus::seats @reads Plan::bus
            (plan.seats, plan.bus.seats) = (1, 2); // @writes Plan::seats, Bus::seats
            let mut seats = plan.bus.seats(); // @reads Plan::bus @calls Bus::seats
            seats = other.seats; // @reads none @writes none
            Bus { seats }; // @writes Bus::seats @instantiates Bus
            let Plan { seats: _, .. } = plan; // @reads Plan::seats @uses_type Plan
            let Trip::Booked { seats } = trip; // @reads Booked::seats @uses_type Trip, Booked
            assert_eq!(plan.seats, 1); // @reads Plan::seats
        }
        """,
    )


def test_constants_and_variants(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        mod limits;
        use Light::*; // @imports_name Light
        use limits::shout; // @imports_name limits, limits.rs, shout
        enum Light { Red, Amber(u8), Green = limits::TOP } // @reads TOP
        impl Light { const FIRST: Light = Red; } // @references Red
        static mut COUNT: u8 = 0;
        static lower: u8 = 0;
        static HOOK: fn() = idle; // @references idle
        fn idle() {}
        fn run(light: Light) {
            COUNT += lower; // @writes COUNT @reads lower
            HOOK(); // @reads HOOK
            match light {
                Red | Light::Green => {} // @reads Red, Green @uses_type Light
                Amber(0..=limits::TOP) => {} // @reads TOP @uses_type Amber, limits, limits.rs
                Light::FIRST => {} // @reads FIRST
            }
            matches!(light, Red); // @reads Red
            println!("{COUNT} {{HOOK}}"); // @reads COUNT
        }
        --- src/limits.rs
        pub const TOP: u8 = 9;
        macro_rules! shout { () => { $crate::COUNT } } // @reads COUNT
        pub(crate) use shout;
        """,
    )


def test_what_attributes_name(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        mod hex { pub fn serialize() {} pub fn deserialize() {} }
        fn port() -> u16 { 80 }
        trait Pack {}
        const RETRIES: u8 = 3;
        struct Raw;
        #[serde(try_from = "Raw")] // @references Raw
        #[derive(Debug,
            Pack)] // @inherits Pack
        struct Config {
            #[serde(default = "port", rename = "hex")] // @references port
            first: u16,
            #[cfg_attr(feature = "port", serde(
                skip_serializing_if = "Config::is_plain", // @references is_plain @uses_type Config
                with = "crate::hex", // @references serialize, deserialize @uses_type hex
            ))]
            second: u16,
            #[arg(value_parser = port, default_value_t = RETRIES)] // @references port @reads RETRIES
            third: u8,
            #[option(default = "port", help = "with = port,")] // @references none
            fourth: u8,
        }
        impl Config { fn is_plain() {} }
        struct Port(#[serde(default = "port")] u16); // @references port
        """,
    )
