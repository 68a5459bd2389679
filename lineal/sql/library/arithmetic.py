"""The arithmetic operators, and their `try_` forms."""

from lineal.sql.errors import ArithmeticException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library import decimals, time_arithmetic
from lineal.sql.library.casts import wrapped
from lineal.sql.library.coercion import wider
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Call, Expr, Literal
from lineal.sql.plans.logic import raising
from lineal.types import datatypes as t
from lineal.types.merging import as_decimal

_TWO = "left: any, right: any"
_TRIED = {
    "try_add": "+",
    "try_subtract": "-",
    "try_multiply": "*",
    "try_divide": "/",
    "try_mod": "%",
}


@function("+ - * /", _TWO)
@function("% div", _TWO, in_python=False)
def operate(site: Site, left: Expr, right: Expr, symbol: str = "") -> Expr:
    symbol = symbol or site.name
    if site.label is None and site.name == symbol:
        site.label = f"({site.labels[0]} {symbol} {site.labels[1]})"
    if any(isinstance(each.type, time_arithmetic.TYPES) for each in (left, right)):
        return time_arithmetic.operate(site, symbol, left, right)
    a, b = _operands(site, symbol, left, right)
    if symbol in ("/", "%", "div"):
        return _divide(site, symbol, a, b)
    if not isinstance(a.type, t.DecimalType):
        return checked(site, f"({{0}} {symbol} {{1}})", a.type, a, b, name=symbol)
    made = decimals.compute(site, symbol, a, b)
    return _nullable(made) if isinstance(left, Literal) or isinstance(right, Literal) else made


@function(" ".join(_TRIED), _TWO)
def _attempt(site: Site, left: Expr, right: Expr) -> Expr:
    """The operator's result, or null where it would overflow or divide by zero."""
    site.mode = "try"
    return _nullable(operate(site, left, right, _TRIED[site.name]))


@function("mod", _TWO, in_python=False)
def _mod(site: Site, left: Expr, right: Expr) -> Expr:
    return operate(site, left, right, "%")


@function("negative negate", "col: numeric|interval|calendar", label="negative({0})")
@function("#negative", "col: numeric|interval|calendar", label="(- {0})")
def _negative(site: Site, col: Expr) -> Expr:
    """The number with the other sign."""
    return checked(site, "(- {0})", col.type, col, name="negative")


@function("positive", "col: numeric|interval|calendar", label="(+ {0})")
def _positive(site: Site, col: Expr) -> Expr:
    """The number itself."""
    return col


@function("& | ^", "left: integral, right: integral")
def _bitwise(site: Site, left: Expr, right: Expr) -> Expr:
    site.label = f"({site.labels[0]} {site.name} {site.labels[1]})"
    a, b = site.common(left, right)
    return site.native(
        "xor({0}, {1})" if site.name == "^" else f"({{0}} {site.name} {{1}})", a.type, a, b
    )


native(
    "~ bitwise_not bitwiseNOT", "col: integral", None, "(~ {0})", "Each bit flipped.", label="~{0}"
)


@function("shiftleft shiftright shiftrightunsigned << >> >>>", "col: int|long, numBits: int")
def _shift(site: Site, col: Expr, bits: Expr) -> Expr:
    """The number with its bits moved. The distance wraps around at the number's width."""
    kind = col.type
    assert isinstance(kind, t.IntegralType)
    if not site.name.isalpha():
        site.label = f"({site.labels[0]} {site.name} {site.labels[1]})"
    distance, value = f"({{1}} & {kind.bits - 1})", "CAST({0} AS HUGEINT)"
    if site.name in ("shiftleft", "<<"):
        code = f"{value} * (1::HUGEINT << {distance})"
    elif site.name in ("shiftright", ">>"):
        code = f"{{0}} >> {distance}"
    else:
        code = f"({value} & {(1 << kind.bits) - 1}) >> {distance}"
    return site.native(wrapped(f"({code})", kind), kind, col, bits)


