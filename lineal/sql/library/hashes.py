"""Hashes of rows, and digests of bytes."""

import hashlib
import hmac
import zlib

from lineal.sql.errors import AnalysisException, SparkRuntimeException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.strings import known
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.types.datatypes import MapType

_SHA2 = {0: "sha256", 224: "sha224", 256: "sha256", 384: "sha384", 512: "sha512"}
_HMAC = "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA-1", "MD5"


@function("hash xxhash64", "*cols: any")
def _hash(site: Site, *cols: Expr) -> Expr:
    """A hash of the values: 32 bits of Murmur3, or 64 of xxHash. Both are the same as Spark's."""
    if not cols:
        raise site.wrong_count(0, "at least one value")
    if any(isinstance(kind, MapType) for each in cols for kind in k.all_types(each.type)):
        raise AnalysisException(
            f"[DATATYPE_MISMATCH.HASH_MAP_TYPE] `{site.name}` takes no map, since equal maps may "
            "differ in order. Hash its sorted entries"
        )
    from lineal.sql.library import hash_kernels  # numpy is slow to import

    if site.name == "hash":
        return site.per_batch(hash_kernels.murmur3, k.INT, *cols, nullable=False)
    return site.per_batch(hash_kernels.xxhash64, k.LONG, *cols, nullable=False)


@function("md5 sha1 sha", "col: binary")
def _digest(site: Site, col: Expr) -> Expr:
    """The MD5 or SHA-1 digest, in hexadecimal."""
    code = "md5({0})" if site.name == "md5" else "sha1({0})"
    return site.native(code, k.STRING, col, strict=True)


@function("sha2", "col: binary, numBits: int")
def _sha2(site: Site, col: Expr, bits: Expr) -> Expr:
    """The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal. 0 means 256."""
    if _SHA2.get(known(site, bits)) == "sha256":
        return site.native("sha256({0})", k.STRING, col, nullable=True, strict=True)
    return site.per_row(_sha2_digest, k.STRING, col, bits, nullable=True, strict=True)


def _sha2_digest(data: bytes, bits: int) -> str | None:
    return hashlib.new(_SHA2[bits], data).hexdigest() if bits in _SHA2 else None


@function("crc32", "col: binary")
def _crc32(site: Site, col: Expr) -> Expr:
    """The CRC-32 checksum."""
    return site.per_row(zlib.crc32, k.LONG, col, strict=True)


@function("hmac", "key: binary, message: binary, algorithm: string = 'SHA-256'")
def _hmac(site: Site, key: Expr, message: Expr, algorithm: Expr) -> Expr:
    """The code that authenticates a message under a key, as bytes."""
    return site.per_row(_authenticated, k.BINARY, key, message, algorithm, nullable=True)


def _authenticated(key: bytes, message: bytes, algorithm: str) -> bytes:
    name = algorithm.upper().replace("-", "")
    if name not in [each.replace("-", "") for each in _HMAC]:
        raise SparkRuntimeException(
            f"[INVALID_PARAMETER_VALUE] `hmac` takes {', '.join(_HMAC)}, not {algorithm!r}"
        )
    return hmac.digest(key, message, name.lower())
