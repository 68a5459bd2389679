"""Random values. For a seed and a partition they are the ones that Spark gives."""

import secrets

from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import VOLATILE, Expr, Literal
from lineal.types.datatypes import DataType, DecimalType, IntegralType

_SEED = "seed: const integral = ?"


def seed_of(seed: Literal | None) -> int:
    """A call without a seed picks one now, so a task that runs again gives the same values."""
    return secrets.randbits(63) if seed is None else seed.value or 0


def _drawn(site: Site, stream: str, kind: DataType, seed: Literal | None, *more: int) -> Expr:
    from lineal.sql.library import random_streams  # numpy is slow to import

    values = getattr(random_streams, stream)(seed_of(seed), *more)
    return site.per_batch(values, kind, traits=VOLATILE)


@function("rand random", _SEED)
def _rand(site: Site, seed: Literal | None) -> Expr:
    """A random number from 0 up to 1, all being equally likely."""
    if site.label is None:
        site.label = f"rand({''.join(site.labels)})"
    return _drawn(site, "Uniform", k.DOUBLE, seed)


@function("randn", _SEED)
def _randn(site: Site, seed: Literal | None) -> Expr:
    """A random number from the standard normal distribution."""
    return _drawn(site, "Normal", k.DOUBLE, seed)


@function("uniform", f"min: const numeric, max: const numeric, {_SEED}")
def _uniform(site: Site, low: Literal, high: Literal, seed: Literal | None) -> Expr:
    """A random number from `min` up to `max`. It is whole if they both are."""
    kinds = [each.type for each in (low, high)]
    if all(isinstance(each, IntegralType) for each in kinds):
        kind = site.common(low, high)[0].type
    elif floating := [each for each in (k.DOUBLE, k.FLOAT) if each in kinds]:
        kind = floating[0]
    else:
        decimals = [each for each in kinds if isinstance(each, DecimalType)]
        kind = max(decimals, key=lambda each: (each.precision - each.scale, each.scale))
    ends = [site.cast(each, k.DOUBLE) for each in (low, high)]
    fraction = _drawn(site, "Uniform", k.DOUBLE, seed)
    value = site.cast(site.native("{0} + ({1} - {0}) * {2}", k.DOUBLE, *ends, fraction), kind)
    return site.native("{0}", kind, value, nullable=low.nullable or high.nullable)


@function("randstr", f"length: const int, {_SEED}")
def _randstr(site: Site, length: Literal, seed: Literal | None) -> Expr:
    """A random text of so many letters and digits."""
    if (length.value or 0) < 0:
        raise site.mismatch("`length` cannot be negative", "VALUE_OUT_OF_RANGE")
    return _drawn(site, "Letters", k.STRING, seed, length.value or 0)


@function("uuid", _SEED, label="uuid()")
def _uuid(site: Site, seed: Literal | None) -> Expr:
    """A random UUID, as text."""
    return _drawn(site, "Uuids", k.STRING, seed)
