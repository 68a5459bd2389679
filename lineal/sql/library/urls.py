"""Functions of URLs, which are read as strictly as `java.net.URI` reads them."""

import ipaddress
import re
from functools import partial
from urllib.parse import unquote_plus

from lineal.sql.errors import IllegalArgumentException
from lineal.sql.library.regex_matching import compiled
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import VOLATILE, Expr, Literal
from lineal.sql.plans.logic import case

_BAD_ESCAPE = "%(?![0-9a-fA-F]{2})"
_FORBIDDEN = re.compile(rf'[\s\x00-\x1f\x7f-\x9f"<>\\^`{{|}}]|{_BAD_ESCAPE}')
_URL = re.compile(
    r"(?:(?P<PROTOCOL>[a-zA-Z][a-zA-Z0-9+.-]*):(?=[^#])|(?![^/?#]*:))"
    r"(?:(?<=:)[^/#][^#]*"  # such as mailto:, which has no parts
    r"|(?://(?=.)(?P<AUTHORITY>[^/?#]+)?(?![^/?#])|(?!//))"
    r"(?P<FILE>(?P<PATH>[^?#\[\]]*)(?:\?(?P<QUERY>[^#]*))?))"
    r"(?:#(?P<REF>[^#]*))?"
)
_LABEL = "[a-zA-Z0-9]++(?:-++[a-zA-Z0-9]++)*+"
_BYTE = "0*(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
_SERVER = re.compile(
    r"(?:(?P<USERINFO>[^@\[\]]*)@)?"
    rf"(?P<HOST>\[(?P<six>.*)\]|(?:{_BYTE}\.){{3}}{_BYTE}|(?:(?:{_LABEL}\.)+(?=[a-zA-Z]))?{_LABEL}\.?)"
    r"(?::[0-9]*)?"
)

# The kernel takes the usual web address, and finds each of its parts by a pattern.
_USUAL = (
    r"[a-z]+://(?:[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*\.)*[a-zA-Z][a-zA-Z0-9]*(?::\d{1,5})?"
    r"(?:[/?](?:[\w!$&'()*+,./:;=?@~-]|%[[:xdigit:]]{2})*)?(?:#[\w./=&-]*)?"
)
_FINDERS = {
    "PROTOCOL": "^([^:]*)",
    "AUTHORITY": "^[^/]*//([^/?#]*)",
    "HOST": "^[^/]*//([^:/?#]*)",
    "FILE": "^[^/]*//[^/?#]*([^#]*)",
    "PATH": "^[^/]*//[^/?#]*([^?#]*)",
    "QUERY": r"^[^?#]*\?([^#]*)",
    "REF": "#(.*)",
}


@function("url_encode", "str: string")
def _url_encode(site: Site, text: Expr) -> Expr:
    """The text as a web form sends it: spaces as `+`, and most punctuation as `%XX`."""
    code = "replace(replace(replace(url_encode({0}), '%20', '+'), '%2A', '*'), '~', '%7E')"
    return site.native(code, k.STRING, text, nullable=True, strict=True)


@function("url_decode try_url_decode", "str: string")
def _url_decode(site: Site, text: Expr) -> Expr:
    """The text that a web form's encoding stands for. With `try_`, null for a bad escape."""
    escapes = "regexp_full_match({0}, '(?:[^%]|%[0-9a-fA-F]{{2}})*')"
    fast = f"CASE WHEN {escapes} THEN TRY(url_decode(replace({{0}}, '+', ' '))) END"
    decoded = partial(_decoded, site.name == "url_decode")
    return site.per_row(decoded, k.STRING, text, fast=fast, nullable=True, strict=True)


def _decoded(raises: bool, text: str) -> str | None:
    if not re.search(_BAD_ESCAPE, text):
        return unquote_plus(text)
    if raises:
        raise IllegalArgumentException(
            f"[CANNOT_DECODE_URL] In {text!r}, a % lacks its two hexadecimal digits. "
            "Use try_url_decode to get null"
        )
    return None


@function("parse_url try_parse_url", "url: string, partToExtract: string, key: string = ?")
def _parse_url(site: Site, url: Expr, part: Expr, key: Expr | None) -> Expr:
    """A URL's PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, REF or QUERY, or a query's key."""
    extract = partial(_part, site.name == "parse_url" and site.mode == "ansi")
    arguments = [url, part, key] if key else [url, part]
    slow = site.per_row(extract, k.STRING, *arguments, nullable=True, strict=True)
    name, wanted = known(site, part), key and known(site, key)
    if key is None and name in _FINDERS:
        finder = _FINDERS[name]
    elif name == "QUERY" and re.fullmatch(r"[\w-]+", wanted or ""):
        finder = rf"^[^?#]*\?(?:[^&#]*&)*?{wanted}=([^&#]*)"
    else:
        return slow
    usual = site.native("regexp_full_match({0}, {1})", k.BOOLEAN, url, Literal(_USUAL, k.STRING))
    code = "regexp_extract_all({0}, {1}, 1)[1]"
    fast = site.native(code, k.STRING, url, Literal(finder, k.STRING), nullable=True)
    return slow if url.traits & VOLATILE else case([(usual, fast)], slow)


def _parts(url: str) -> dict[str, str | None] | None:
    if _FORBIDDEN.search(url) or not (found := _URL.fullmatch(url)):
        return None
    authority = found["AUTHORITY"] or ""
    if not (server := _SERVER.fullmatch(authority)):
        return None if "[" in authority or "]" in authority else found.groupdict()
    if server["six"] is not None:
        try:
            ipaddress.IPv6Address(server["six"])
        except ValueError:
            return None
    return found.groupdict() | {"HOST": server["HOST"], "USERINFO": server["USERINFO"]}


def _part(raises: bool, url: str, name: str, key: str | None = None) -> str | None:
    if key is not None and name != "QUERY":
        return None
    if (parts := _parts(url)) is None:
        if raises:
            raise IllegalArgumentException(
                f"[INVALID_URL] {url!r} is no URL. Use try_parse_url to get null"
            )
        return None
    if key is None or parts[name] is None:
        return parts.get(name)
    found = compiled(f"(&|^){key}=([^&]*)").search(parts[name])  # to Spark, the key is a pattern
    return found[2] if found else None
