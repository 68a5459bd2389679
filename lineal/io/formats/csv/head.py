"""The start of a file: what stands before its data, its separator, and its column names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from lineal.io.errors import MalformedInputError
from lineal.io.formats.csv.grammar import Dialect, Grammar, Record, Rule, grammar
from lineal.io.formats.textual import BLOCK_BYTES

SEPARATORS = (b",", b";", b"\t", b"|")
_SAMPLE = 50
# Excel reads and writes this as a first line. With a letter or a digit it is data.
_SEP_LINE = re.compile(rb'"?sep=([^\w\r\n])"?[,;]*(?:\r\n?|\n)', re.IGNORECASE)


def take_head(blocks: Iterator[bytes]) -> bytes:
    """Enough whole lines to hold all that precedes the data."""
    head = b""
    while len(head) < BLOCK_BYTES // 2 and (block := next(blocks, None)) is not None:
        head += block
    return head


def skip_lines(path: str, head: bytes, count: int) -> tuple[int, bytes | None]:
    """The offset after `count` lines and a `sep=` line, and the separator which that names."""
    skipped = head.splitlines(keepends=True)[:count] if count else []
    if len(skipped) < count and len(head) >= BLOCK_BYTES // 2:
        raise MalformedInputError(f"{path}: skipRows reaches past the first {len(head)} bytes")
    at = sum(map(len, skipped))
    named = _SEP_LINE.match(head, at)
    return (named.end(), named[1]) if named else (at, None)


def find_header(rules: Grammar, head: bytes, at: int) -> Record | None:
    """The first record with something in it."""
    return next((each for each in rules.records(head, at) if any(rules.fields(each.text))), None)


def column_names(cells: Sequence[bytes | None], trim: bool) -> list[str]:
    """Spark's names for the cells of a header, of which some may be empty or repeated."""
    texts = [(cell or b"").decode(errors="replace") for cell in cells]
    texts = [text.strip() for text in texts] if trim else texts
    counts = Counter(text.lower() for text in texts)
    names: dict[str, None] = {}
    for n, text in enumerate(texts):
        name = f"_c{n}" if not text else f"{text}{n}" if counts[text.lower()] > 1 else text
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def find_separator(path: str, dialect: Dialect, head: bytes, at: int, width: int | None) -> bytes:
    """The one separator that cuts the first records evenly. `width` is that of a given schema."""
    widths = {sep: _widths(dialect._replace(sep=sep), head, at) for sep in SEPARATORS}
    if width == 1 or set(widths[b","]) <= {width}:
        return b","
    shares = {}
    for sep, each in widths.items():
        count = max(Counter(n for n in each if n > 1).values(), default=0)
        if count and 2 * count >= len(each):
            shares[sep] = count / len(each)
    if len(shares) > 1:
        shares.pop(b"|", None)
    best = [sep for sep in shares if shares[sep] == max(shares.values())]
    if len(best) == 1:
        return best[0]
    if not best and max(widths[b","]) <= 1:
        # Nothing is even, but to return one column would hide a separator.
        cut = {sep: [n > 1 for n in widths[sep]] for sep in (b";", b"\t")}
        best = [sep for sep, each in cut.items() if each and (each[0] or sum(each) > 1)]
        best += [b","] if best else []
    if not best:
        return b","
    choices = " or ".join(f"sep={sep.decode()!r}" for sep in best)
    raise MalformedInputError(f"{path}: cannot tell what separates the fields; pass {choices}")


def refuse_title(path: str, rules: Grammar, head: bytes, at: int, header: bool) -> None:
    """Raise if the file starts with a lone cell above a table, as a report with a title does."""
    sample = [(r.offset, rules.fields(r.text)) for r in islice(rules.records(head, at), _SAMPLE)]
    filled = [(offset, row) for offset, row in sample if any(row)]
    if len(filled) < 2 or any((first := filled[0][1])[1:]):
        return
    width = Counter(len(row) for _, row in filled[::-1]).most_common(1)[0][0]
    table = next((offset for offset, row in filled if any(row[1:]) and len(row) >= width), None)
    if table is not None and (header or len(first) < width):
        lines = len(head[:table].splitlines())
        raise MalformedInputError(
            f"{path}, line {len(head[: filled[0][0]].splitlines()) + 1}: one cell stands above "
            f"rows that {rules.dialect.sep.decode()!r} cuts into several. If it is a title, pass "
            f"skipRows={lines}; if not, pass skipRows=0 and the right `sep`"
        )


def _widths(dialect: Dialect, head: bytes, at: int) -> list[int]:
    """The number of fields in each of the first records, or zero where the quotes make no sense."""
    results = []
    for rule in Rule.DOUBLED, Rule.LENIENT:
        rules = grammar(dialect._replace(rule=rule))
        records = islice(rules.records(head, at), _SAMPLE)
        results.append([len(rules.fields(r.text)) * r.well_formed for r in records])
        if all(results[-1]):
            break
    return min(results, key=lambda widths: widths.count(0))
