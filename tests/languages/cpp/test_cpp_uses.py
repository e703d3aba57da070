from support.graph import check


def test_fields_are_told_apart_by_their_class_and_reads_from_writes(tmp_path):
    check(
        tmp_path,
        """
--- a.cc
struct Bus { int seats; };
struct Plan {
  int seats; int rows[4]; int* spare; Bus bus; static int made;
  Plan() : seats(2) {}                       // @writes Plan::seats
  bool full(int used) const { return used >= seats; } // @reads Plan::seats @writes none
  void shadow(int seats) { seats = 1; }      // @writes none
};
void change(Plan* plan, Bus& bus) {
  plan->seats = bus.seats;                   // @writes Plan::seats @reads Bus::seats
  plan->bus.seats += 1;                      // @writes Bus::seats @reads Plan::bus
  ++plan->seats;                             // @writes Plan::seats @reads none
  plan->seats >>= 1;                         // @writes Plan::seats
  plan->rows[1] = 0;                         // @writes Plan::rows
  *plan->spare = 0;                          // @writes none @reads Plan::spare
  Plan::made--;                              // @writes Plan::made @uses_type Plan
}
template <class T> int any(T t) { return t.seats; } // @reads none
""",
    )


def test_types_are_used_in_every_position(tmp_path):
    rows = check(
        tmp_path,
        """
--- a.h
namespace db {
struct Row {}; struct Key {}; struct Table { struct Cursor {}; static Table open(); void scan(); };
template <class T, int N> struct Ring {};
constexpr int kSize = 4;
using Rows = Ring<Row, kSize>;               // @uses_type Ring, Row @reads kSize
typedef void (*Visit)(const Row&, Key);      // @uses_type Row, Key
Row find(Key key);                           // @uses_type Row, Key
class Index { friend struct Table; };        // @uses_type Table
}
--- a.cc
#include "a.h"
using db::Key;                               // @imports_name db::Key
void db::Table::scan() {                     // @uses_type Table
  Table::Cursor* cursor = nullptr;           // @uses_type Table, Cursor
  auto row = static_cast<Row*>(nullptr);     // @uses_type Row
  int size = sizeof(Row);                    // @uses_type Row
  Table::open();                             // @uses_type Table
  Rows();                                    // @uses_type Rows
}
Key* key;                                    // @uses_type db::Key
""",
    )
    users = {row["source"]["name"] for row in rows if row["kind"] == "uses_type" and row["path"] == "a.h"}
    assert users == {"db::Rows", "db::Visit", "db::find", "db::Index", "db::Table::open"}


def test_enumerators_and_macros(tmp_path):
    check(
        tmp_path,
        """
--- limits.h
#define DEPTH 4                              // #main
#define TWICE (DEPTH * 2)                    // @reads DEPTH#main
enum Colour { RED = DEPTH, GREEN };          // @reads DEPTH#main
--- other/limits.h
#define DEPTH 9
--- a.c
#include "limits.h"
#if TWICE > 2                                // @reads TWICE
#endif
int stack[DEPTH];                            // @reads DEPTH#main
void cleanup(void);
int pick(enum Colour colour) {               // @uses_type Colour
  switch (colour) { case GREEN: return RED; } // @reads GREEN, RED
cleanup:                                     // @references none
  return 0;
}
--- b.cc
enum class Mode { Read }; enum class Right { Read }; enum Plain { Loose };
constexpr int bit(int n) { return 1 << n; }
enum Flags { First = bit(0) };               // @calls bit
Mode mode = Mode::Read;                      // @reads Mode::Read @uses_type Mode
int loose = Plain::Loose;                    // @reads Loose
""",
    )


def test_designators_and_opaque_structs(tmp_path):
    check(
        tmp_path,
        """
--- api.h
typedef struct Handle Handle;
struct point { int x, y; };
struct line { struct point from; int x; };
void use(Handle* handle);                    // @uses_type Handle#defined
--- impl.c
#include "api.h"
struct Handle { int x; };                    // #defined
struct line lines[] = {
  [0] = { .from = { .x = 1 } },              // @writes line::from, point::x
  { .x = 2 },                                // @writes line::x
};
int where = offsetof(struct line, x);        // @reads line::x
void set(void) { draw((struct point){ .y = 1 }); } // @writes point::y
--- user.c
#include "api.h"
Handle* kept;                                // @uses_type Handle#defined
""",
    )


def test_a_function_in_a_table_may_be_called_through_its_field(tmp_path):
    rows = check(
        tmp_path,
        """
--- server.c
struct command { const char* name; int (*keys)(void); void (*run)(void); };
#define ROW(name, run) name, 0, run
static void ping(void) {} void get(void) {} void set(void) {} void quit(void) {} void echo(void) {}
struct command table[] = {
  {"get", 0, get},                           // @may_call get
  {.run = &set},                             // @may_call set
  {ROW("quit", quit)},                       // @may_call quit
#include "more.def"
};
void late(struct command* command) { command->run = echo; } // @may_call echo
void dispatch(struct command* command) { command->run(); }  // @calls command::run
--- b.cc
struct Lock { ~Lock(); }; struct Row { void (*run)(); };
Row rows[] = {{WRAP([] { Lock lock; })}};    // @may_call none
--- more.def
{"ping", 0, ping},                           // @may_call ping @references ping
""",
    )
    assert {row["source"]["name"] for row in rows if row["kind"] == "may_call"} == {"command::run"}
