import pytest
from support import write_project
from support.graph import check, export

from bearings.languages.cpp.link import conversions


def test_constraints_choose_among_overloads(tmp_path):
    check(
        tmp_path,
        """
--- a.cc
template <class T> using IfWhole = typename std::enable_if<std::is_integral<T>::value || std::is_enum_v<T>, int>::type;
template <class T, IfWhole<T> = 0> long ticks(T n);                                        // #whole
template <class T> std::enable_if_t<std::is_floating_point<T>::value, long> ticks(T n);    // #real
template <class T> concept Number = std::is_arithmetic_v<T>;
template <Number T> void show(T);                                                          // #number
template <class T> requires (!Number<T>) void show(T);                                     // #other
template <class T, class = void> struct is_locale : std::false_type {};
template <class T> struct is_locale<T, std::void_t<decltype(T::classic())>> : std::true_type {};
template <class L, LIB_ENABLE_IF(is_locale<L>::value)> void print(L, int);                 // #locale
void print(long, long);                                                                    // #plain
template <class T> T&& fake();
template <class T> struct Slot {
  T value_or(T&& fallback);                                                                // #value
  template <class F, class R = decltype(fake<F>()())> R value_or(F&& make);                // #maker
};
enum Level { low }; struct Label {};
void use(Slot<long>& slot, Unknown unknown) {
  ticks(3);                 // @calls ticks#whole
  ticks(low);               // @calls ticks#whole
  ticks(0.5);               // @calls ticks#real
  ticks(unknown);           // @calls none @may_call ticks#whole, ticks#real
  show(1);                  // @calls show#number
  show(Label());            // @calls show#other, Label
  print(1, 2);              // @calls print#plain
  slot.value_or(80);        // @calls value_or#value
}
""",
    )


def test_reference_qualifiers_and_dependent_types(tmp_path):
    check(
        tmp_path,
        """
--- a.cc
struct Label { int id() const; };
struct Box {
  const Label& label() const&;               // #kept
  Label label() &&;                          // #moved
};
Box make();
template <class T> struct Traits { using type = T; };
template <class T> using Same = typename Traits<T>::type;
template <class T> struct Wrapper : Same<T> { typename T::Part part(); };
struct Whole { using Part = Label; void run(); };
void use(Box box, Wrapper<Whole> wrapper) {
  box.label().id();                          // @calls label#kept, id
  make().label();                            // @calls make, label#moved
  std::move(box).label();                    // @calls label#moved
  wrapper.run();                             // @calls Whole::run
  wrapper.part().id();                       // @calls part, id
}
""",
    )


def test_what_macros_declare(tmp_path):
    check(
        tmp_path,
        """
--- macros.h
#define ENTRY(name) int name(void)
#define GETTER(type, name) type get_##name() const { audit(); return name##_; }
#define FORCE_INLINE(...) inline __VA_ARGS__ __attribute__((always_inline))
#define HOLDS(type) template <> struct Holder<type> { static int get(); }
#define SCRIPT(name) void script_##name(void)
void audit();
template <class T> struct Holder { static int get(); };
--- a.cc
#include "macros.h"
ENTRY(read_clock) { return 1; }
SCRIPT(tick) {}
HOLDS(char);                                 // #char
struct Gauge {
  GETTER(int, size)                          // @calls GETTER, audit
  FORCE_INLINE(int level(int scale) const);
  virtual int poll(int);
  int size_;
};
struct Fake : Gauge {
  MOCK_METHOD(int, poll, (int), (override)); // @overrides Gauge::poll
  MOCK_CONST_METHOD1(peek, Gauge*(int));
};
MATCHER_P(HasSize, size, "") { return true; }
void use(Gauge& gauge, Fake& fake) {
  read_clock();                              // @calls read_clock
  tick();                                    // @calls none
  gauge.get_size();                          // @calls Gauge::get_size
  fake.peek(1)->level(2);                    // @calls Fake::peek, Gauge::level
  Holder<char>::get();                       // @calls get#char
  EXPECT_CALL(fake, poll(HasSize(1)));       // @references Fake::poll @calls HasSize
  HasSize(1);                                // @calls HasSize
}
""",
    )


