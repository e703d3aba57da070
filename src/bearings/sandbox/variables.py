"""Takes the secrets out of an environment.

Builds read variables of any name, so a list of allowed ones would break them. A variable goes if its name or its
value looks like a secret's.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

_SECRET_PARTS = ("TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "ACCESSKEY", "COOKIE")
_SECRET_WORDS = {
    *("KEY", "KEYS", "PASS", "PW", "PWD", "PAT", "PIN", "AUTH", "AUTHORIZATION", "CREDS", "SESSION", "BEARER"),
    *("JWT", "DSN", "WEBHOOK", "SALT", "PRIVATE", "HEADERS", "OTP", "TOTP", "MNEMONIC"),
}
_HARMLESS_NAMES = ("PWD", "TOKENIZERS_PARALLELISM")
_DIGEST_WORDS = {"SHA", "SHA1", "SHA256", "HASH", "COMMIT", "REV", "REVISION", "CHECKSUM", "VERSION", "TOOLCHAIN"}

_SECRET_VALUE = re.compile(
    r"""
      ://[^/\s@]*:[^/\s@]+@ | https?://[^/\s@]+@  # An address with a password, or a token for a user name.
    | (?i: (?:password|passwd|pwd|secret|token|api[-_]?key|accountkey|sig) ["']? \s? [=:] \s? [^\s/] )
    | (?i: \b (?:bearer|basic) \s \S{8} )
    | PRIVATE\ KEY
    | (?<![\w/.-]) (?: gh[pousr]_ | github_pat_ | glpat- | sk- | [sr]k_live_ | xox[a-z]- | hf_ | pypi- | eyJ ) [\w-]{12}
    | \b A[KS]IA [A-Z0-9]{16} \b
    """,
    re.VERBOSE,
)
_OPAQUE_VALUE = re.compile(r"[A-Za-z0-9][\w+/=.:-]*")  # One word, which is neither an absolute path nor an option.
_MIN_RANDOM_RUN = 20  # Letters and digits in a row. Words, versions and target triples have shorter ones.


def without_secrets(environment: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in environment.items() if not holds_secret(name, value)}
    # Git reads these as a numbered set, and stops if one is missing.
    numbered = [name for name in environment if name.startswith(("GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_"))]
    for name in (*numbered, "GIT_CONFIG_COUNT"):
        kept.pop(name, None)
    return kept


def holds_secret(name: str, value: str) -> bool:
    if name in _HARMLESS_NAMES:
        return False
    words = set(re.split(r"[^A-Z0-9]+", name.upper()))
    if words & _SECRET_WORDS or any(part in name.upper() for part in _SECRET_PARTS):
        return True
    if _SECRET_VALUE.search(value):
        return True
    return not words & _DIGEST_WORDS and _looks_random(value)


def _looks_random(value: str) -> bool:
    if "://" in value or not _OPAQUE_VALUE.fullmatch(value):
        return False
    if re.fullmatch(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", value):
        return True
    runs = re.findall(r"[A-Za-z0-9]+", value)
    return any(len(run) >= _MIN_RANDOM_RUN and not run.isalpha() for run in runs)
