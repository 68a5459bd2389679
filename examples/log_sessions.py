"""Sessions in a web log: a visitor's requests, split wherever half an hour passes."""

from datetime import datetime, timedelta

from lineal import SparkContext

LOG = """\
2026-03-01T09:00 192.0.2.1 /
2026-03-01T09:02 192.0.2.7 /pricing
2026-03-01T09:05 192.0.2.1 /docs
truncated line
2026-03-01T13:40 192.0.2.1 /blog
2026-03-01T09:20 192.0.2.7 /signup"""
GAP = timedelta(minutes=30)

sc = SparkContext("local[*]", "sessions")
skipped = sc.accumulator(0)


def parse(line):
    try:
        time, visitor, page = line.split()
        yield visitor, (datetime.fromisoformat(time), page)
    except ValueError:
        skipped.add(1)


def sessions(requests):
    pages, last = [], None
    for time, page in sorted(requests):
        if last and time - last > GAP:
            yield pages
            pages = []
        pages.append(page)
        last = time
    yield pages


visits = sc.parallelize(LOG.splitlines()).flatMap(parse).groupByKey().flatMapValues(sessions)
for visitor, pages in visits.sortByKey().collect():
    print(visitor, " -> ".join(pages))
print("lines skipped:", skipped.value)