def test_destructors_run_where_a_life_ends(tmp_path):
    check(
        tmp_path,
        """
--- a.cc
struct Lease { ~Lease(); };
struct Base { virtual ~Base(); };
struct Holder { Lease lease; Lease* other; static Base shared; };
struct Job : Base { std::unique_ptr<Lease> lease; ~Job() {} }; // @calls ~Base, ~Lease @overrides ~Base
Lease make();
void use(Base* base, Lease& lent) {
  auto made = make();                        // @calls make, ~Lease
  Holder holder;                             // @calls Holder, ~Lease
  Lease& same = lent; Lease* none = &lent;   // @calls none
  std::shared_ptr<Lease> shared;             // @calls none @may_call ~Lease
  delete base;                               // @calls ~Base
}
""",
    )


def test_an_edge_that_depends_on_the_build_is_not_the_only_one(tmp_path):
    check(
        tmp_path,
        """
--- a.cc
#ifdef _WIN32
void pause(unsigned long);                   // #windows
#else
void pause(long);                            // #unix
#endif
#ifdef HAVE_VENDOR
using ::vendor::is_even;
#else
bool is_even(int n);
#endif
#ifdef __cpp_lib_clamp
using std::clamp;
#else
int clamp(int n);
#endif
void use() {
  pause(1);                                  // @calls pause#unix @may_call pause#windows
  is_even(1);                                // @calls is_even
  clamp(1);                                  // @calls none @may_call clamp
}
--- loop.c
#ifdef HAVE_EPOLL
#include "epoll.c"
#else
#include "select.c"
#endif
void loop(void) { wait_once(); }             // @calls none @may_call wait_once#epoll, wait_once#select
--- epoll.c
static void wait_once(void) {}               // #epoll
--- select.c
static void wait_once(void) {}               // #select
""",
    )


def test_what_a_file_does_not_include_does_not_replace_what_it_calls(tmp_path):
    check(
        tmp_path,
        """
--- compat/old.c
int snprintf(char* out, unsigned long size, const char* format, ...) { return 0; }
--- deps/rename.h
#define text_len other_len
#define close hooked(close)
int other_len(const char*);
--- text.h
int text_len(const char*);
--- a.c
#include <stdio.h>
#include "text.h"
void use(char* out) {
  snprintf(out, 8, "hi"); close(0);          // @calls none @may_call none
  text_len(out);                             // @calls text_len @may_call none
}
""",
    )


def test_cuda_launches(tmp_path):
    check(
        tmp_path,
        """
--- a.cu
template <int N> __global__ void blur(float* p) {}
__global__ void wipe(float* p) {}
int blocks();
void run(float* p) {
  blur<16><<<dim3{4, 4}, 256>>>(p);          // @calls blur
  wipe<<<blocks(), 32>>>(p);                 // @calls wipe, blocks
}
""",
    )


@pytest.mark.parametrize(
    "literal", ['"表"'.encode("cp932"), '"ソ\\n能"'.encode("cp932"), '"é\\""'.encode("latin-1"), '"表"'.encode()]
)
def test_a_string_ends_where_its_encoding_says(tmp_path, literal):
    (tmp_path / "a.c").write_bytes(
        b"void say(const char*, int); int next(void);\nvoid f(void) { say(%b, next()); }\n" % literal
    )
    assert {row["target"]["name"] for row in export(tmp_path) if row["kind"] == "calls"} == {"say", "next"}


@pytest.mark.parametrize(
    ("declaration", "call"),
    [("void put(T{n} value);", "put(value);"), ("Out& operator<<(Out&, const T{n}&);", "out << value;")],
)
def test_overloads_are_not_each_compared_with_each_call(tmp_path, monkeypatch, declaration, call):
    compared = []
    cost = conversions.cost
    monkeypatch.setattr(conversions, "cost", lambda *given: compared.append(given) or cost(*given))
    each = f"struct T{{n}} {{{{}}}}; {declaration} void use{{n}}(Out& out, T{{n}} value) {{{{ {call} }}}}\n"
    rows = export(write_project(tmp_path, "--- a.cc\nstruct Out {};\n" + "".join(each.format(n=n) for n in range(200))))
    calls = [row for row in rows if row["kind"] == "calls"]
    assert [row["target"]["line"] for row in calls] == [row["line"] for row in calls]
    assert len(calls) == 200
    assert len(compared) <= 200 * 10


def test_a_definition_is_not_that_of_an_overload_with_a_const_pointee(tmp_path):
    rows = check(
        tmp_path,
        """
--- a.h
void print(const char* text);                // #const
inline void print(char* text) {}
inline void use(const char* text) { print(text); } // @calls print#const
""",
    )
    assert [row["line"] for row in rows if row.get("name") == "print"] == [1, 2]