def checked(site: Site, code: str, kind: t.DataType, *values: Expr, name: str) -> Expr:
    """Code that the kernel checks for overflow, with what the mode says in place of its error."""
    text, nullable = code, None
    if site.mode == "try":
        code, nullable = f"TRY(CAST({code} AS {kernel_type(kind)}))", True
    elif site.mode == "legacy" and isinstance(kind, t.IntegralType):
        code = wrapped(code.replace("{0}", "CAST({0} AS HUGEINT)"), kind)
    elif kind == k.FLOAT:
        code = code.replace("{0}", "CAST({0} AS FLOAT)")
    return site.native(code, kind, *values, nullable=nullable, name=name, text=text, strict=True)


def nonzero(site: Site, symbol: str, dividend: Expr, divisor: Expr) -> Expr:
    """The divisor. A zero becomes an error or a null, as the mode says."""
    if isinstance(divisor, Literal) and divisor.value:
        return divisor
    if site.mode != "ansi":
        return site.native("nullif({0}, 0)", divisor.type, divisor, name="nonzero", text="{0}")
    message = "'[DIVIDE_BY_ZERO] Division by zero. Use try_divide to get null'"
    if symbol == "%":
        message = "'[REMAINDER_BY_ZERO] Remainder by zero. Use try_mod to get null'"
    # A null over zero is null. The dividend is only looked at for those rows.
    failure = f"CASE WHEN {{1}} IS NOT NULL THEN {raising(ArithmeticException, message)} END"
    values = [divisor, dividend if not dividend.children else Literal(0, k.INT)]
    code = f"CASE WHEN {{0}} = 0 THEN {failure} ELSE {{0}} END"
    return site.native(code, divisor.type, *values, name="nonzero", text="{0}")


def _divide(site: Site, symbol: str, dividend: Expr, divisor: Expr) -> Expr:
    def divide(a: Expr) -> Expr:
        b = nonzero(site, symbol, a, divisor)
        if isinstance(a.type, t.DecimalType):
            if symbol == "div":
                return decimals.whole_quotient(site, a, b)
            return decimals.compute(site, symbol, a, b)
        code = f"({{0}} {'//' if symbol == 'div' else symbol} {{1}})"
        if symbol == "%" and isinstance(a.type, k.FLOATING):
            code = (
                f"CASE WHEN isinf({{0}}) AND {{1}} IS NOT NULL THEN 'nan'::DOUBLE ELSE {code} END"
            )
        text = f"({{0}} {symbol} {{1}})"
        return site.native(code, a.type, a, b, name=symbol, text=text, strict=True)

    plain = (
        site.mode != "ansi"
        or not dividend.nullable
        or (isinstance(divisor, Literal) and divisor.value)
    )
    return _nullable(divide(dividend) if plain else site.let(dividend, divide))


def _operands(site: Site, symbol: str, a: Expr, b: Expr) -> tuple[Expr, Expr]:
    """Both as decimals, or else in the type of the result."""
    types = [a.type, b.type]
    if not site.settings.ansi:
        types = [k.DOUBLE if each == k.STRING else each for each in types]
    kind = k.DOUBLE if types == [k.NULL, k.NULL] else wider(types[0], types[1], site.settings)
    if not isinstance(kind, t.NumericType) or (symbol == "div" and not as_decimal(kind)):
        shown = " and ".join(k.type_sql(each.type) for each in (a, b))
        problem = "BINARY_OP_DIFF_TYPES" if kind is None else "BINARY_OP_WRONG_TYPE"
        raise site.mismatch(f"{symbol} does not apply to {shown}", problem)
    if isinstance(kind, t.DecimalType):
        a, b = (
            site.cast(x, kind) if x.type == k.NULL else decimals.as_operand(site, x) for x in (a, b)
        )
        return a, b
    a, b = site.cast(a, kind), site.cast(b, kind)
    kind = {"/": k.DOUBLE, "div": k.LONG}.get(symbol, kind)
    return site.cast(a, kind), site.cast(b, kind)


def _nullable(value: Expr) -> Expr:
    return (
        Call(value.operation, value.children, value.type, True)
        if isinstance(value, Call)
        else value
    )
