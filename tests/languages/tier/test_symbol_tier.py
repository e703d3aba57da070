import subprocess
import sys

import pytest
from support import graph

from bearings.facts.file_facts import Facts
from bearings.languages.language import SourceFile
from bearings.languages.registry import LANGUAGES

PROJECT = r"""
    --- Shop.cs
    namespace Shop.Core;
    /// <summary>Holds money.</summary>
    public class Till<T> : Base<T>, IOpen { // @may_inherit Shop.Core.Base, IOpen
        int count = Start(), spare; // @may_call Start
        public int Total { get; set; }
        public Till() { }
        public void Open() { int local = 1; drawer?.Slide<int>(); } // @may_call Slide
        static int Start() => new Till<int>().Total; // @may_call Till, Till.Till
        public static Till operator +(Till a, Till b) => a;
    }
    --- Base.cs
    namespace Shop.Core {
        class Base<T> { void Slide<U>() { } }
        interface IOpen { }
        enum Coin { Penny }
        record Sale(int Price);
    }
    namespace Other { class Base { } }
    --- shop.kt
    package shop
    /** Holds money. */
    class Till(val count: Int, plain: Int) : Base(), Open { // @may_inherit Base, Open
        fun `opens up`() {
            val local = 1
            drawer?.slide { } // @may_call slide
        }
        companion object { const val LIMIT = 1 }
    }
    open class Base
    interface Open
    enum class Coin { PENNY }
    fun Drawer.slide() = Till(1, 2) // @may_call Till
    --- Shop.swift
    /// Holds money.
    class Till: Base { // @may_inherit Base
        var count = 0, spare = 1
        var total: Int { count }
        init(count: Int) { }
        func open() { let local = 1 + drawer.slide(2) } // @may_call slide
        static func == (a: Till, b: Till) -> Bool { true }
    }
    class Base { }
    protocol Open { }
    enum Coin { case penny, pound }
    --- Till+Open.swift
    extension Till: Open { // @may_inherit Open
        func slide(_ by: Int) { Till(count: by) } // @may_call Till, init
        func first() { slide[0] } // @may_call none
    }
    --- shop.rb
    module Shop
      # Holds money.
      class Till < Base # @may_inherit Base
        include Open # @may_inherit Open
        LIMIT = 1
        attr_reader :count, :spare
        def initialize; end
        def empty?
          drawer.total = 1 # @may_call total=
        end
        def total=(value); end
        def self.make
          Till.new.empty? # @may_call Till, initialize, empty?
        end
      end
      class Base; end
      module Open; end
    end
    --- shop.php
    <p>Before</p><?php
    namespace Shop\Core;
    /** Holds money. */
    class Till extends \Shop\Core\Base implements Open { // @may_inherit Base, Open
        use Counts; // @may_inherit Counts
        const LIMIT = 1;
        public function __construct(private int $spare) { }
        public function count() { return count($this->coins); } // @may_call none
    }
    class Base { }
    interface Open { }
    trait Counts { public $coins; }
    function make() { return (new Till(1))->count(); } // @may_call Till, __construct, count
"""
DEFINED = {
    "Shop.cs": "namespace Core, class Till, field count, field spare, property Total, constructor Till, method Open, "
    "method Start, method operator +",
    "Base.cs": "namespace Core, class Base, method Slide, interface IOpen, enum Coin, enumerator Penny, class Sale, "
    "field Price, namespace Other, class Base",
    "shop.kt": "namespace shop, class Till, field count, method opens up, field LIMIT, class Base, interface Open, "
    "enum Coin, enumerator PENNY, function slide",
    "Shop.swift": "class Till, field count, field spare, property total, constructor init, method open, method ==, "
    "class Base, interface Open, enum Coin, enumerator penny, enumerator pound",
    "Till+Open.swift": "method slide, method first",
    "shop.rb": "module Shop, class Till, field LIMIT, property count, property spare, constructor initialize, "
    "method empty?, method total=, method make, class Base, module Open",
    "shop.php": "namespace Core, class Till, field LIMIT, constructor __construct, field spare, method count, "
    "class Base, interface Open, trait Counts, field coins, function make",
}


def read(language, text):
    facts = Facts(1, "file", text.count("\n") + 1)
    LANGUAGES[language].extract(SourceFile("file", text.encode(), language, {}), facts)
    return [each.qualifier + each.name for each in facts.definitions[1:]], facts.unparsed


