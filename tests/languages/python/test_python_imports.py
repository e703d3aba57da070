import pytest
from support import write_project
from support.graph import check, export

from bearings.index.jobs import Jobs
from bearings.workspace import store


def calls(rows):
    return {
        (row["source"]["name"], row["target"]["name"], row["target"]["path"]) for row in rows if row["kind"] == "calls"
    }


def test_absolute_relative_and_aliased_imports(tmp_path):
    check(
        tmp_path,
        """
        --- shop/__init__.py
        --- shop/tax.py
        def rate(): ...  #tax
        --- shop/cart/__init__.py
        --- shop/cart/sums.py
        def rate(): ...  #sums
        --- shop/cart/view.py
        import shop.tax  # @imports shop/tax.py
        import shop.cart.sums as s
        from .. import tax  # @imports shop/__init__.py, shop/tax.py
        from .sums import (rate as own_rate,)  # @imports shop/cart/sums.py
        from requests import rate  # @imports none

        def show():
            shop.tax.rate()  # @calls rate#tax
            s.rate()  # @calls rate#sums
            tax.rate()  # @calls rate#tax
            own_rate()  # @calls rate#sums
            rate()  # @calls none @may_call none

        def late():
            from shop.tax import rate
            rate()  # @calls rate#tax
    """,
    )


def test_re_exports_and_star_imports(tmp_path):
    check(
        tmp_path,
        """
        --- lib/__init__.py
        from lib import deep
        from .core import *
        from .listed import *
        from .deep import run as start
        --- lib/core.py
        from . import *
        def public(): ...
        def _private(): ...
        --- lib/listed.py
        __all__ = ["shown"]
        def shown(): ...
        def hidden(): ...
        --- lib/deep.py
        def run(): ...
        --- main.py
        import lib
        from lib import *
        public()  # @calls public
        _private()  # @calls none
        shown()  # @calls shown
        hidden()  # @calls none
        start()  # @calls run
        lib.deep.run()  # @calls run
        len([])  # @calls none @may_call none
    """,
    )


def test_a_name_bound_several_times(tmp_path):
    check(
        tmp_path,
        """
        --- fast.py
        def load(): ...  #fast
        class Engine:
            def start(self): ...  #fast
        --- app.py
        import sys
        from fast import Engine
        try:
            from fast import load
        except ImportError:
            load = None

        if sys.platform == "win32":
            def lock(): ...  #windows
        else:
            def lock(): ...  #posix

        class Engine(Engine):  # @inherits Engine
            def start(self):  #own
                super().start()  # @calls start#fast

        def use():
            load()  # @calls load#fast
            lock()  # @calls lock#windows, lock#posix
            Engine().start()  # @calls Engine, start#own
    """,
    )


def test_a_module_named_like_a_standard_one(tmp_path):
    check(
        tmp_path,
        """
        --- app/__init__.py
        --- app/json.py
        import json
        def dumps():  #own
            json.dumps(1)  # @calls none
        --- app/celery.py
        def task(): ...
        --- app/use.py
        import json, token, celery
        from . import json as own
        json.dumps(1)  # @calls none @may_call none
        own.dumps()  # @calls dumps#own
        token.issue()  # @calls issue
        celery.task()  # @calls none
        --- token.py
        def issue(): ...
    """,
    )


def test_source_layouts_in_a_monorepo(tmp_path):
    check(
        tmp_path,
        """
        --- one/pyproject.toml
        --- one/src/util/__init__.py
        def help(): ...  #one
        --- one/tests/test_it.py
        import util, shared, odd, legacy, sample, beside
        util.help()  # @calls help#one
        shared.share()  # @calls share
        odd.odd()  # @calls odd
        legacy.old()  # @calls old
        sample.fake()  # @calls none
        beside.near()  # @calls near
        --- one/tests/beside.py
        def near(): ...
        --- two/setup.py
        --- two/util/__init__.py
        def help(): ...  #two
        --- two/shared.py
        import util
        def share():
            util.help()  # @calls help#two
        --- three/pyproject.toml
        [tool.setuptools.packages.find]
        where = ["code"]
        --- three/code/odd.py
        import util, beside
        def odd():
            util.help()  # @calls none @may_call help#one, help#two
            beside.near()  # @calls none
        --- four/setup.cfg
        [options]
        package_dir =
            =modules
        --- four/modules/legacy.py
        def old(): ...
        --- four/examples/sample/__init__.py
        def fake(): ...
    """,
    )


