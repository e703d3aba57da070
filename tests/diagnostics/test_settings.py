import pytest

from bearings.diagnostics import settings
from bearings.errors import InputError

SERVER = "[diagnostics.servers.gopls]\nlanguage = 'go'\ncommand = ['gopls']\n"


def test_defaults(tmp_path):
    chosen = settings.load(str(tmp_path))
    assert (chosen.auto_inject, chosen.max_diagnostics, chosen.delta_ttl_ms) == (True, 50, 30_000)
    assert chosen.enabled >= {"python", "typescript", "cpp", "rust", "go"}


def test_a_root_tunes_the_users_settings(state_home, tmp_path):
    (state_home / "config.toml").write_text(f"[diagnostics]\nmax_diagnostics = 5\n{SERVER}extensions = ['.go']\n")
    (tmp_path / ".bearings.toml").write_text("[diagnostics]\nlanguages = ['JavaScript', 'go']\n")
    chosen = settings.load(str(tmp_path))
    assert (chosen.max_diagnostics, chosen.enabled) == (5, {"typescript", "go"})
    assert chosen.language_of("/x/MAIN.GO").name == "go"


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("config.toml", "auto_injet = true", "unknown key diagnostics.auto_injet"),
        ("config.toml", "delta_ttl_ms = 999", "diagnostics.delta_ttl_ms must be a whole number of at least 1000"),
        ("config.toml", "max_diagnostics = 0", "diagnostics.max_diagnostics must be"),
        ("config.toml", "languages = ['cobol']", "diagnostics.languages has 'cobol'"),
        ("config.toml", "server_path.pyrite = '/bin/x'", "diagnostics.server_path.pyrite is not a server"),
        ("config.toml", "server_path.ty = 'bin/ty'", "diagnostics.server_path.ty must be an absolute path"),
        ("config.toml", SERVER, "diagnostics.servers.gopls: .*extensions"),
        ("config.toml", SERVER + "extensions = ['go']", "diagnostics.servers.gopls: .*extensions"),
        (".bearings.toml", "languages = ['cobol']", "diagnostics.languages has 'cobol'"),
        (".bearings.toml", "server_path.ty = '/bin/ty'", "diagnostics.server_path can be set only in"),
        (".bearings.toml", "allow_unsandboxed = true", "diagnostics.allow_unsandboxed can be set only in"),
        (".bearings.toml", SERVER + "extensions = ['.go']", "diagnostics.servers can be set only in"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(state_home, tmp_path, file, text, message):
    path = (state_home if file == "config.toml" else tmp_path) / file
    path.write_text(f"[diagnostics]\n{text}\n")
    with pytest.raises(InputError, match=f"^{path}: {message}"):
        settings.load(str(tmp_path))
