import pytest
from support.graph import check, symbols

from bearings.errors import InputError
from bearings.languages.cpp import Cpp


def kinds(root, project):
    return {row["name"]: row["type"] for row in symbols(root, project) if row["type"] != "macro"}


@pytest.mark.parametrize("definitions", ["", '#define LIB_API __attribute__((visibility("default")))'])
def test_export_macros_hide_nothing(tmp_path, definitions):
    rows = check(
        tmp_path,
        f"""
        --- a.h
        {definitions}
        class LIB_API Forward;
        class LIB_API Base {{ public: virtual void run(); }};
        class LIB_API Logger final : public Base {{  // @inherits Base
         public:
          LIB_API static Logger* get();
          void run() override;  // @overrides Base::run
        }};
        enum class LIB_API Level {{ low }};
        LIB_API Logger* make(int level);
        int LIB_API count();
        --- a.cc
        #include "a.h"
        void use() {{ make(count())->run(); Logger::get()->run(); }}  // @calls make, count, Logger::run, Logger::get
        """,
    )
    names = {row["name"]: row["type"] for row in rows if row["kind"] == "symbol" and row["type"] != "macro"}
    assert names["Logger"] == "class" and names["Level"] == "enum"
    assert not {"LIB_API", "Forward"} & set(names)


def test_lower_case_decorations_are_learnt(tmp_path):
    assert kinds(
        tmp_path,
        """
        --- compiler.h
        #define hot __attribute__((hot))
        #define fast hot inline
        #define guarded(lock) __attribute__((guarded_by(lock)))
        --- a.cc
        struct Queue { int size guarded(mutex); };
        fast Queue hot pop();
        int hits hot = 0;
        """,
    ) == {"Queue": "struct", "Queue::size": "field", "pop": "function", "hits": "variable"}


def test_a_macro_for_static_keeps_names_local(tmp_path):
    check(
        tmp_path,
        """
        --- util.h
        #define local static
        #define OF(args) args
        #define PUBLIC(type) __declspec(dllexport) type
        PUBLIC(int) shared OF((int a,
                               int b));
        --- a.c
        local int step OF((void));
        local int step() { return 1; }  // #a
        int first(void) { return step() + shared(1, 2); }  // @calls step#a, shared
        --- b.c
        local int step(x) int x; { return x; }  // #b
        int second(void) { return step(2); }  // @calls step#b
        """,
    )


def test_unreal_markup(tmp_path):
    found = symbols(
        tmp_path,
        """
        --- Hero.h
        UENUM(BlueprintType)
        enum class EMood : uint8 { Calm UMETA(DisplayName = "Calm"), Angry UMETA(Hidden) };
        /** The player. */
        UCLASS(Blueprintable, meta = (ShortTooltip = "x"))
        class GAME_API AHero : public AActor {
          GENERATED_BODY()
         public:
          UPROPERTY(EditAnywhere, Category = "Stats") float Health = 100.f;
          UPROPERTY()
          TArray<AHero*> Friends;
          UFUNCTION(BlueprintCallable)
          void Heal(UPARAM(ref) float& Amount);
          FORCEINLINE float GetHealth() const { return Health; }
        };
        """,
    )
    assert {row["name"]: row["type"] for row in found} == {
        "EMood": "enum",
        "EMood::Calm": "enumerator",
        "EMood::Angry": "enumerator",
        "AHero": "class",
        "AHero::Health": "field",
        "AHero::Friends": "field",
        "AHero::Heal": "method",
        "AHero::GetHealth": "method",
    }
    assert next(row["doc"] for row in found if row["name"] == "AHero") == "The player."


def test_qt_macros(tmp_path):
    rows = check(
        tmp_path,
        """
        --- w.h
        QT_BEGIN_NAMESPACE
        class QLabel;
        QT_END_NAMESPACE
        class Window : public QWidget {
          Q_OBJECT
          Q_PROPERTY(int size READ size NOTIFY resized)
         public:
          // Not Q_OBJECT itself.
          Q_INVOKABLE int size(const char* why = "Q_OBJECT signals:") const;
         signals:
          void resized(int);
         public slots:
          void grow();
         private Q_SLOTS:
          void shrink();
         private:
          Q_DISABLE_COPY(Window)
          QList<Window*> children;
        };
        --- w.cpp
        #include "w.h"
        void Window::grow() {
          emit resized(size());  // @calls Window::resized, Window::size
          Q_EMIT resized(0);  // @calls Window::resized
          connect(this, &Window::resized, this, &Window::shrink);  // @references Window::resized, Window::shrink
          foreach (Window* child, children) child->shrink();  // @calls Window::shrink
          children.first()->grow();  // @calls Window::grow
        }
        """,
    )
    found = {row["name"]: row for row in rows if row["kind"] == "symbol" and row["type"] != "file"}
    assert set(found) == {"Window", *(f"Window::{name}" for name in ("size", "resized", "grow", "shrink", "children"))}
    assert found["Window::size"]["doc"] == "Not Q_OBJECT itself."
    assert '"Q_OBJECT signals:"' in found["Window::size"]["signature"]


