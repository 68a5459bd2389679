"""Samples. For a seed and the same partitions, they have the rows that Spark's do."""

import random
from functools import partial

from lineal.sql.errors import IllegalArgumentException
from lineal.sql.library.site import Site
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import VOLATILE, Expr
from lineal.sql.rewrites.poisson import PoissonCounts
from lineal.sql.rewrites.spelling import bound, constant, named, pinned
from lineal.types.datatypes import ArrayType


def draw(seed: int | None) -> s.Syntax:
    """A number from 0 up to 1 for each row."""
    return s.apply("rand", constant(random.getrandbits(62) if seed is None else int(seed)))


def drawn_between(
    child: parsed.Relation, number: s.Syntax, low: s.Syntax | None, high: s.Syntax
) -> parsed.Relation:
    """The rows whose number is in a range. It is a column, so that each row draws just one."""

    def kept(wider: parsed.Analyzed) -> parsed.Relation:
        *columns, drawn = pinned(wider)
        test = s.apply("<", drawn, high)
        test = s.apply("and", s.apply(">=", drawn, low), test) if low else test
        return parsed.Project(parsed.Filter(wider, test), columns)

    return parsed.Rewrite(parsed.Project(child, [s.Star(), named(number, "_draw")]), "Sample", kept)


def sample(
    child: parsed.Relation, fraction: float, seed: int | None, replace: bool = False
) -> parsed.Relation:
    if not 0 <= fraction <= (1e9 if replace else 1):
        most = "" if replace else " to 1"
        raise IllegalArgumentException(f"A sample's fraction is from 0{most}, not {fraction}")
    if not replace:
        return drawn_between(child, draw(seed), None, constant(float(fraction)))
    copies = bound("copies", partial(_copies, PoissonCounts(fraction, seed)))
    return parsed.Rewrite(
        parsed.Project(child, [s.Star(), copies]),
        "Sample",
        lambda wider: parsed.Project(wider, pinned(wider)[:-1]),
    )


def _copies(counts: PoissonCounts, site: Site) -> Expr:
    count = site.per_batch(counts, k.LONG, traits=VOLATILE)
    places = site.native("range({0})", ArrayType(k.LONG, False), count)
    return site.generator(places, lambda item, _: [("_copy", item)])
