"""The input files of the workloads: real text, and seeded records of a given count."""

import gzip
import itertools
import json
import random
from pathlib import Path

DIRECTORY = Path(__file__).parent / "data"
DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")  # Debian's dict-gcide


def path_of(kind, records):
    path = DIRECTORY / f"{kind}-{records}.txt"
    if not path.exists():
        DIRECTORY.mkdir(exist_ok=True)
        lines = globals()[kind](random.Random(kind), records)
        with open(partial := path.with_suffix(".partial"), "w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in itertools.islice(lines, records))
        partial.rename(path)
    return str(path)


def words(rng, records):
    if not DICTIONARY.exists():
        raise SystemExit("word count needs real text: apt-get install dict-gcide")
    return itertools.cycle(gzip.decompress(DICTIONARY.read_bytes()).decode("latin-1").split("\n"))


def log(rng, records):
    statuses = [200] * 40 + [301, 304, 304, 403, 404, 404, 500]
    while True:
        host = f"192.0.2.{rng.randrange(256)}"
        clock = f"{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"
        request = f"GET /shop/item/{int(rng.paretovariate(0.8))} HTTP/1.1"
        yield (
            f'{host} - - [01/Mar/2026:{clock} +0000] "{request}" '
            f"{rng.choice(statuses)} {rng.randrange(20_000)}"
        )


def sales(rng, records):
    """customer,product,amount; about three rows a customer."""
    while True:
        yield f"c{rng.randrange(records // 3 + 1)},{rng.randrange(5000)},{rng.randrange(1000)}"


def customers(rng, records):
    return (f"c{number},region{rng.randrange(50)}" for number in range(records))


def skewed(rng, records):
    """Like sales, and half of the rows are one customer's."""
    return (f"c0,1,{n % 1000}" if n % 2 else row for n, row in enumerate(sales(rng, records)))


def links(rng, records):
    pages = records // 8 + 1
    while True:
        yield f"{rng.randrange(pages)} {int(pages * rng.random() ** 2)}"


def points(rng, records):
    while True:
        centre = rng.randrange(4) * 3
        yield " ".join(f"{rng.gauss(centre, 1):.4f}" for _ in range(4))


def events(rng, records):
    while True:
        yield json.dumps(
            {
                "user": f"u{rng.randrange(records // 20 + 1)}",
                "type": rng.choice(["view", "view", "click", "buy"]),
                "amount": rng.randrange(500),
                "tags": rng.sample(["new", "sale", "gift", "bulk"], 2),
            }
        )
