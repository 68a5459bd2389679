"""Finds the one rule for quotes under which a whole file is well formed.

RFC 4180 doubles a quote inside a field, and Spark puts a backslash before it. Text without a
backslash reads the same either way, so a file is only examined once one turns up.
"""

import math
from collections.abc import Callable, Collection, Iterable

from lineal.io.errors import MalformedInputError
from lineal.io.formats.csv.grammar import Dialect, Grammar, RecordTooLong, Rule, chunks, grammar


def line_rules(dialect: Dialect, rules: Collection[Rule], blocks: Iterable[bytes]) -> set[Rule]:
    """Those of `rules` under which each line is a whole, well-formed record."""

    def holds(rule: Rule, block: bytes) -> bool:
        return grammar(dialect._replace(rule=rule, multi_line=False)).first_fault(block) is None

    valid = set(rules)
    for block in blocks:
        if dialect.quote not in block or (Rule.NEITHER in valid and holds(Rule.NEITHER, block)):
            continue
        valid = {rule for rule in valid - {Rule.NEITHER} if holds(rule, block)}
        if not valid:
            break
    return valid


def _choose(valid: Collection[Rule], path: str) -> Rule:
    """The rule of a file that is well formed under each of `valid`."""
    if Rule.NEITHER not in valid and Rule.DOUBLED in valid and Rule.ESCAPED in valid:
        raise MalformedInputError(
            f"{path} has backslashes inside quotes, which may or may not be escapes. "
            "Pass escape='\\\\' if Spark wrote it, or escape='\"' to keep them as they are"
        )
    return Rule.DOUBLED if Rule.DOUBLED in valid else Rule.LENIENT


class Quoting:
    """Gives the grammar for each part of one file. `whole_file` reads it again from its data on."""

    def __init__(
        self, path: str, dialect: Dialect, known: bool, whole_file: Callable[[], Iterable[bytes]]
    ) -> None:
        self._path, self._dialect, self._whole_file = path, dialect, whole_file
        self._known = known or not dialect.quote

    def __call__(self, data: bytes) -> Grammar:
        if not self._known and self._dialect.escape in data and self._dialect.quote in data:
            self._dialect, self._known = self._dialect._replace(rule=self._examine()), True
        return grammar(self._dialect)

    def by_lines(self, valid: Collection[Rule]) -> Rule | None:
        """The rule, of those that `line_rules` found, or None if a record may span lines."""
        # What looks like an escaped quote and the field's end may be a doubled quote inside it.
        in_doubt = not self._known and Rule.DOUBLED not in valid
        if not valid or (in_doubt and self._first_fault(Rule.DOUBLED) == math.inf):
            return None
        return _choose(valid, self._path)

    def _examine(self) -> Rule:
        if rule := self.by_lines(line_rules(self._dialect, set(Rule), self._whole_file())):
            return rule
        reach = {rule: self._first_fault(rule) for rule in Rule}
        if valid := {rule for rule in Rule if reach[rule] == math.inf}:
            return _choose(valid, self._path)
        # The file is malformed either way, most likely under the rule that holds for longer.
        return max(Rule.DOUBLED, Rule.LENIENT, key=reach.__getitem__)

    def _first_fault(self, rule: Rule) -> float:
        rules = grammar(self._dialect._replace(rule=rule))
        try:
            for chunk in chunks(self._whole_file(), lambda _: rules):
                if not chunk.plain and (fault := rules.first_fault(chunk.data)) is not None:
                    return chunk.offset + fault
        except RecordTooLong as error:
            return float(error.args[0])
        return math.inf
