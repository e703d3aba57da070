import pytest
from support import write_project
from support.graph import check, export, symbols

from bearings.index.live import Index


def test_every_kind_of_symbol(tmp_path):
    found = symbols(
        tmp_path,
        """
        --- a.h
        #ifndef A_H
        #define A_H
        #define LIMIT 4  /* Per table. */
        namespace db::io {
        /// Holds rows.
        /// Not thread-safe.
        template <typename Row>
        class Table : public Base<Row> {
         public:
          explicit Table(int size) : size_(size) {}
          ~Table() = default;
          /** Finds a row. */
          const Row* find(const std::string& key,  // exact
                          int limit = 10) const;
          bool operator==(const Table&) const;
          explicit operator bool() const;
          using Rows = std::vector<Row>;
         private:
          int size_, *cursor_;  // In rows.
          void (*on_close_)(int);
          union { int small_; long large_; };
        };
        union Cell { int number; };
        enum Mode { kRead = 1 << 0, kWrite };
        typedef struct { int x; } Point, *PointRef;
        extern int verbosity;
        std::map<int, int> counts(std::less<int>{});
        }
        #endif
        """,
    )
    rows = {row["name"].removeprefix("db::io::"): row for row in found}
    assert {name: row["type"] for name, row in rows.items()} == {
        "LIMIT": "macro",
        "db": "namespace",
        "db::io": "namespace",
        "Table": "class",
        "Table::Table": "constructor",
        **{f"Table::{name}": "method" for name in ("~Table", "find", "operator==", "operator bool")},
        "Table::Rows": "alias",
        **{f"Table::{name}_": "field" for name in ("size", "cursor", "on_close", "small", "large")},
        "Cell": "union",
        "Cell::number": "field",
        "Mode": "enum",
        "kRead": "enumerator",
        "kWrite": "enumerator",
        "Point": "struct",
        "Point::x": "field",
        "PointRef": "alias",
        "verbosity": "variable",
        "counts": "variable",
    }
    table, find = rows["Table"], rows["Table::find"]
    assert (table["line"], table["end_line"]) == (7, 22)
    assert " ".join(table["doc"].split()) == "Holds rows. Not thread-safe."
    assert table["signature"] == "template <typename Row> class Table : public Base<Row>"
    assert find["signature"] == "const Row* find(const std::string& key, int limit = 10) const"
    assert (find["line"], find["end_line"], find["doc"]) == (13, 14, "Finds a row.")
    assert rows["Table::Table"]["signature"] == "explicit Table(int size)"
    assert [rows[name]["doc"] for name in ("LIMIT", "Table::size_", "Table::on_close_")] == [
        "Per table.",
        "In rows.",
        "",
    ]


def test_every_extension_is_read_and_h_is_cpp(tmp_path):
    suffixes = ["cc", "cpp", "cxx", "c++", "C", "CPP", "cu", "h", "H", "hh", "hpp", "hxx", "inl", "ipp", "tpp", "cppm"]
    project = "".join(f"--- f{n}.{suffix}\nclass C{n} {{ void f(); }};\n" for n, suffix in enumerate(suffixes))
    assert {row["name"] for row in symbols(tmp_path, project)} >= {f"C{n}::f" for n in range(len(suffixes))}


def test_c_may_use_the_keywords_of_cpp_as_names(tmp_path):
    check(
        tmp_path,
        """
        --- device.h
        struct class { void *private; int virtual; void (*delete)(int new); };
        struct device { struct class *class; };
        int try(struct device *this, int new, int namespace);
        static inline void drop(struct device *this) { this->class->delete(1); }  // @calls class::delete
        --- device.c
        #include "device.h"
        int new(int template) { return template; }
        int use(struct device *class) { return try(class, new(1), 0); }  // @calls try, new
        """,
    )


