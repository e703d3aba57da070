from support.graph import check


def test_overloads_by_arity_type_and_constness(tmp_path):
    check(
        tmp_path,
        """
        --- a.h
        struct Slice { Slice(const char*); Slice(const std::string&); };
        struct Base {}; struct Derived : Base {};
        enum Mode { kFast };
        void put();  // #none
        void put(int);  // #int
        void put(double);  // #double
        void put(const Slice&);  // #slice
        void put(Base*);  // #base
        void put(Mode);  // #mode
        void put(int, int, bool sync = false);  // #two
        void say(const char*, va_list);  // #list
        void say(const char*, ...);  // #dots
        struct List {
          int& at();  // #mutable
          const int& at() const;  // #const
          void add(const Base&);  // #copy
          void add(Base&&);  // #move
          void look() const { at(); }  // @calls at#const
        };
        --- a.cc
        #include "a.h"
        void use(List& list, const List& fixed, Derived derived, std::string text, Base base, short small) {
          put();  // @calls put#none
          put(small);  // @calls put#int
          put(1.5f);  // @calls put#double
          put(text);  // @calls put#slice
          put(text.c_str());  // @calls put#slice
          put(&derived);  // @calls put#base
          put(kFast);  // @calls put#mode
          put(1, 2);  // @calls put#two
          say("%s", "x");  // @calls say#dots
          list.at();  // @calls at#mutable
          fixed.at();  // @calls at#const
          list.add(base);  // @calls add#copy
          list.add(std::move(base));  // @calls add#move
          list.add(mystery);  // @calls add#copy
          say("", mystery(), 1);  // @calls say#dots
        }
        """,
    )


def test_overloads_that_cannot_be_told_apart_are_possible_calls(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        void put(int);  // #int
        void put(const char*);  // #text
        void put(int, int);
        void changed(int now_needed);
        void use() {
          put(mystery());  // @calls none @may_call put#int, put#text
          changed();  // @calls none @may_call changed
        }
        """,
    )


def test_interfaces_and_overrides(tmp_path):
    check(
        tmp_path,
        """
        --- a.h
        namespace io {
        struct Sink {
          virtual ~Sink();
          virtual void write(int) = 0;  // #int
          virtual void write(const char*) const = 0;  // #text
          void close();
        };
        }
        typedef int Byte;
        struct File : io::Sink {  // @inherits io::Sink
          void write(Byte);  // @overrides Sink::write#int
          void write(const char*) const override;  // @overrides Sink::write#text
          void write(double);  // @overrides none
          void close();  // @overrides none
        };
        struct Log : File, std::ostream {  // @inherits File
          using File::write;
          void write(int) final {  // @overrides File::write
            File::write(1); Sink::close(); flush();  // @calls File::write, Sink::close
          }
        };
        inline void use(io::Sink& sink, Log& log) {
          sink.write(1);  // @calls Sink::write#int
          log.write("a");  // @calls File::write
        }
        """,
    )


def test_functions_used_as_values(tmp_path):
    check(
        tmp_path,
        """
        --- ops.h
        struct ops { int (*read)(int); int (*write)(int); };
        void on_exit_run(void (*)(void));
        --- a.c
        #include "ops.h"
        static int my_read(int fd) { return fd; }
        static int my_write(int fd) { return fd; }
        static void cleanup(void) {}
        static const struct ops table = {
          .read = my_read,  // @references my_read
          .write = &my_write,  // @references my_write
        };
        int use(const struct ops *ops, int my_write) {
          on_exit_run(cleanup);  // @references cleanup @calls on_exit_run
          return ops->read(my_write);  // @references none @calls ops::read
        }
        module_exit(cleanup);  // @references cleanup
        """,
    )


def test_an_unknown_or_outside_receiver_is_never_a_fact(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        struct Buffer { void append(int); };
        template <class T> void use(T any, std::string text, QString other, Buffer buffer) {
          text.append(1);  // @calls none @may_call none
          other.append(1);  // @calls none @may_call none
          any.append(1);  // @calls none @may_call Buffer::append
          mystery().append(1);  // @calls none @may_call Buffer::append
          buffer.append(1);  // @calls Buffer::append
        }
        """,
    )


