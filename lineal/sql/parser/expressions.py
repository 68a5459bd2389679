"""sqlglot's expressions as lineal's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from lineal.sql.errors import AnalysisException
from lineal.sql.parser import literals
from lineal.sql.parser.dialect import Node, only, syntax_error, unsupported
from lineal.sql.parser.windows import windowed
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.syntax import apply
from lineal.sql.rewrites.spelling import constant
from lineal.types.datatypes import NumericType

_OPERATORS = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}
_OPERATORS |= {exp.IntDiv: "div", exp.EQ: "=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">"}
_OPERATORS |= {exp.GTE: ">=", exp.NullSafeEQ: "<=>", exp.DPipe: "concat", exp.RegexpLike: "rlike"}
_NEGATED = {exp.NEQ: "=", exp.NullSafeNEQ: "<=>"}
_UNARY = {exp.Not: "not", exp.BitwiseNot: "~", exp.Neg: "#negative"}
_BARE = {exp.CurrentDate: "current_date", exp.CurrentTimestamp: "current_timestamp"}
_WORDY = {
    exp.Substring: ("substring", "this", "start", "length"),
    exp.StrPosition: ("position", "substr", "this", "position"),
    exp.Overlay: ("overlay", "this", "expression", "from_", "for_"),
    exp.Between: ("between", "this", "low", "high"),
}
# Their first argument is a bare word, such as DAY.
_WITH_UNIT = {
    "timestampadd",
    "timestampdiff",
    "dateadd",
    "date_add",
    "datediff",
    "date_diff",
    "timediff",
}
# The functions that take arguments by name, with their defaults. The first is always needed.
_NAMED: dict[str, dict[str, str | None]] = {
    "explode": {"collection": None},
    "posexplode": {"collection": None},
    "inline": {"input": None},
    "mask": {"str": None, "upperChar": "X", "lowerChar": "x", "digitChar": "n", "otherChar": None},
}


class ExpressionReader:
    def __init__(self, text: str, parameters: Mapping[str, s.Syntax]) -> None:
        self.text, self._parameters = text, parameters
        self.windows: dict[str, Node] = {}  # of the SELECT that is being read

    query: Callable[[Node], parsed.Relation]

    def all(self, nodes: Sequence[Node]) -> list[s.Syntax]:
        return [self.read(each) for each in nodes]

    def optional(self, clause: Node | None) -> s.Syntax | None:
        return self.read(clause.this) if clause else None

    def read(self, node: Node) -> s.Syntax:
        kind = type(node)
        if kind is exp.Column:
            return self._column(node)
        if kind is exp.Literal:
            return constant(node.this) if node.is_string else s.Constant(literals.number(node.this))
        if kind is exp.Interval:
            return s.Constant(literals.interval(node))
        if kind in _OPERATORS or kind in _NEGATED:
            made = apply(
                _OPERATORS.get(kind) or _NEGATED[kind], *self.all([node.this, node.expression])
            )
            return apply("not", made) if kind in _NEGATED else made
        if kind in _UNARY:
            return self._negative(node.this) if kind is exp.Neg else self._inverse(node)
        if kind in _WORDY:
            name, *places = _WORDY[kind]
            only(node, *places, "zero_start")  # which is a note on the dialect
            return apply(name, *self.all([node.args[x] for x in places if node.args.get(x)]))
        if kind in _BARE:
            only(node)
            return s.Name((_BARE[kind],))
        if node is None:
            raise syntax_error(self.text, "an operand is missing")
        method = getattr(self, f"_read_{node.key}", None)
        if method is None:
            raise unsupported(node)
        return method(node)  # type: ignore[no-any-return]

    # Names and constants

    def _column(self, node: Node) -> s.Syntax:
        names = tuple([part.name for part in node.parts])
        if isinstance(node.this, exp.Star):
            return replace(self._read_star(node.this), qualifier=names[:-1])
        return s.Name(names)

    def _read_identifier(self, node: Node) -> s.Syntax:
        return s.Name((node.name,))

    def _read_star(self, node: Node) -> s.Star:
        only(node, "except_")
        return s.Star((), tuple(self.all(node.args.get("except_") or ())))

    def _read_dot(self, node: Node) -> s.Syntax:
        owner, part = self.read(node.this), node.expression
        if isinstance(owner, s.Name) and isinstance(part, exp.Star):
            return s.Star(owner.parts)
        if not isinstance(part, exp.Identifier):
            raise unsupported(node)
        if isinstance(owner, s.Name):
            return s.Name((*owner.parts, part.name))
        return apply(".", owner, constant(part.name))

    def _read_bracket(self, node: Node) -> s.Syntax:
        only(node, "this", "expressions")
        return apply("[]", self.read(node.this), *self.all(node.expressions))

    def _read_null(self, node: Node) -> s.Syntax:
        return constant(None)

    def _read_boolean(self, node: Node) -> s.Syntax:
        return constant(node.this)

    def _read_rawstring(self, node: Node) -> s.Syntax:
        return constant(node.this)

    def _read_concat(self, node: Node) -> s.Syntax:
        return constant("".join(each.this for each in node.expressions))  # texts side by side

    def _read_hexstring(self, node: Node) -> s.Syntax:
        return constant(bytes.fromhex("0" * (len(node.this) % 2) + node.this))

    def _read_placeholder(self, node: Node) -> s.Syntax:
        if node.name not in self._parameters:
            which = f"number {int(node.name) + 1}" if node.name.isdecimal() else f":{node.name}"
            raise AnalysisException(
                f"[UNBOUND_SQL_PARAMETER] `args` has no value for parameter {which}"
            )
        return self._parameters[node.name]

    def _is_literal(self, cast: Node) -> bool:
        """sqlglot reads `1L` and `DATE '2020-01-01'` as casts."""
        if cast.meta.get("called") or not isinstance(cast.this, exp.Literal):
            return False
        after = cast.this.meta.get("end", len(self.text)) + 1
        return not self.text[after : after + 40].lstrip().startswith("::")

    def _read_cast(self, node: Node) -> s.Syntax:
        only(node, "this", "to", "safe")
        tried = isinstance(node, exp.TryCast)
        form = "LITERAL" if self._is_literal(node) else "TRY_CAST" if tried else "CAST"
        return s.Cast(self.read(node.this), literals.data_type(node.to), form)

    _read_trycast = _read_cast

    # Operators

    def _negative(self, node: Node) -> s.Syntax:
        """The sign is part of a literal, whose size alone might not fit its type."""
        if isinstance(node, exp.Literal) and not node.is_string:
            return s.Constant(literals.number(f"-{node.this}"))
        typed = isinstance(node, exp.Cast) and self._is_literal(node)
        if typed and isinstance(target := literals.data_type(node.to), NumericType):
            return s.Cast(s.Constant(literals.number(f"-{node.this.this}")), target, "LITERAL")
        return apply(_UNARY[exp.Neg], self.read(node))

    def _inverse(self, node: Node) -> s.Syntax:
        inner = node.this
        tests_null = isinstance(inner, exp.Is) and isinstance(inner.expression, exp.Null)
        if tests_null and isinstance(node, exp.Not):
            return apply("isnotnull", self.read(inner.this))
        return apply(_UNARY[type(node)], self.read(inner))

    def _read_paren(self, node: Node) -> s.Syntax:
        return self.read(node.this)

    def _read_tuple(self, node: Node) -> s.Syntax:
        return apply("#row", *self.all(node.expressions))

    def _read_and(self, node: Node) -> s.Syntax:
        return apply(node.key, *self.all(list(node.flatten(unnest=False))))

    _read_or = _read_and

    def _read_is(self, node: Node) -> s.Syntax:
        only(node, "this", "expression")
        if isinstance(node.expression, exp.Null):
            return apply("isnull", self.read(node.this))
        return apply("<=>", self.read(node.this), self.read(node.expression))

    def _read_like(self, node: Node, *escape: s.Syntax) -> s.Syntax:
        text, pattern = self.read(node.this), node.expression

        def test(each: Node) -> s.Syntax:
            made = apply(node.key, text, self.read(each), *escape)
            return apply("not", made) if node.args.get("negate") else made

        if not isinstance(pattern, exp.Any | exp.All):
            return test(pattern)
        tests = map(test, pattern.this.expressions or [pattern.this])
        return apply("or" if isinstance(pattern, exp.Any) else "and", *tests)

    _read_ilike = _read_like

    def _read_escape(self, node: Node) -> s.Syntax:
        return self._read_like(node.this, self.read(node.expression))

    def _read_in(self, node: Node) -> s.Syntax:
        only(node, "this", "expressions", "query")
        if query := node.args.get("query"):
            values = node.this.expressions if isinstance(node.this, exp.Tuple) else [node.this]
            return s.Nested("in", self.query(query), self.all(values))
        return apply("in", self.read(node.this), *self.all(node.expressions))

    def _read_case(self, node: Node) -> s.Syntax:
        parts, subject = [], node.this and self.read(node.this)
        for branch in node.args["ifs"]:
            test = self.read(branch.this)
            parts += [
                apply("=", subject, test) if subject else test,
                self.read(branch.args["true"]),
            ]
        default = node.args.get("default")
        return apply("case", *parts, *self.all([default] if default else []))

    # Calls

    def _read_anonymous(self, node: Node) -> s.Syntax:
        name, arguments, call = node.name.lower(), list(node.expressions), s.Apply(node.name)
        if name == "identifier" and len(arguments) == 1:
            return s.Name(self.identifier(node))
        while arguments and isinstance(
            last := arguments[-1], exp.IgnoreNulls | exp.RespectNulls | exp.Distinct
        ):
            if isinstance(last.this, exp.Anonymous) and name not in ("first", "last", "any_value"):
                break  # it belongs to the inner call
            if isinstance(last, exp.Distinct):
                call, arguments[-1:] = replace(call, distinct=True), last.expressions
            else:
                call, arguments[-1] = (
                    replace(call, ignore_nulls=isinstance(last, exp.IgnoreNulls)),
                    last.this,
                )
        if name in _WITH_UNIT and len(arguments) == 3 and isinstance(arguments[0], exp.Column):
            unit, name = (
                constant(arguments[0].name.upper()),
                f"timestamp{'add' if 'add' in name else 'diff'}",
            )
            return apply(name, unit, *self.all(arguments[1:]))
        if any(isinstance(each, exp.Kwarg) for each in arguments):
            return replace(call, arguments=self._placed(node))
        return replace(call, arguments=self.all(arguments))

    def _placed(self, call: Node) -> list[s.Syntax]:
        """The arguments of a call that gives some by name."""
        defaults = _NAMED.get(call.name.lower().removesuffix("_outer"))
        if defaults is None:
            return [
                s.Keyword(x.this.name, self.read(x.expression))
                if isinstance(x, exp.Kwarg)
                else self.read(x)
                for x in call.expressions
            ]
        given: dict[str, s.Syntax] = {}
        for place, each in zip(defaults, call.expressions):
            name, value = (
                (each.this.name, each.expression) if isinstance(each, exp.Kwarg) else (place, each)
            )
            given[name] = self.read(value)
        first = next(iter(defaults))
        if len(given) < len(call.expressions) or first not in given or given.keys() - defaults:
            raise AnalysisException(
                f"[UNRECOGNIZED_PARAMETER_NAME] `{call.name}` takes {', '.join(defaults)}"
            )
        return [given.get(name) or constant(default) for name, default in defaults.items()]

    def _read_currentuser(self, node: Node) -> s.Syntax:
        return apply("current_user")

    def identifier(self, node: Node) -> tuple[str, ...]:
        """The name that `IDENTIFIER('a.b')` spells."""
        text = self.read(node.expressions[0])
        if not (isinstance(text, s.Constant) and isinstance(text.literal.value, str)):
            raise AnalysisException(
                "[NOT_A_CONSTANT_STRING] IDENTIFIER needs a text or a parameter"
            )
        return s.name_parts(text.literal.value)

    def _read_any(self, node: Node) -> s.Syntax:
        if not isinstance(node.this, exp.Paren):
            raise unsupported(node)
        return apply("any", self.read(node.this))

    def _read_extract(self, node: Node) -> s.Syntax:
        return apply("extract", constant(node.this.name.lower()), self.read(node.expression))

    def _read_trim(self, node: Node) -> s.Syntax:
        name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.args.get("position"), "trim")
        return apply(name, *self.all([each for each in (node.expression, node.this) if each]))

    def _read_lambda(self, node: Node) -> s.Syntax:
        return s.Arrow(tuple(each.name for each in node.expressions), self.read(node.this))

    def _modified(self, node: Node, **changes: object) -> s.Syntax:
        inner = self.read(node.this)
        if isinstance(inner, s.Windowed) and isinstance(inner.function, s.Apply):
            return replace(inner, function=replace(inner.function, **changes))  # type: ignore[arg-type]
        if not isinstance(inner, s.Apply):
            raise unsupported(node)
        return replace(inner, **changes)  # type: ignore[arg-type]

    def _read_filter(self, node: Node) -> s.Syntax:
        return self._modified(node, where=self.optional(node.expression))

    def _read_ignorenulls(self, node: Node) -> s.Syntax:
        return self._modified(node, ignore_nulls=True)

    def _read_respectnulls(self, node: Node) -> s.Syntax:
        return self._modified(node, ignore_nulls=False)

    def _read_withingroup(self, node: Node) -> s.Syntax:
        return self._modified(node, order=self.all(node.expression.expressions))

    _read_window = windowed

    # The parts of clauses

    def _read_ordered(self, node: Node) -> s.Syntax:
        only(node, "this", "desc", "nulls_first")
        every = isinstance(node.this, exp.Var) and node.this.name == "ALL"
        value = s.Star() if every else self.read(node.this)
        return s.SortKey(value, not node.args.get("desc"), bool(node.args.get("nulls_first")))

    def _read_alias(self, node: Node) -> s.Syntax:
        return s.Alias(self.read(node.this), (node.alias,))

    def _read_aliases(self, node: Node) -> s.Syntax:
        return s.Alias(self.read(node.this), tuple(each.name for each in node.expressions))

    def _read_subquery(self, node: Node) -> s.Syntax:
        alias = node.args.pop("alias", None)
        made = s.Nested("scalar", self.query(node))
        return s.Alias(made, (alias.name,)) if alias else made

    def _read_exists(self, node: Node) -> s.Syntax:
        return s.Nested("exists", self.query(node.this))
