"""Calls, uses and hierarchy."""

from support.graph import check

TYPES = """
    --- go.mod
    module example.com/app
    --- types.go
    package app
    type A struct{ Next *B; count int }
    type B struct{}
    func (a *A) Run() *B { return nil }
    func (B) Run() (A, error) { return A{}, nil }
    func NewA() *A { return nil }
"""


def test_the_types_of_locals(tmp_path):
    check(
        tmp_path,
        TYPES
        + """
    --- main.go
    package app
    import ("os"; "example.org/far")
    type List []*A
    type Alias = A
    type Defined A
    var global = NewA().Next
    func f(list List, byName map[string][]B, c <-chan A, any interface{}, more ...B) (named A) {
        a, err := global.Run() // @calls B.Run @reads global
        a.Next.Run() // @calls B.Run @reads A.Next
        for _, a := range list { a.Run() } // @calls A.Run
        if found, ok := byName["x"]; ok { found[1:][0].Run() } // @calls B.Run
        for a := range c { a.Run() } // @calls A.Run
        select { case got, ok := <-c: got.Run() } // @calls A.Run
        switch a := any.(type) {
        case *B: a.Run() // @calls B.Run
        case A, B: a.Run() // @calls none
        }
        any.(*A).Run() // @calls A.Run
        more[0].Run() // @calls B.Run
        named.Run() // @calls A.Run
        new(B).Run() // @calls B.Run
        append(make([]A, 0), a)[0].Run() // @calls A.Run
        (*A)(nil).Run() // @calls A.Run
        Alias{}.Run() // @calls A.Run
        Defined(a).Next.Run() // @calls B.Run @uses_type Defined
        func() B { return B{} }().Run() // @calls B.Run @instantiates B
        NewA := func() B { return B{} }
        NewA().Run() // @calls B.Run
        for _, test := range []struct{ in A }{{}} { test.in.Run() } // @calls A.Run
        type local struct{ B }
        local{}.Run() // @calls B.Run
        file, _ := os.Open("x")
        file.Run() // @calls none @may_call none
        far.First(list).Run() // @calls none @may_call A.Run, B.Run
    }
    """,
    )


def test_uses(tmp_path):
    check(
        tmp_path,
        TYPES
        + """
    --- main.go
    package app
    type Mode int
    const ( // The second repeats the type.
        On Mode = iota // @uses_type Mode
        Off
    )
    func (Mode) Flip() {}
    type Hooks struct{ After func() *A; Inner struct{ Depth int } }
    var held = NewA // @references NewA
    func f(hooks Hooks, count int) { // @uses_type Hooks
        (1 + Off).Flip() // @calls Mode.Flip @reads Off
        _ = []*A{{count: count}} // @writes A.count
        _ = map[Mode]int{On: 1} // @reads On @writes none
        hooks.Inner.Depth++ // @writes Hooks.Inner.Depth @reads Hooks.Inner
        hooks.After().Run() // @calls A.Run @reads Hooks.After
        held() // @calls none @reads held
        use(B.Run, NewA().Run) // @references B.Run, A.Run
    }
    """,
    )


def test_generics(tmp_path):
    check(
        tmp_path,
        TYPES
        + """
    --- main.go
    package app
    import ("iter"; "maps"; "slices"; "sync/atomic")
    type Runner interface{ Run() *B }
    type Box[T Runner] struct{ item T }
    func (b *Box[U]) Get() U { b.item.Run(); return b.item } // @calls Runner.Run
    func (b *Box[_]) All() iter.Seq2[int, B] { return nil }
    func First[S ~[]E, E any](s S) E { return s[0] }
    func Map[T, U any](s []T, f func(T) U) []U { return nil }
    func Zero[T any](int) (zero T) { return }
    func toB(A) B { return B{} }
    func f(box Box[*A], all []A, byName map[string]B, p atomic.Pointer[B], table []func(int) A, at int) {
        box.Get().Run() // @calls Box.Get, A.Run
        First(all).Run() // @calls First, A.Run
        Map(all, toB)[0].Run() // @calls Map, B.Run
        Zero[B](1).Run() // @calls Zero, B.Run
        table[at](1).Run() // @calls A.Run
        for _, b := range box.All() { b.Run() } // @calls Box.All, B.Run
        slices.Collect(maps.Values(byName))[0].Run() // @calls B.Run
        p.Load().Run() // @calls B.Run
    }
    """,
    )


def test_the_shallowest_embedded_member_wins(tmp_path):
    check(
        tmp_path,
        TYPES
        + """
    --- main.go
    package app
    import "sync"
    type Middle struct{ *A } // @inherits A
    type Outer struct { Middle; B; sync.Mutex }
    type Ring struct{ *Ring }
    func (Ring) Lock() {}
    func f(outer Outer, ring Ring) {
        outer.Run() // @calls B.Run
        outer.Middle.Run() // @calls A.Run @uses_type Middle
        outer.count = 1 // @writes A.count
        outer.Lock() // @calls none @may_call none
        ring.Missing() // @calls none
    }
    """,
    )


STORES = """
    --- go.mod
    module example.com/app
    --- store/store.go
    package store
    import "io"
    type Key string
    type Getter interface{ Get(key Key) ([]byte, error) }
    type Store interface { Getter; io.Closer }
    type Stream interface{ io.ReadCloser }
    type Sealed interface{ sealed() }
    type Source[T any] interface{ Next() T }
    type Both interface{ Left(); Right() }
    func Fetch(from Store) { from.Get("") } // @calls Getter.Get
    --- disk/disk.go
    package disk
    import "example.com/app/store"
    type Disk struct{} // @inherits Getter, Store
    func (*Disk) Get(store.Key) (data []uint8, err error) { return } // @overrides Getter.Get
    type Text struct{} // @inherits none
    func (Text) Get(string) ([]byte, error) { return nil, nil } // @overrides none
    func (Text) sealed() {}
    type Pointed struct{} // @inherits none
    func (Pointed) Get(*store.Key) ([]byte, error) { return nil, nil }
    type Pipe func() // @inherits Stream, Source
    func (Pipe) Read(p []byte) (int, error) { return 0, nil }
    func (Pipe) Close() error { return nil }
    func (Pipe) Next() *Disk { return nil }
    type half struct{} // @inherits none
    func (half) Left() {}
    type Whole struct{ half } // @inherits half, Both @overrides Both.Left
    func (Whole) Right() {} // @overrides Both.Right
    --- disk/close.go
    package disk
    func (*Disk) Close() error { return nil }
"""


def test_interfaces_are_satisfied_by_names_and_signatures(tmp_path):
    check(tmp_path, STORES)


def test_callers_and_hierarchy_go_through_interfaces_and_follow_edits(project):
    code = project(STORES)
    assert code.resolved_callers("Disk.Get") == ["store.Fetch"]
    assert "disk.Disk" in code.linked("store.Store", "hierarchy")
    code.remove("disk/close.go")
    assert "disk.Disk" not in code.linked("store.Store", "hierarchy")
    code.replace("store/store.go", "key Key", "key string")
    assert (code.resolved_callers("Disk.Get"), code.resolved_callers("Text.Get")) == ([], ["store.Fetch"])
    code.assert_equals_fresh_build()