def test_definitions_and_guessed_edges(tmp_path):
    rows = graph.check(tmp_path, PROJECT)
    assert {row["kind"] for row in rows} == {"symbol", "may_call", "may_inherit"}
    symbols = [row for row in rows if row["kind"] == "symbol" and row["type"] != "file"]
    for path, wanted in DEFINED.items():
        own = [row for row in symbols if row["path"] == path]
        assert [f"{row['type']} {row['name'].replace('::', '.').split('.')[-1]}" for row in own] == wanted.split(", ")
    tills = {row["name"]: row["doc"] for row in symbols if row["type"] == "class" and row["name"].endswith("Till")}
    names = ["Shop.Core.Till", "shop.Till", "Till", "Shop::Till", "Shop::Core::Till"]
    assert tills == dict.fromkeys(names, "Holds money.")


def test_answers_name_the_tier_and_state_nothing_as_certain(project):
    code = project(PROJECT)
    for symbol, relation, reached in [
        ("Shop.swift:Open", "hierarchy", "Till"),
        ("Shop\\Core\\Counts", "hierarchy", "Shop::Core::Till"),
        ("Shop::Till#empty?", "callers", "Shop::Till::make"),
        ("shop.kt:slide", "impact", "shop.Till.opens up"),
        ("IOpen", "uses", "Shop.Core.Till"),
        ("Till.Open", "callees", "Shop.Core.Base.Slide"),
    ]:
        found = code.record("trace", symbol=symbol, relation=relation)
        assert reached in [link.symbol.name for link in found.links], symbol
        assert not any(link.certain for link in found.links)
        assert any(note.startswith("Symbol tier") for note in found.notes)
    assert "[by name]" in code.text("trace", symbol="IOpen", relation="hierarchy")
    assert "Symbol tier (Ruby)" in code.text("read", node_id="shop.rb:make")
    assert "Symbol tier (C#)" in code.text("explore", query="IOpen")
    assert "slide" in code.text("trace", symbol="Shop.swift:Till", relation="members")


def test_a_common_name_keeps_its_callers(project):
    classes = "".join(f"class C{number} {{ void Run() {{ }} }}\n" for number in range(6))
    code = project(f"--- a.cs\n{classes}class User {{ void Use() {{ thing.Run(); }} }}\n")
    links = code.record("trace", symbol="C4.Run", relation="callers").links
    assert [(link.symbol.name, link.kind) for link in links] == [("User.Use", "may_call")]


@pytest.mark.parametrize("typed", ["go(1, ", "x.", "x = ", 'go("a', "if (x) {"])
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("csharp", "class A {\n  void a() {\n    TYPED\n  }\n  void b() {\n  }\n}\nclass Z {\n}\n"),
        ("kotlin", "class A {\n  fun a() {\n    TYPED\n  }\n  fun b() {\n  }\n}\nclass Z {\n}\n"),
        ("swift", "class A {\n  func a() {\n    TYPED\n  }\n  func b() {\n  }\n}\nclass Z {\n}\n"),
        ("php", "<?php\nclass A {\n  function a() {\n    TYPED\n  }\n  function b() {\n  }\n}\nclass Z {\n}\n"),
        ("ruby", "class A\n  def a\n    TYPED\n  end\n  def b\n  end\nend\nclass Z\nend\n"),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_half_typed_code_keeps_the_rest(language, text, typed):
    typed = typed.removesuffix("{") if language == "ruby" else typed
    names, unparsed = read(language, text.replace("TYPED", typed))
    assert [name.replace("::", ".") for name in names] == ["A", "A.a", "A.b", "Z"]
    assert unparsed


def test_a_header_that_is_split_by_directives():
    text = "#if NEW\nclass A : B {\n#else\nclass A {\n#endif\n  func a() { }\n}\n"
    assert read("swift", text) == (["A", "A.a"], [(4, 4)])


def test_names_that_are_easily_misread():
    assert read("kotlin", "@Target(A.B)\nannotation class Marked\n")[0] == ["Marked"]
    assert read("ruby", "class A\n  alias_method :<<, :add\n  class ::B; end\nend\n")[0] == ["A", "A::<<", "B"]


def test_nesting_past_the_limit_is_reported():
    names, unparsed = read("csharp", "class First { }\n" + "class A { " * 2000 + "}" * 2000 + "\nclass Last { }\n")
    assert (names[0], names[-1]) == ("First", "Last")
    assert len(names) < 400
    assert set(unparsed) == {(2, 2)}


def test_a_grammar_is_imported_only_when_its_language_is_met(tmp_path):
    (tmp_path / "a.rb").write_text("def a; end\n")
    script = (
        "import sys; from bearings.index.live import Index\n"
        "Index(sys.argv[1], watch=False, save=False, isolate=False).current()\n"
        "print([name for name in sys.modules if name.startswith('tree_sitter_') and '.' not in name])"
    )
    ran = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True)
    assert ran.stdout.strip() == "['tree_sitter_ruby']"
