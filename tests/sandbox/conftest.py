import pytest
from support.sandboxes import BACKENDS, new_world


@pytest.fixture(params=BACKENDS)
def world(request, monkeypatch):
    with new_world(monkeypatch, request.param) as made:
        yield made


@pytest.fixture(
    params=[(backend, unprivileged) for backend in BACKENDS for unprivileged in (False, True)],
    ids=lambda pair: pair[0] + "-unprivileged" * pair[1],
)
def any_users_world(request, monkeypatch):
    backend, unprivileged = request.param
    with new_world(monkeypatch, backend, unprivileged=unprivileged) as made:
        yield made
