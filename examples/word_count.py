"""The commonest words in a text file: `python examples/word_count.py [PATH]`."""

import pydoc_data.topics
import sys

from lineal import SparkContext

# Without a path, the prose of Python's own reference manual.
path = sys.argv[1] if len(sys.argv) > 1 else pydoc_data.topics.__file__

sc = SparkContext("local[*]", "words")
words = sc.textFile(path).flatMap(str.split).filter(str.isalpha)
counts = words.map(lambda word: (word.lower(), 1)).reduceByKey(lambda a, b: a + b)
print(counts.toDebugString())
for word, count in counts.takeOrdered(10, key=lambda pair: -pair[1]):
    print(f"{count:8} {word}")
