"""Paths as text: a local one is absolute, any other is `scheme://authority/...`.

Both kinds are separated by `/` and never end with one, except for the local root.
"""

import os
import posixpath
import re
from collections.abc import Iterable

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

_REMOTE = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_HALF_URL = re.compile(r"(?:s3[an]?|gc?s|(?:s?web)?hdfs|dbfs|abfss?|wasbs?):/(?!/)", re.IGNORECASE)
# A secret key may hold slashes, so what follows the colon is only known not to be a port.
_PASSWORD = re.compile(r"[^/:\[]*:(?!\d+/)[^@]*@")
_FILE_URL = re.compile(r"file:(?://(?:localhost)?(?=/)|//)?", re.IGNORECASE)
_COMMA = re.compile(r",(?![^{}]*+(?>\{[^{}]*+\}[^{}]*+)*+\})")
_BRACES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
_GLOB_TOKEN = re.compile(r"\\(.)|\[([!^]?)((?:\\.|[^\]])+)\]|\{([^{}]*)\}|(.)", re.DOTALL)
_MAX_ALTERNATIVES = 100_000


def scheme_of(path: str) -> str:
    """The lower-case scheme of a remote path, and the empty string for a local one."""
    match = _REMOTE.match(path)
    return match[1].lower() if match else ""


def absolute(path: PathLike, default: str = "") -> str:
    """The normal form of a path. One without a scheme is local, or under the URL `default`."""
    text = os.fspath(path)
    if not text:
        raise ValueError("the path is empty")
    if url := _FILE_URL.match(text):
        text = text[url.end() :]
    elif scheme_of(text):
        return _normal_url(text)
    elif _HALF_URL.match(text):
        raise ValueError(
            f"a path that starts with {text.partition('/')[0]} needs // after it. "
            "pathlib drops one of the slashes, so give a URL as a string"
        )
    elif scheme_of(default) not in ("", "file"):
        default = _normal_url(default)
        if not text.startswith("/"):
            raise ValueError(f"{text} must start with / or a scheme, as fs.defaultFS is {default}")
        return _normal_url(default + text)
    return os.path.abspath(text).replace(os.sep, "/")


def absolute_all(paths: Paths, default: str = "") -> tuple[str, ...]:
    """The paths in a list, a `Path` or a string, which commas outside of braces separate."""
    if isinstance(paths, str) and not os.path.lexists(paths):
        paths = _COMMA.split(paths) if "}" in paths else paths.split(",")
    elif isinstance(paths, str | os.PathLike):
        paths = [paths]
    return tuple(absolute(path, default) for path in paths)


def as_url(path: str) -> str:
    """The path as Spark shows it to a program."""
    return path if scheme_of(path) else f"file:{path}"


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def parent_of(path: str) -> str:
    """The directory that holds a path. A root or a bucket is its own parent."""
    parent = path.rpartition("/")[0]
    return path if parent.endswith(":/") else parent or "/"


def join(directory: str, name: str) -> str:
    return f"{'' if directory == '/' else directory}/{name}" if name else directory


def is_hidden(name: str) -> bool:
    """Whether a listing skips this name. `_day=1` is a partition directory, and is kept."""
    return name[0] == "." or ((name[0] == "_" or name.endswith("._COPYING_")) and "=" not in name)


def is_glob(path: str) -> bool:
    return re.search(r"[*?\[{\\]", path) is not None


def expand_braces(pattern: str) -> list[str]:
    """Each spelling of a pattern with alternatives, which may nest and hold slashes.

    >>> expand_braces("logs/{2023/12,2024/0{1,2}}")
    ['logs/2023/12', 'logs/2024/01', 'logs/2024/02']
    """
    done: dict[str, None] = {}
    pending = [pattern]
    while pending:
        text = pending.pop()
        if match := _BRACES.search(text):
            head, tail = text[: match.start()], text[match.end() :]
            pending += [head + choice + tail for choice in reversed(match[1].split(","))]
        else:
            done[text] = None
        if len(done) > _MAX_ALTERNATIVES:
            raise ValueError(f"{pattern} has more than {_MAX_ALTERNATIVES:,} alternatives")
    return list(done)


def compile_glob(pattern: str) -> re.Pattern[str]:
    """A regular expression for Hadoop's glob of one name, to be used with `fullmatch`."""
    try:
        return re.compile("|".join(map(_translate, expand_braces(pattern))), re.DOTALL)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a valid glob: {error.msg}") from None


def _normal_url(url: str) -> str:
    scheme, _, rest = url.partition("://")
    # Paths are shown in errors, plans and the names of RDDs.
    if _PASSWORD.match(rest):
        raise ValueError(
            f"a {scheme}:// path cannot hold a password or a key; "
            "give it in the settings, such as spark.hadoop.fs.s3a.secret.key"
        )
    authority, _, inside = rest.partition("/")
    return f"{scheme}://{authority}{posixpath.normpath('/' + inside.lstrip('/')).rstrip('/')}"


def _translate(pattern: str) -> str:
    parts = []
    for escaped, negated, members, braced, plain in _GLOB_TOKEN.findall(pattern):
        if members:
            members = re.escape(re.sub(r"\\(.)", r"\1", members)).replace(r"\-", "-")
            parts.append(f"[{'^' if negated else ''}{members}]")
        elif braced:
            parts.append(_translate(braced))
        else:
            parts.append({"*": ".*", "?": "."}.get(plain) or re.escape(escaped or plain))
    return "".join(parts)
