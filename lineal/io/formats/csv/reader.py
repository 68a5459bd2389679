"""Reads CSV into typed columns.

A task cannot tell from its own bytes whether it starts inside quotes. So before a file is read in
several splits, a job checks that each of its lines is a whole record. If not, the file's first
split reads all of it, and the others nothing.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from lineal.io.filters import Filter
from lineal.io.formats.base import Columns, Partition, Run
from lineal.io.formats.csv import head as heads
from lineal.io.formats.csv import spellings
from lineal.io.formats.csv.fields import Fields
from lineal.io.formats.csv.grammar import RecordTooLong, Rule, chunks
from lineal.io.formats.csv.options import CsvOptions, refuse_nested
from lineal.io.formats.csv.quoting import Quoting, line_rules
from lineal.io.formats.textual import BLOCK_BYTES, TextualReader, misfit, with_modes
from lineal.io.lines import blocks_before, line_blocks
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.io.stores import Stores
from lineal.types import datatypes as t
from lineal.types.merging import NULL, STRING, merge_structs, nulls_as_strings, widen_or_text


class CsvReader(TextualReader):
    def __init__(self, stores: Stores, options: Options) -> None:
        super().__init__(stores, options)
        self._options = CsvOptions.parse(options, self.multi_line)
        self._dialect = self._options.dialect
        self._names: list[str] = []
        self._declared = False
        # The files in which each line is a record, with their rule, and None for the others.
        self._rules: dict[str, Rule | None] = {}

    def infer(self, partitions: Sequence[Partition], run: Run) -> t.StructType:
        first = self._learn_layout(partitions, None)
        schema = t.StructType.of((name, NULL) for name in self._names)
        if first:
            spellings.review_names(first.file.path, self._names)
        if first and self._options.infer_schema:
            self.prepare(partitions, run)
            for found in run(self._infer_partition, partitions):
                schema = merge_structs(schema, found, widen_or_text)
            self._review(first, schema)
        return nulls_as_strings(schema)

    def adopt(self, schema: t.StructType, partitions: Sequence[Partition]) -> None:
        self.keep_corrupt_records(schema)
        refuse_nested(schema)
        self._declared, self._names = True, self.data_columns(schema).names
        self._learn_layout(partitions, len(self._names))

    def prepare(self, partitions: Sequence[Partition], run: Run) -> None:
        def unknown(split: Split) -> bool:
            return not split.is_whole and split.file.path not in self._rules

        pending = [some for splits in partitions if (some := list(filter(unknown, splits)))]
        valid: dict[str, set[Rule]] = {}
        if pending and self._dialect.quote:
            for path, rules in chain.from_iterable(run(self._survey, pending)):
                valid[path] = valid.get(path, rules) & rules
        splits = {split.file.path: split for split in chain.from_iterable(pending)}
        for path, rules in valid.items():
            self._rules[path] = self._quoting(splits[path], 0).by_lines(rules)

    def read(self, split: Split, wanted: t.StructType, where: Filter) -> Iterator[Columns]:
        data = self.data_columns(wanted)
        for source, fields in self._fields(split, data.names):
            arrays, faults = {}, fields.faults
            for each, texts in zip(data, fields.columns):
                texts = self._options.clean(texts, keep_empty=each.dataType == STRING)
                arrays[each.name], bad = self._options.parser.column(texts, each.dataType)
                for row in bad:
                    faults.setdefault(
                        row, misfit(each.name, repr(texts[row].as_py()), each.dataType)
                    )
            self._refuse_faults(source, fields)
            malformed = {row: fields.records[row].text for row in faults}
            yield self.settle(wanted, fields.length, arrays, malformed)

    def _learn_layout(self, partitions: Sequence[Partition], width: int | None) -> Split | None:
        """Settle the separator and the names by the first file with a record, and return that."""
        options = self._options
        for split in sorted({each.widened() for splits in partitions for each in splits}):
            path, head = split.file.path, heads.take_head(self._blocks(split))
            self.refuse_wide_encoding(split, head)
            at, named = heads.skip_lines(path, head, options.skip_rows or 0)
            if not head[at:].strip():
                continue
            self.valid_text(head, partial(self.error, split))
            if options.find_separator:
                sep = named or heads.find_separator(path, self._dialect, head, at, width)
                self._dialect = self._dialect._replace(sep=sep)
            rules = self._quoting(split, at)(b"".join(head[at:].splitlines()[:2]))
            if options.skip_rows is None and (options.header or width is None):
                heads.refuse_title(path, rules, head, at, options.header)
            records = rules.records(head, at)
            first = heads.find_header(rules, head, at) if options.header else next(records, None)
            if first is None:
                continue
            if width is None:
                cells = rules.fields(first.text)
                self._names = options.column_names(cells if options.header else [None] * len(cells))
            return split
        return None

    def _fields(self, split: Split, names: list[str]) -> Iterator[tuple[Split, Fields]]:
        """The named columns of a split as text, each batch with the split it was read from."""
        cut = (
            self._rules.get(split.file.path) or self.multi_line is False or not self._dialect.quote
        )
        if not cut:
            if split.start:
                return
            split = split.widened()
        blocks = self._blocks(split)
        head = heads.take_head(blocks if split.is_whole else self._blocks(split.widened()))
        self.refuse_wide_encoding(split, head)
        at, _ = heads.skip_lines(split.file.path, head, self._options.skip_rows or 0)
        quoting, order = self._quoting(split, at), self._names
        if self._options.header:
            at, order = self._read_header(split, quoting, head, at)
        blocks = chain([head], blocks) if split.is_whole else blocks
        skip, places = self._own_part(split, at), {name: n for n, name in enumerate(order)}
        try:
            for chunk in chunks(_drop(blocks, skip), quoting, skip):
                fail = partial(self.error_after, split, chunk.offset)
                chunk = chunk._replace(data=self.valid_text(chunk.data, fail))
                fields = Fields(
                    chunk, len(order), [places[n] for n in names], self._options.skip_empty
                )
                if fields.has_empty_rows and self._options.skip_empty is None:
                    warnings.warn(
                        f"{split.file.path} has rows of nothing but separators, which are read as "
                        "nulls. Pass skipEmptyRows=True to drop them, or False to keep them",
                        stacklevel=1,
                    )
                yield split, fields
        except RecordTooLong as error:
            problem = "a quote opens here and is not closed within 128 MiB; check `quote`"
            raise self.error(split, error.args[0], problem) from None

    def _read_header(
        self, split: Split, quoting: Quoting, head: bytes, at: int
    ) -> tuple[int, list[str]]:
        """Where the data of a file starts, and which column each of its fields belongs to."""
        header = heads.find_header(quoting(b""), head, at)
        rules = quoting(header.text if header else b"")
        if (header := heads.find_header(rules, head, at)) is None:
            return len(head), self._names
        found, enforce = (
            self._options.column_names(rules.fields(header.text)),
            self._options.enforce,
        )
        end = header.offset + len(header.text)
        if enforce or found == self._names:
            return end, self._names
        spelled = {name.strip().lower(): name for name in self._names}
        order = [spelled.get(name.strip().lower(), "") for name in found]
        if sorted(order) == sorted(self._names):
            return end, order
        # A schema may rename columns, but not give one the name that another has in the file.
        moved = any(name not in ("", own) for name, own in zip(order, self._names))
        if self._declared and enforce is None and not moved:
            return end, self._names
        raise self.error(
            split.widened(),
            header.offset,
            f"the header is {found}, but the columns are {self._names}. Read this file separately, "
            "or pass enforceSchema=True to take its fields by position",
        )

    def _own_part(self, split: Split, preamble: int) -> int:
        """How much of what precedes the data lies in this split."""
        # No encoding takes more than four bytes where UTF-8 takes one.
        if split.start > 4 * preamble + 4:
            return 0
        return max(0, preamble - sum(map(len, blocks_before(self.stores, split, self.encoding))))

    def _quoting(self, split: Split, at: int) -> Quoting:
        rule, dialect = self._rules.get(split.file.path), self._dialect
        if rule is not None:
            dialect = dialect._replace(rule=rule, multi_line=False)
        known = rule is not None or len(self._options.rules) == 1
        return Quoting(
            split.file.path, dialect, known, lambda: _drop(self._blocks(split.widened()), at)
        )

    def _survey(self, splits: Partition) -> list[tuple[str, set[Rule]]]:
        rules = self._options.rules
        return [(s.file.path, line_rules(self._dialect, rules, self._blocks(s))) for s in splits]

    def _infer_partition(self, splits: Partition) -> t.StructType:
        types: list[t.DataType] = [NULL] * len(self._names)
        for split in splits:
            for source, fields in self._fields(split, self._names):
                self._refuse_faults(source, fields)
                texts = [self._options.clean(each, keep_empty=False) for each in fields.columns]
                types = list(map(self._options.parser.infer, texts, types))
        return t.StructType.of(zip(self._names, types))

    def _review(self, first: Split, schema: t.StructType) -> None:
        in_doubt = self._dialect.sep == b";" and not self._options.names_decimal_separator
        for _, fields in self._fields(first, self._names):
            for each, texts in zip(schema, fields.columns):
                sample = self._options.clean(texts[:1000], keep_empty=False).drop_null().to_pylist()
                if in_doubt:
                    spellings.refuse_thousands(first.file.path, each, sample)
                spellings.explain_text(first.file.path, each, sample, self._options.parser)
            break

    def _refuse_faults(self, split: Split, fields: Fields) -> None:
        if fields.faults and self.strict:
            row = min(fields.faults)
            offset = fields.offset + fields.records[row].offset
            raise self.error(split, offset, with_modes(fields.faults[row]))

    def _blocks(self, split: Split) -> Iterator[bytes]:
        return line_blocks(self.stores, split, self.encoding, BLOCK_BYTES)


def _drop(blocks: Iterable[bytes], count: int) -> Iterator[bytes]:
    for block in blocks:
        if count < len(block):
            yield block[count:]
        count = max(0, count - len(block))
