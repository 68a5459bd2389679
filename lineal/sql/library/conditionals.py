"""Functions that choose among their arguments. Only what is chosen is computed."""

from lineal.sql.errors import SparkRuntimeException
from lineal.sql.library.comparison import compared
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of
from lineal.sql.plans import logic
from lineal.sql.plans.expressions import EFFECT, Expr, Literal
from lineal.sql.plans.types import BOOLEAN, INT, NESTED, NULL, STRING, is_orderable


@function("case", "*parts: any", in_python=False)
def _case(site: Site, *parts: Expr) -> Expr:
    """Conditions and values by turns, and perhaps a last value for when none holds."""
    pairs = zip(site.labels[::2], site.labels[1::2])
    rest = f" ELSE {site.labels[-1]}" if len(parts) % 2 else ""
    site.label = f"CASE{''.join(f' WHEN {a} THEN {b}' for a, b in pairs)}{rest} END"
    conditions = [_condition(site, each) for each in parts[: len(parts) // 2 * 2 : 2]]
    otherwise = parts[-1] if len(parts) % 2 else Literal(None, NULL)
    *values, otherwise = site.common(*parts[1::2], otherwise)
    return logic.case(list(zip(conditions, values)), otherwise)


def _condition(site: Site, value: Expr) -> Expr:
    if value.type not in (BOOLEAN, NULL):
        raise site.mismatch(f"a condition must be boolean, not {value.type.simpleString()}")
    return site.cast(value, BOOLEAN)


@function("if", "condition: any, a: any, b: any", in_python=False, label="(IF({0}, {1}, {2}))")
def _if(site: Site, condition: Expr, a: Expr, b: Expr) -> Expr:
    a, b = site.common(a, b)
    return logic.case([(_condition(site, condition), a)], b)


@function("coalesce", "col: any, *cols: any")
@function("nvl ifnull", "col1: any, col2: any")
def _coalesce(site: Site, *values: Expr) -> Expr:
    """The first value that is not null."""
    return logic.coalesce(*site.common(*values))


@function("nvl2", "col1: any, col2: any, col3: any")
def _nvl2(site: Site, tested: Expr, a: Expr, b: Expr) -> Expr:
    """The second value if the first is not null, or else the third."""
    return _if(site, logic.is_not_null(tested), a, b)


@function("nullif", "col1: any, col2: any")
def _nullif(site: Site, a: Expr, b: Expr) -> Expr:
    """The first value, or null if it equals the second."""
    return site.let(
        a, lambda x: logic.case([(compared(site, "=", x, b), Literal(None, x.type))], x)
    )


@function("nanvl", "col1: double|float, col2: double|float")
def _nanvl(site: Site, a: Expr, b: Expr) -> Expr:
    """The first number, or the second if the first is NaN."""
    a, b = site.common(a, b)
    return site.native("CASE WHEN isnan({0}) THEN {1} ELSE {0} END", a.type, a, b)


@function("greatest least", "*cols: any")
def _extreme(site: Site, *cols: Expr) -> Expr:
    """The greatest or least of the values that are not null."""
    if len(cols) < 2:
        raise site.wrong_count(len(cols), "at least two values")
    values = site.common(*cols)
    if not is_orderable(kind := values[0].type):
        raise site.mismatch(f"{kind.simpleString()} has no order", "INVALID_ORDERING_TYPE")
    nullable = all(each.nullable for each in values)
    if isinstance(kind, NESTED):  # in which the kernel would put nulls last
        found = site.apply(
            "array_max" if site.name == "greatest" else "array_min", array_of(values)
        )
        return site.native("{0}", kind, found, nullable=nullable, text="{0}")
    return site.native(f"{site.name}({logic.slots(len(values))})", kind, *values, nullable=nullable)


@function("nullifzero", "col: any")
def _nullifzero(site: Site, col: Expr) -> Expr:
    """The number, or null if it is zero."""
    return _nullif(site, col, Literal(0, INT))


@function("zeroifnull", "col: any")
def _zeroifnull(site: Site, col: Expr) -> Expr:
    """The number, or zero if it is null."""
    return _coalesce(site, col, Literal(0, INT))


@function("raise_error", "errMsg: lit string")
def _raise_error(site: Site, message: Expr) -> Expr:
    """Fail the query with this message, if a row gets here."""
    if site.name == "raise_error" and site.label is None:
        site.label = f"raise_error(USER_RAISED_EXCEPTION, map(errorMessage, {site.labels[0]}))"
    code = logic.raising(SparkRuntimeException, "'[USER_RAISED_EXCEPTION] ', coalesce({0}, 'null')")
    return site.native(code, NULL, message, nullable=True, name="raise_error", traits=EFFECT)


@function("assert_true", "col: boolean, errMsg: lit string = ?")
def _assert_true(site: Site, condition: Expr, message: Expr | None) -> Expr:
    """Null if the condition holds. If not, the query fails."""
    if message is None:
        site.labels.append(f"'{site.labels[0]}' is not true!")
        message = Literal(site.labels[1], STRING)
    return logic.case([(condition, Literal(None, NULL))], _raise_error(site, message))