def test_macros_that_open_or_name_a_namespace(tmp_path):
    check(
        tmp_path,
        """
        --- config.h
        #define LIB_NAMESPACE lib
        #define LIB_BEGIN namespace LIB_NAMESPACE { inline namespace v2 {
        #define LIB_END } }
        #define OPEN(name) namespace name {
        #define CLOSE }
        --- a.h
        LIB_BEGIN
        void one();
        OPEN(detail) void two(); CLOSE
        LIB_END
        namespace LIB_NAMESPACE { void three(); }
        void one();  // #global
        --- a.cc
        void use() {
          lib::one();  // @calls lib::one
          lib::v2::detail::two();  // @calls lib::detail::two
          LIB_NAMESPACE::three();  // @calls lib::three
          one();  // @calls one#global
        }
        --- other.cc
        enum Step { CLOSE };
        void after() { use(); }  // @calls use
        """,
    )


def test_calls_pass_through_macros(tmp_path):
    rows = check(
        tmp_path,
        """
        --- log.h
        void write_log(int);
        int level();
        #define LOG(x) \\
          do { write_log(x); } while (0)  // @calls write_log
        #define APPLY(level, name) level(name##_suffix())  // @calls none
        #define old_level level
        --- a.cc
        #include "log.h"
        void use() {
          LOG(level());  // @calls LOG, level
          EXPECT_EQ(level(), 1) << "outside";  // @calls level
          ASSERT_THROW({ int a = level(); }, Error);  // @calls level
          old_level();  // @calls level
        }
        """,
    )
    assert [row["source"]["name"] for row in rows if row["kind"] == "calls" and row["path"] == "log.h"] == ["LOG"]


def test_a_stand_in_for_another_platform_is_only_possibly_called(tmp_path):
    check(
        tmp_path,
        """
        --- port.h
        #ifdef _WIN32
        #define unlink _unlink
        #define sleep(seconds) Sleep(seconds * 1000)
        #endif
        #if __cplusplus >= 201402L
        using std::exchange;
        #else
        int exchange(int&, int);
        #endif
        inline void reset(int& count) { exchange(count, 0); }  // @calls none
        --- a.c
        #include "port.h"
        void use(void) { unlink("a"); sleep(1); }  // @calls none @may_call sleep
        """,
    )


def test_bodies_that_macros_define(tmp_path):
    rows = check(
        tmp_path,
        """
        --- a.cc
        struct Table { void open(); };
        class TableTest { protected: Table* make(); };
        TEST_F(TableTest, Opens) { make()->open(); }  // @calls TableTest::make, Table::open
        UNITTEST_FIXTURE(TableTest, Own) { make(); }  // @calls TableTest::make
        BOOST_FIXTURE_TEST_CASE(boosted, TableTest) { make(); }  // @calls TableTest::make
        TEST(TableTest, Alone) { make(); }  // @calls none
        TEST_CASE("tables open", "[table]") { Table().open(); }  // @calls Table, Table::open
        SYSCALL_DEFINE2(reopen, Table *, table, int, mode) { table->open(); }  // @calls Table::open
        """,
    )
    found = {row["name"]: row["type"] for row in rows if row["kind"] == "symbol"}
    assert [found[name] for name in ("TableTest.Opens", "tables open", "reopen")] == ["test", "test", "function"]


def test_a_project_lists_its_own_macros(tmp_path):
    assert kinds(
        tmp_path,
        """
        --- .bearings.toml
        [index]
        macros = ["exported", "reflect()", "Begin=namespace game {", "End=}", "Method(type, name)=virtual type name"]
        --- a.h
        Begin
        class Hero exported {
          int health reflect(save);
          Method(void, heal)(int amount);
        };
        End
        """,
    ) == {"game": "namespace", "game::Hero": "class", "game::Hero::health": "field", "game::Hero::heal": "method"}


@pytest.mark.parametrize("macro", ["", "two words", "1st", "OPEN(", "=x"])
def test_a_malformed_macro_setting_is_refused(macro):
    with pytest.raises(InputError, match="must be written as"):
        Cpp().classify([], [macro])


def test_plain_values_are_not_surveyed():
    assert Cpp().survey(b'#ifndef A_H\n#define A_H\n#define N 1\n#define M (N << 2)\n#define S "s"\n#endif\n') == []


def test_macros_that_double_each_other_stay_small():
    doubling = "".join(f"#define M{n} namespace a {{ M{n + 1} M{n + 1} M{n}\n" for n in range(40))
    assert max(map(len, Cpp().classify(Cpp().survey(doubling.encode()), []).values())) < 2000
