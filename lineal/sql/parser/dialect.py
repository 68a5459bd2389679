"""sqlglot's Spark dialect, changed to keep a query as it was written and not to translate it."""

import re
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.spark import Spark
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.parsers.spark import SparkParser
from sqlglot.tokenizer_core import TokenType

from lineal.sql.errors import ParseException, UnsupportedOperationException

Node = Any  # of sqlglot's
# The calls that have keywords among their arguments.
_WORDY = ("CAST", "TRY_CAST", "EXTRACT", "SUBSTRING", "TRIM", "POSITION", "OVERLAY")
_BITWISE = [(TokenType.PIPE, "|"), (TokenType.CARET, "^"), (TokenType.AMP, "&")]
_SHIFTS = {">>>": [TokenType.GT] * 3, ">>": [TokenType.GT] * 2, "<<": [TokenType.LT] * 2}
_ENDS = (TokenType.COMMA, TokenType.R_PAREN, TokenType.FROM)
_NAMES = SparkParser.ID_VAR_TOKENS | {TokenType.IDENTIFIER}
_UNIT = "(?:year|month|week|day|hour|minute|(?:milli|micro)?second)s?"
_AMOUNT = re.compile(rf"(?:([+-]) )?0 ({_UNIT})\b(?: to ({_UNIT})\b)?")


def _marked(parse: Callable[[Any], Node]) -> Callable[[Any], Node]:
    def parse_and_mark(parser: Any) -> Node:
        node = parse(parser)
        node.meta["called"] = True
        return node

    return parse_and_mark


class _AsWritten(Spark):
    class Tokenizer(Spark.Tokenizer):
        STRING_ESCAPES: ClassVar[Any] = ["\\", "'", '"']
        KEYWORDS: ClassVar[Any] = Spark.Tokenizer.KEYWORDS | {
            "!<": TokenType.GTE,
            "!>": TokenType.LTE,
            "VOID": TokenType.VOID,
        }

    class Parser(SparkParser):
        FUNCTIONS: ClassVar[Any] = {}
        FUNCTION_PARSERS: ClassVar[Any] = {
            n: _marked(SparkParser.FUNCTION_PARSERS[n]) for n in _WORDY
        } | {"SUBSTR": lambda self: self._parse_substr()}
        NO_PAREN_FUNCTION_PARSERS: ClassVar[Any] = {
            name: SparkParser.NO_PAREN_FUNCTION_PARSERS[name] for name in ("ANY", "CASE")
        }
        PLACEHOLDER_PARSERS: ClassVar[Any] = {
            TokenType.COLON: SparkParser.PLACEHOLDER_PARSERS[TokenType.COLON],
            TokenType.PLACEHOLDER: lambda self: self._numbered_placeholder(),
        }
        UNARY_PARSERS: ClassVar[Any] = SparkParser.UNARY_PARSERS | {
            TokenType.PLUS: lambda self: _call("positive", self._parse_unary())
        }
        TERM: ClassVar[Any] = SparkParser.TERM | {TokenType.DPIPE: exp.DPipe}
        ARRAY_CONSTRUCTORS: ClassVar[Any] = {}
        STRICT_CAST = True
        EXTRACT_FUNCTIONS: ClassVar[Any] = {}
        # `window` is also a function, by which rows can be grouped.
        QUERY_MODIFIER_TOKENS: ClassVar[Any] = SparkParser.QUERY_MODIFIER_TOKENS - {
            TokenType.WINDOW
        }

        def _numbered_placeholder(self) -> Node:
            earlier = self._tokens[: self._index - 1]
            return exp.Placeholder(
                this=str(sum(x.token_type is TokenType.PLACEHOLDER for x in earlier))
            )

        def _parse_bitwise(self, level: int = 0) -> Node:
            """Each of these operators has a precedence of its own in Spark."""
            if level == len(_BITWISE):
                return self._parse_shifts()
            token, symbol = _BITWISE[level]
            node = self._parse_bitwise(level + 1)
            while self._match(token):
                node = _call(symbol, node, self._parse_bitwise(level + 1))
            return node

        def _parse_shifts(self) -> Node:
            node = self._parse_term()
            while self._curr and self._curr.token_type in (TokenType.GT, TokenType.LT):
                ahead = [each.token_type for each in self._tokens[self._index : self._index + 3]]
                symbol = next((x for x, run in _SHIFTS.items() if ahead[: len(run)] == run), None)
                if symbol is None:
                    break
                self._advance(len(symbol))
                node = _call(symbol, node, self._parse_term())
            return node

        def _parse_substr(self) -> Node:
            node = self._parse_substring()
            return _call("substr", *filter(None, map(node.args.get, ("this", "start", "length"))))

        def _parse_statement(self) -> Node:
            for comma, after in zip_longest(self._tokens, self._tokens[1:]):
                if comma.token_type is TokenType.COMMA and (not after or after.token_type in _ENDS):
                    self.raise_error("An item of the list is missing", comma)
            if self._match(TokenType.TABLE, advance=False):
                return self._parse_select()
            return super()._parse_statement()

        def _parse_select_query(self, *args: Any, **kwargs: Any) -> Node:
            """`TABLE t` is a query."""
            if (
                not self._next
                or self._next.token_type not in _NAMES
                or not self._match(TokenType.TABLE)
            ):
                return super()._parse_select_query(*args, **kwargs)
            query = exp.Select(
                expressions=[exp.Star()], from_=exp.From(this=self._parse_table_parts())
            )
            return self._parse_set_operations(self._parse_query_modifiers(query))

        def _parse_value(self, values: bool = True) -> Node:
            """In `VALUES 1, 2 AS t`, the alias is the table's and not the last value's."""
            if self._match(TokenType.L_PAREN, advance=False):
                return super()._parse_value(values)
            value = self._parse_disjunction()
            return value and exp.Tuple(expressions=[value])

        def _parse_interval(self, *args: Any, **kwargs: Any) -> Node:
            """One literal, however many amounts it has, each with its own sign."""
            start, words = self._index, list[str]()
            if not self._match(TokenType.INTERVAL):
                return None
            while found := _AMOUNT.match(self._words_ahead()):
                sign, unit, last = found.groups()
                self._advance(bool(sign))
                amount = self._curr.text.strip()
                if sign == "-":
                    amount = amount[1:] if amount[:1] == "-" else f"-{amount.lstrip('+')}"
                self._advance(4 if last else 2)
                if last and not words:
                    span = exp.IntervalSpan(this=exp.var(unit), expression=exp.var(last))
                    return exp.Interval(this=exp.Literal.string(amount), unit=span)
                if last:
                    self.raise_error("An interval with TO can have only one amount")
                words += amount, unit
            if not words and self._match(TokenType.STRING):
                words.append(self._prev.text)
            if not words:  # a column or a type of that name
                self._retreat(start)
                return None
            return exp.Interval(this=exp.Literal.string(" ".join(words)))

        def _words_ahead(self) -> str:
            values = (TokenType.NUMBER, TokenType.STRING)
            ahead = self._tokens[self._index : self._index + 5]
            return " ".join("0" if x.token_type in values else x.text.lower() for x in ahead)

        def _parse_pipe_syntax_query(self, query: Node) -> Node:
            raise UnsupportedOperationException("The pipe operator |> is not supported")

        def _warn_unsupported(self) -> None:
            pass  # the statement is refused with an error instead


