"""Which files hold secrets. They are never indexed, searched or shown, whether or not git tracks them."""

from __future__ import annotations

import os
import re
from functools import lru_cache

from bearings.platform.files import open_unfollowed

MAX_KEY_FILE_BYTES = 16_384  # Holds the largest key in use, with its chain of certificates.

_NAMES = r"""
    # Environments.
    \.env([._-].*)? | .*\.env | .*\.env\.(local|dev|development|test|staging|prod|production)
    | \.envrc(\.(local|private))? | \.flaskenv | \.dev\.vars(\..*)? | local\.settings\.json
    # Keys and key stores.
    | id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)? | .*\.(pem|key|ppk|p8|p12|pfx|pkcs12|jks|keystore|kdbx|keytab)
    # Sign-ins of package managers, databases and clouds.
    | \.(npmrc|pypirc|netrc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault-token|terraformrc)
    | _netrc | \.?vault[_-]pass(word)?(\.txt)? | (.*\.)?kubeconfig | \.secrets? | .*\.secrets?
    | (\.|.*[._-])?(secrets|credentials)(\.(local|dev|prod|production))?\.(json|ya?ml|toml|ini|properties|xml|txt)
    | client_secret.*\.json
    # Terraform's state and variables.
    | .*\.tfstate(\..*)? | .*\.tfvars(\.json)?
    # Agent hosts' lists of MCP servers, with their tokens.
    | \.?mcp\.jsonc? | (.*[_-])?mcp[_-](config|settings|servers)\.json | claude_desktop_config\.json | \.claude\.json
    | opencode\.jsonc?
"""
_PATHS = r"""
    \.(ssh|gnupg)/.* | \.(aws|gem)/credentials | \.cargo/credentials | \.docker/config\.json | \.kube/config
    | \.claude/settings(\.local)?\.json | \.(gemini|qwen)/(settings|oauth_creds)\.json
    | \.codex/(config\.toml|auth\.json)
"""
_is_secret_name = re.compile(rf"(?:{_NAMES})(~|\.bak|\.backup|\.old|\.orig|\.swp)?", re.VERBOSE | re.DOTALL).fullmatch
_is_secret_path = re.compile(rf"/(?:{_PATHS})\Z", re.VERBOSE | re.DOTALL).search
_is_sample = re.compile(r"(?:^|[._-])(example|sample|template|tmpl|dist|schema)(?:[._-]|$)|\.d\.ts$").search
# A key's own header and the start of its body, in a file of its own or in a string of JSON or YAML.
_holds_key = re.compile(
    rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])++(?:[\w-]++: [^\n\\]*+(?:\s|\\[rn])++)*+[A-Za-z0-9+/]{40}"
    rb"|\APuTTY-User-Key-File-|AGE-SECRET-KEY-1[0-9A-Z]{58}"
).search


def is_secret(path: str) -> bool:
    """Of an absolute path: by its name, by that of the file it leads to, or as a small file with a private key."""
    real = os.path.realpath(path)
    if has_secret_name(path) or has_secret_name(real):
        return True
    try:
        with open_unfollowed(real) as file:
            return is_key_file(file.read(MAX_KEY_FILE_BYTES + 1) or b"")
    except OSError:
        return False


def has_secret_name(path: str) -> bool:
    spelt = path.lower().replace(os.sep, "/")
    by_name = _judged_by_name(spelt.rpartition("/")[2])
    return "/." in spelt and _is_secret_path(spelt) is not None if by_name is None else by_name


@lru_cache(4096)  # The names in a tree repeat, and the pattern is slow.
def _judged_by_name(name: str) -> bool | None:
    if not _is_secret_name(name):
        return None
    # `example.com.key` is no sample: a key's name says nothing of the kind.
    return name.endswith((".key", ".pem", ".p12", ".pfx")) or not _is_sample(name)


def is_key_file(content: bytes) -> bool:
    if len(content) > MAX_KEY_FILE_BYTES or not (b"KEY" in content or content.startswith(b"PuTTY")):
        return False
    return _holds_key(content) is not None
