"""Java's classes of characters, and sets as both engines of regular expressions write them."""

import string
from functools import cache

Ranges = list[tuple[int, int]]

_LAST = 0x10FFFF
LAST_CASED = 0x1E943
LINE_ENDS = "\n\r\x85\u2028\u2029"
_BLANKS = " \t\n\x0b\f\r"
CLASSES = {
    "d": string.digits,
    "w": string.ascii_letters + string.digits + "_",
    "s": _BLANKS,
    "h": " \t\xa0\u1680\u180e\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
    "v": LINE_ENDS + "\x0b\f",
    "Lower": string.ascii_lowercase,
    "Upper": string.ascii_uppercase,
    "ASCII": "".join(map(chr, range(128))),
    "Alpha": string.ascii_letters,
    "Digit": string.digits,
    "Alnum": string.ascii_letters + string.digits,
    "Punct": string.punctuation,
    "Graph": "".join(map(chr, range(33, 127))),
    "Print": "".join(map(chr, range(32, 127))),
    "Blank": " \t",
    "Cntrl": "".join(map(chr, [*range(32), 127])),
    "XDigit": string.hexdigits,
    "Space": _BLANKS,
}


def escaped(character: str) -> str:
    plain = character.isalnum() or not character.isascii()
    return character if plain else f"\\x{ord(character):02x}"


def members_of(ranges: Ranges) -> str:
    return "".join([escaped(chr(a)) + f"-{escaped(chr(b))}" * (a < b) for a, b in ranges])


def ranges_of(characters: str, negated: bool = False) -> Ranges:
    ranges: Ranges = []
    for code in sorted(set(map(ord, characters))):
        joins = ranges and ranges[-1][1] == code - 1
        ranges.append((ranges.pop()[0] if joins else code, code))
    if negated:
        gaps = zip([0, *(b + 1 for _, b in ranges)], [*(a - 1 for a, _ in ranges), _LAST])
        return [(a, b) for a, b in gaps if a <= b]
    return ranges


@cache
def case_families(last: int) -> list[str]:
    """The sets of characters, up to a code, that differ only in case."""
    families: dict[str, str] = {}
    for character in map(chr, range(last + 1)):
        if character.swapcase() != character:
            key = character.upper().lower()
            families[key] = families.get(key, "") + character
    return list(families.values())