def test_a_field_decides_and_not_the_enclosing_method(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        struct Mailer { void send(); };
        struct Service {
          void send() {
            this->mailer.send();  // @calls Mailer::send
            later->send();  // @calls Mailer::send
            socket.send();  // @calls none
            send();  // @calls Service::send
          }
          Mailer mailer; std::unique_ptr<Mailer> later; net::Socket socket;
        };
        """,
    )


def test_auto_containers_and_smart_pointers(tmp_path):
    check(
        tmp_path,
        """
        --- a.h
        struct Job { void run(); Job* next(); };
        struct Key { void show() const; };
        using Jobs = std::vector<std::shared_ptr<Job>>;
        template <class V> using ByKey = std::unordered_map<Key, V>;
        struct Queue : std::map<int, Job> {};
        inline auto first(Jobs& jobs) { return jobs.front(); }
        --- a.cc
        #include "a.h"
        void use(Jobs jobs, ByKey<Job*> by_key, std::optional<Job> maybe, std::weak_ptr<Job> weak, Queue queue) {
          for (const auto& job : jobs) job->next()->run();  // @calls Job::next, Job::run
          for (auto& [key, job] : by_key) { key.show(); job->run(); }  // @calls Key::show, Job::run
          for (auto it = jobs.begin(); it != jobs.end(); ++it) (*it)->run();  // @calls Job::run
          if (auto found = by_key.find({}); found != by_key.end()) found->second->run();  // @calls Job::run
          jobs[0].get()->run();  // @calls Job::run
          jobs[0].reset();  // @calls none
          maybe.value().run();  // @calls Job::run
          weak.lock()->run();  // @calls Job::run
          std::make_unique<Job>()->run();  // @calls Job, Job::run
          first(jobs)->run();  // @calls first, Job::run
          Queue::iterator at = queue.begin(); at->second.run();  // @calls Job::run
          static_cast<Job*>(nullptr)->run();  // @calls Job::run
          ((Job*)0)->run();  // @calls Job::run
          (jobs.empty() ? nullptr : by_key[{}])->run();  // @calls Job::run
          std::get<1>(std::make_tuple(1, *maybe)).run();  // @calls Job::run
        }
        """,
    )


def test_the_projects_own_templates(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        struct Job { void run(); };
        template <class T> struct Ref { T* operator->() const; };
        template <class T, class Held = Ref<T>> struct List {
          struct Cursor { T& operator*(); };
          Cursor begin();
          Held operator[](int);
        };
        template <class Base> struct Timed : Base {};
        template <class To, class From> To* down(From*);
        template <class T> const T& same(const T&);
        void use(List<Job>& list, Timed<Job>& timed, void* raw, Job& job) {
          for (auto& item : list) item.run();  // @calls Job::run
          list[0]->run();  // @calls operator[], Job::run
          timed.run();  // @calls Job::run
          down<Job>(raw)->run();  // @calls down, Job::run
          same(job).run();  // @calls same, Job::run
        }
        """,
    )


def test_lambdas_and_shadowing(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.cc
        struct A { void go(); }; struct B { void go(); };
        void step();
        void use(A item, std::function<B*()> make) {
          auto wrap = [&, copy = item](B& item) { item.go(); copy.go(); return &item; };  // @calls B::go, A::go
          wrap({})->go();  // @calls B::go
          make()->go();  // @calls B::go
          { B& item = *make(); item.go(); }  // @calls B::go
          for (B& item : mystery) item.go();  // @calls B::go
          item.go();  // @calls A::go
          auto step = [] {};
          step();  // @calls none
          struct Local { void go() {} } local;
          local.go();  // @calls Local::go
          if (1 < count(item) || limit > (2)) item.go();  // @calls A::go
        }
        """,
    )
    assert {row["source"]["name"] for row in rows if row["kind"] == "calls"} == {"use"}


def test_constructors_and_operators(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        namespace geo {
        struct Point {
          Point();  // #default
          Point(int, int);  // #two
          Point operator+(const Point&) const;
          int operator()(int) const;
        };
        bool operator==(const Point&, const Point&);
        int length(const Point&);
        }
        struct Pixel : geo::Point {
          Pixel() : Point(1, 2), origin() {}  // @calls Point::Point#two, Point::Point#default
          geo::Point origin;
        };
        struct Guard { Guard(Mutex*); Guard(const Guard&) = delete; };  // #guard
        Guard guard(mystery());  // @calls Guard::Guard#guard
        struct Named : geo::Point { using Point::Point; };
        void use() {
          geo::Point a;  // @calls Point::Point#default @instantiates Point
          geo::Point b(1, 2), *none;  // @calls Point::Point#two
          geo::Point copy(a);  // @calls geo::Point @may_call none
          auto* c = new geo::Point{1, 2};  // @calls Point::Point#two
          Named named(1, 2);  // @calls Point::Point#two
          if (a + b == *c) a(1);  // @calls operator+, operator==, operator()
          length(a);  // @calls geo::length
          if (1 + 2 == 3 && c == nullptr) {}  // @calls none
        }
        """,
    )