def test_namespace_packages(tmp_path):
    check(
        tmp_path,
        """
        --- a/pyproject.toml
        --- a/src/acme/cloud/store/__init__.py
        def put(): ...
        --- b/pyproject.toml
        --- b/src/acme/cloud/queue.py
        def push(): ...
        --- b/src/acme/plain/folder/leaf.py
        from ...cloud import queue
        def leaf():
            queue.push()  # @calls push
        --- main.py
        import acme.cloud.store
        from acme.cloud import queue, elsewhere  # @imports queue.py
        from acme.plain.folder.leaf import leaf
        acme.cloud.store.put()  # @calls put
        queue.push()  # @calls push
        leaf()  # @calls leaf
        elsewhere.put()  # @calls none @may_call none
    """,
    )


def test_a_root_that_is_a_package(tmp_path):
    check(
        tmp_path / "toolkit",
        """
        --- __init__.py
        def version(): ...
        --- json.py
        def dumps(): ...
        --- parts/use.py
        import json
        from toolkit import version
        from toolkit.json import dumps
        from .. import version as again
        version()  # @calls version
        again()  # @calls version
        dumps()  # @calls dumps
        json.dumps(1)  # @calls none
    """,
    )


@pytest.mark.parametrize(("shared", "package"), [("other", "other/src/ledger"), ("ledger", "ledger")])
def test_a_package_in_another_root(tmp_path, shared, package):
    tmp_path = tmp_path.resolve()
    write_project(
        tmp_path,
        f"""
        --- main/app.py
        from ledger.book import post
        def pay(): post()
        --- {package}/__init__.py
        --- {package}/book.py
        from ledger import book
        def post(): book.check()
        def check(): ...
    """,
    )
    assert calls(export(tmp_path / "main")) == set()
    store.add_dir(str(tmp_path / "main"), str(tmp_path / shared))
    book = f"{tmp_path}/{package}/book.py"
    assert calls(export(tmp_path / "main")) == {("pay", "post", book), ("post", "check", book)}


def test_a_stub_and_its_source_are_one_symbol(tmp_path):
    rows = check(
        tmp_path,
        """
        --- db.pyi
        class Cursor:
            def fetch(self) -> int: ...
        def connect(name: str) -> Cursor: ...
        --- db.py
        class Cursor:
            def fetch(self): return self.unlisted()  # @calls Cursor.unlisted
            def unlisted(self): ...
        def connect(name): return registry[name]
        --- native.pyi
        def speed() -> None: ...
        --- use.py
        import db, native
        db.connect("").fetch()  # @calls connect, Cursor.fetch
        native.speed()  # @calls speed
    """,
    )
    [edge] = [row for row in rows if row["kind"] == "calls" and row["target"]["name"] == "connect"]
    assert (edge["target"]["path"], edge["target"]["declared"]["path"]) == ("db.py", "db.pyi")


def test_a_script_in_a_package_may_import_its_neighbour(tmp_path):
    check(
        tmp_path,
        """
        --- tools/__init__.py
        --- tools/simulator.py
        def create_cache(): ...
        --- tools/report.py
        from simulator import create_cache
        create_cache()  # @may_call create_cache @calls none
        """,
    )


def barrel(count):
    modules = "".join(f"--- lib/m{i}.py\ndef f{i}(): ...\n" for i in range(count))
    stars = "".join(f"from .m{i} import *\n" for i in range(count))
    users = "".join(f"--- u{i}.py\nfrom lib import *\nprint(f{i}())  # @calls f{i}\n" for i in range(count))
    return f"{modules}{users}--- lib/__init__.py\n{stars}"


def test_many_star_imports_mean_what_a_few_do(tmp_path):
    check(
        tmp_path,
        barrel(40)
        + """from .inner import *
from .late import *
--- lib/inner/__init__.py
from .deep import *
--- lib/inner/deep.py
def deep(): ...
def twice(): ...
def _private(): ...
--- lib/late.py
def twice(): ...  #late
--- other/m1.py
def stray(): ...
--- main.py
from lib import *
deep(), twice()  # @calls deep, twice#late
stray(), _private()  # @calls none
""",
    )


def test_the_work_on_a_star_import_does_not_grow_with_the_barrel(tmp_path, monkeypatch):
    def keys_of_users(count):
        counts, link = [], Jobs.link

        def counting(jobs, path):
            links = link(jobs, path)
            if path.startswith("u"):
                counts.append(len(links.used))
            return links

        with monkeypatch.context() as patch:
            patch.setattr(Jobs, "link", counting)
            check(tmp_path / str(count), barrel(count))
        return max(counts)

    assert keys_of_users(40) == keys_of_users(120)
