"""Aggregates that describe the spread of one variable, or how two vary together."""

from lineal.sql.library.aggregates import average, count, gathered
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import logic
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal, Reduction

_SYNONYMS = {"std": "stddev_samp", "stddev": "stddev_samp", "variance": "var_samp"}


def _reduced(site: Site, name: str, *values: Expr) -> Expr:
    return site.aggregate(Reduction(name, name), k.DOUBLE, *values)


@function("std stddev stddev_samp stddev_pop variance var_samp var_pop", "col: double")
def _spread(site: Site, col: Expr) -> Expr:
    """The standard deviation or variance of a sample, or with `_pop` of a whole population."""
    return _reduced(site, _SYNONYMS.get(site.name, site.name), col)


@function("covar_samp covar_pop", "col1: double, col2: double")
@function("regr_sxx regr_sxy regr_syy", "y: double, x: double")
def _comoment(site: Site, y: Expr, x: Expr) -> Expr:
    """A covariance or a sum of products of deviations, over the rows that have both values."""
    return _reduced(site, site.name, y, x)


def _comoments(site: Site, y: Expr, x: Expr) -> list[Expr]:
    return [_reduced(site, f"regr_s{pair}", y, x) for pair in ("xy", "xx", "yy")]


@function("corr", "col1: double, col2: double")
def _correlation(site: Site, y: Expr, x: Expr) -> Expr:
    """Pearson's coefficient of correlation. It is null if either variable is constant."""
    return site.native("({0} / nullif(sqrt({1} * {2}), 0))", k.DOUBLE, *_comoments(site, y, x))


@function("regr_slope regr_intercept regr_r2", "y: double, x: double")
def _fit(site: Site, y: Expr, x: Expr) -> Expr:
    """The slope, intercept or coefficient of determination of the least-squares line."""
    xy, xx, yy = _comoments(site, y, x)
    if site.name == "regr_r2":
        code = "CASE WHEN {1} = 0 THEN NULL WHEN {2} = 0 THEN 1 ELSE {0} * {0} / ({1} * {2}) END"
        return site.native(code, k.DOUBLE, xy, xx, yy)
    slope = site.native("({0} / nullif({1}, 0))", k.DOUBLE, xy, xx)
    if site.name == "regr_slope":
        return slope
    means = [_reduced(site, name, y, x) for name in ("regr_avgy", "regr_avgx")]
    return site.native("({0} - {2} * {1})", k.DOUBLE, *means, slope)


@function("regr_count regr_avgx regr_avgy", "y: numeric, x: numeric")
def _of_pairs(site: Site, y: Expr, x: Expr) -> Expr:
    """How many rows have both values, or the mean of one of the two in those rows."""
    if site.name == "regr_count":
        return count(site, y, x)
    if site.distinct:
        raise site.unsupported("DISTINCT")
    value, other = (x, y) if site.name == "regr_avgx" else (y, x)
    return average(site, logic.case([(logic.is_not_null(other), value)], Literal(None, value.type)))


@function("skewness kurtosis", "col: double")
def _shape(site: Site, col: Expr) -> Expr:
    """The skewness or the excess kurtosis of a population."""
    # The kernel's own sum raw powers, and so lose all digits when the mean is far from zero.
    # Deviations are scaled by the count, which cancels out, and keeps those of integers exact.
    shifted = "list_transform(v, lambda x: x - v[1])"
    scaled = "invoke(lambda s: list_transform(a, lambda x: len(a) * x - s), list_sum(a))"
    code = f"invoke(lambda v: invoke(lambda a: {scaled}, {shifted}), {{0}})"
    values = gathered(site, col)
    deviations = site.native(code, values.type, values)
    second = "list_sum(list_transform({0}, lambda d: d * d))"
    if site.name == "skewness":
        ratio = (
            "sqrt(len({0})) * list_sum(list_transform({0}, lambda d: d * d * d)) / sqrt(m * m * m)"
        )
    else:
        ratio = "len({0}) * list_sum(list_transform({0}, lambda d: d * d * d * d)) / (m * m) - 3"
    return site.native(f"invoke(lambda m: {ratio}, nullif({second}, 0))", k.DOUBLE, deviations)