def test_namespaces_and_using(tmp_path):
    check(
        tmp_path,
        """
        --- a.h
        void open();  // #global
        namespace a { void open(); namespace b { void deep(); } }
        namespace c { void used(); void picked(); }
        namespace all { using namespace c; }
        namespace ab = a::b;
        --- a.cc
        #include "a.h"
        namespace a::b { void f() { open(); ::open(); } }  // @calls a::open, open#global
        void g() { ab::deep(); all::used(); }  // @calls a::b::deep, c::used
        void h() { used(); other::open(); }  // @calls none
        void i() { using namespace c; namespace x = a::b; used(); x::deep(); }  // @calls c::used, a::b::deep
        void j() { used(); }  // @calls none
        using c::picked;
        void k() { picked(); }  // @calls c::picked
        """,
    )


def test_includes_choose_among_namesakes(tmp_path):
    check(
        tmp_path,
        """
        --- one/include/lib/util.h
        struct Parser { void parse(); };  // #one
        static inline int pick(void) { return 1; }  // #one
        --- two/util.h
        struct Parser { void parse(); };  // #two
        static inline int pick(void) { return 2; }  // #two
        --- two/string.h
        --- two/all.h
        #include "util.h"  // @imports two/util.h
        --- one/a.cc
        #include "../two/all.h"  // @imports two/all.h
        #include <string.h>  // @imports none
        void f(Parser& parser) { parser.parse(); pick(); }  // @calls parse#two, pick#two
        --- two/b.cc
        #include <lib/util.h>  // @imports one/include/lib/util.h
        void Parser::parse() { pick(); parse(); }  // @calls pick#one, parse#one
        --- three/c.cc
        #include "util.h"  // @imports two/util.h
        #include "missing.h"  // @imports none
        """,
    )


def test_a_class_that_only_its_source_file_defines(tmp_path):
    check(
        tmp_path,
        """
        --- api.h
        class Impl;
        struct Api { void run(); Impl* impl; };
        --- api.cc
        #include "api.h"
        class Impl { public: void run() {} };  // #api
        void Api::run() { impl->run(); }  // @calls Impl::run#api
        --- other.cc
        class Impl { public: void run() {} };
        """,
    )


def test_a_constrained_template_is_no_fact_while_another_overload_fits(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        struct Text { Text(const char*); Text(const struct Locale&); };
        struct Locale {};
        void show(Text);  // #plain
        template <class L, enable_if_t<is_locale<L>::value, int> = 0> void show(const L&);  // #locale
        template <class T> void log(T);  // #template
        void log(Text);
        void use(Locale locale) {
          show("a");  // @calls show#plain
          show(locale);  // @calls none @may_call show#plain, show#locale
          log("a");  // @calls log#template
        }
        """,
    )


def test_a_template_that_has_only_specialisations(tmp_path):
    check(
        tmp_path,
        """
        --- a.cc
        struct Job { void run(); };
        template <class F> class Action;
        template <class R, class... A> class Action<R(A...)> { public: R perform(); };
        template <class T> struct Kind { static void of(); };
        template <class T> struct Kind<T*> { static void of(); };
        template <class T> struct Kind<const T*> { static void of() { Kind<int>::of(); } };  // #const @calls Kind::of
        bool operator||(Job, Job) { struct Local { void go() {} }; Local().go(); }  // @calls Local, Local::go
        #define JOB(raw) ((Job*)(raw))
        void use(Action<Job*(int)> action, void* raw) {
          action.perform()->run();  // @calls perform, Job::run
          Kind<const char*>::of();  // @calls of#const
          JOB(raw)->run();  // @calls JOB, Job::run
        }
        """,
    )


def test_a_class_that_a_header_names_with_its_namespace_and_a_source_file_defines(tmp_path):
    check(
        tmp_path,
        """
        --- unit.h
        namespace app {
        namespace internal { class Impl; }
        class Unit { void run(); internal::Impl* impl_; };
        }
        --- unit.cc
        #include "unit.h"
        namespace app {
        namespace internal { class Impl { public: void start(); }; }
        void Unit::run() { impl_->start(); }  // @calls Impl::start
        }
        """,
    )