def test_declaration_and_definition_are_one_symbol(tmp_path):
    rows = check(
        tmp_path,
        """
        --- db.h
        namespace db {
        struct Key {};
        typedef unsigned long Size;
        class Table {
         public:
          void put(const Key& key);  // #key
          void put(Size size, bool sync = false);  // #size
          static int count; static Key first;
          struct Rep;
          Rep* rep;
        };
        namespace { class Hidden { void run(); }; }
        int open(const char name[], const int mode = 0);
        }
        --- db.cc
        #include "db.h"
        using namespace db;
        struct Table::Rep { void flush() {} };
        void Table::put(const db::Key&) { put(1); }  // @calls db::Table::put#size
        void db::Table::put(unsigned long int, bool) { rep->flush(); }  // @calls Rep::flush
        int Table::count = open("a");  // @calls db::open
        int db::open(const char* name, int) { return 0; }
        Key Table::first(Other);
        namespace db { namespace { void Hidden::run() { open(""); } } }  // @calls db::open
        """,
    )
    found = [row for row in rows if row["kind"] == "symbol" and row["type"] in ("method", "function")]
    declared = sorted((row["name"], row["path"], row["declared"]["line"]) for row in found if "declared" in row)
    assert declared == [
        ("db::Hidden::run", "db.cc", 12),
        ("db::Table::put", "db.cc", 6),
        ("db::Table::put", "db.cc", 7),
        ("db::open", "db.cc", 13),
    ]
    assert len(found) == 5
    assert [row["source"]["name"] for row in rows if row["kind"] == "calls" and row["line"] == 4] == ["db::Table::put"]


def test_templates_are_one_symbol_and_specialisations_another(tmp_path):
    check(
        tmp_path,
        """
        --- box.h
        template <class T> struct Box { void grow(T by); };  // #primary
        template <> struct Box<bool> { void grow(bool by); };  // #bool
        template <class T> struct Box<T*> { T* grow(); };  // #pointer
        template <class U> void Box<U>::grow(U by) {}  // #body
        inline void Box<bool>::grow(bool) {}  // #bool_body
        struct Item { void use(); };
        --- a.cc
        #include "box.h"
        void f(Box<int> a, Box<bool> b, Box<Item*> c) {
          a.grow(1);  // @calls Box::grow#body
          b.grow(true);  // @calls grow#bool_body
          c.grow()->use();  // @calls grow#pointer, Item::use
        }
        """,
    )


def test_a_function_is_named_by_its_declarator(tmp_path):
    found = symbols(
        tmp_path,
        """
        --- a.cc
        std::string join(const std::vector<std::string>& parts, ns::Separator by) { return {}; }
        const ns::Table<int>* const* lookup(ns::Key key) { return nullptr; }
        void (*handler_for(int signal))(int) { return nullptr; }
        auto later(ns::Key key) noexcept -> decltype(key.get()) { return key.get(); }
        template <class T> requires std::integral<T> [[nodiscard]] T twice(T value) { return value; }
        int (max)(int a, int b) try { return a; } catch (...) { return b; }
        """,
    )
    assert [(row["name"], row["type"]) for row in found] == [
        (name, "function") for name in ("join", "lookup", "handler_for", "later", "twice", "max")
    ]


def test_local_names_stay_local(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        static void helper() {}  // #a
        namespace { void hidden() {} }  // #a
        struct State { void reset() {} };  // #a
        void usage();
        int main() { helper(); hidden(); usage(); }  // @calls helper#a, hidden#a, usage#a
        static void again(State state) { state.reset(); }  // @calls reset#a
        void usage() {}  // #a
        static void only_here() {}
        --- b.cc
        static void helper() {}  // #b
        namespace { void hidden() {} }  // #b
        struct State { void reset() {} };  // #b
        void usage() {}  // #b
        int main() { helper(); hidden(); usage(); }  // @calls helper#b, hidden#b, usage#b
        static void again(State state) { state.reset(); }  // @calls reset#b
        void other() { only_here(); }  // @calls none
        """,
    )


def test_branches_that_share_a_brace_or_a_body(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.c
        int ready(void); int poll(void); int work(void);
        #ifdef _WIN32
        int wide_start(wchar_t *name) {
        #else
        int start(char *name) {
        #endif
        #if FAST
          if (ready()) {  // @calls ready
        #elif SLOW
          if (work()) {  // @calls work
        #else
          if (poll()) {  // @calls poll
        #endif
            work();  // @calls work
          }
        }
        #if 0
        Here isn't code: work(); {
        #endif
        #ifdef A
        void one(void) { ready(); }  // @calls ready
        #else
        void two(void) { poll(); }  // @calls poll
        #endif
        """,
    )
    assert {row["name"] for row in rows if row["kind"] == "symbol"} >= {"wide_start", "start", "one", "two"}
    assert partly_parsed(tmp_path) == []