DIALECT = _AsWritten()


def _call(name: str, *arguments: Node) -> Node:
    return exp.Anonymous(this=name, expressions=list(arguments))


def parse(text: str) -> Node:
    try:
        nodes = DIALECT.parse(text)
    except ParseError as error:
        first = error.errors[0]
        why = re.sub(
            r"Required keyword.*|Invalid expression.*| but got <.*", "", first["description"]
        )
        raise syntax_error(
            text, f"at or near {first['highlight']!r} on line {first['line']}{why and '. '}{why}"
        ) from None
    except SqlglotError as error:
        raise syntax_error(text, str(error.__cause__ or error)) from None
    found = [each for each in nodes if each and not isinstance(each, exp.Semicolon)]
    if len(found) != 1:
        raise syntax_error(text, f"it must be one statement, and is {len(found)}")
    return found[0]


def syntax_error(text: str, why: str) -> ParseException:
    return ParseException(f"[PARSE_SYNTAX_ERROR] Syntax error: {why}\n\n== SQL ==\n{text[:2000]}")


def only(node: Node, *known: str) -> None:
    """Refuse a node that has parts other than these, which would be ignored."""
    for name, part in node.args.items():
        if name not in known and part not in (None, False, []):
            first = part[0] if isinstance(part, list) else part
            raise unsupported(first if isinstance(first, exp.Expr) else node)


def unsupported(node: Node) -> UnsupportedOperationException:
    return UnsupportedOperationException(
        f"This SQL is not supported: {node.sql('spark')[:200].strip()}"
    )