def test_the_branch_of_an_ordinary_build_wins_a_tie(tmp_path):
    check(
        tmp_path,
        """
        --- port.h
        #ifndef CONFIG_LINUX
        #define CONFIG_LINUX
        struct WinLock { void take(); };
        struct PosixLock { void take(); };
        #if defined(_WIN32) && !defined(__CYGWIN__)
        using Lock = WinLock;
        #else
        using Lock = PosixLock;
        #endif
        inline void use(Lock& lock) { lock.take(); }  // @calls PosixLock::take
        #define yield() sched_yield()
        #endif
        --- a.c
        #include "port.h"
        #ifdef __APPLE__
        static int now(void) { return 1; }
        #else
        static int now(void) { return 2; }  // #other
        #endif
        void wait(void) { yield(); now(); }  // @calls yield, now#other
        """,
    )


def partly_parsed(root):
    index = Index(str(root.resolve()), watch=False, save=False, isolate=False)
    try:
        index.current()
        return [(problem.path, problem.reason) for problem in index.status().partly_parsed]
    finally:
        index.close()


@pytest.mark.parametrize("broken", ["if (first()) {", "first(1, ", "}", "first());", "Foo<int x = ; }", "int a[3;"])
def test_a_syntax_error_costs_little_and_is_reported(tmp_path, broken):
    rows = check(
        tmp_path,
        f"""
        --- a.cc
        namespace app {{
        int first();
        void edited() {{
          first();  // @calls app::first
          {broken}
        }}
        void after() {{ first(); }}  // @calls app::first
        }}
        """,
    )
    assert "app::after" in {row["name"] for row in rows if row["kind"] == "symbol"}
    assert [path for path, _ in partly_parsed(tmp_path)] == ["a.cc"]


def test_literals_and_comments_hide_their_contents(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        int f(); int g();
        const char* text = R"sql(f(); " /* {
        #define X )" )sql";  // @calls none
        int a = 1'000'000 + f() + '"' + '\\'' + '{';  // @calls f
        const char* b = "f() \\" // {"; /* f() */ int c = g();  // @calls g
        """,
    )


@pytest.mark.parametrize(("encoding", "newline"), [("latin-1", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_encodings_and_line_ends_lose_nothing(tmp_path, encoding, newline):
    text = '// Größe.\nint size() { return "é"[0]; }\n#define TWICE \\\n  size() * 2\nint use() { return size(); }\n'
    write_project(tmp_path / "clean", f"--- a.c\n{text}")
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved/a.c").write_bytes(text.replace("\n", newline).encode(encoding))
    clean, saved = ([{**row, "doc": ""} for row in export(tmp_path / name)] for name in ("clean", "saved"))
    assert saved == clean
    assert sum(row["kind"] == "calls" for row in saved) == 2


@pytest.mark.parametrize(
    ("member", "name"),
    [
        ("void operator=(int n) { size_ = n; }", "operator="),
        ("auto operator=(Row&& other) noexcept -> Row& { return *this; }", "operator="),
        ("Row operator,(int n) { return *this; }", "operator,"),
        ("_Node first() { return {}; }", "first"),
        ("_FORCE_INLINE_ int first() { return 0; }", "first"),
        ("::db::Node first() { return {}; }", "first"),
        ("SYNC_AND_ASYNC(Node*, first)(int n) const { return 0; }", "first"),
    ],
)
def test_a_member_after_a_label_does_not_hide_those_after_it(tmp_path, member, name):
    text = f"--- a.h\nclass Row {{\n public:\n  {member}\n  int last() {{ return 0; }}\n}};\n"
    assert [row["name"] for row in symbols(tmp_path, text) if row["type"] == "method"] == [f"Row::{name}", "Row::last"]


@pytest.mark.parametrize("misread", ["int broken = (int n) { return n; }", "int : 3 f() { }"])
def test_what_is_misread_ends_with_its_body_and_is_reported(tmp_path, misread):
    root = write_project(tmp_path, f"--- a.h\nstruct Row {{\n  {misread}\n  int last() {{ return 0; }}\n}};\n")
    assert partly_parsed(root) == [("a.h", "not parsed at line 2")]
    assert "Row::last" in [row.get("name") for row in export(root)]


def test_a_specialisation_is_named_as_people_write_it(tmp_path):
    text = "--- a.h\ntemplate <class T> struct Box;\ntemplate <> struct Box< const db :: Row * > {};\n"
    assert "Box<const db::Row*>" in [row["name"] for row in symbols(tmp_path, text)]
