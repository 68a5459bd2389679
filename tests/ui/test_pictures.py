import itertools
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineal.ui.graphs import MOST_STAGES
from lineal.ui.layout import arrange

NAME = '"]; x -> y \\N <b>&lt;\\'


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.fixture
def joined(sc):
    pairs = sc.range(9, numSlices=3).keyBy(str).setName(NAME).cache()
    return pairs.reduceByKey(max, 2).join(pairs, 2)


def test_an_svg_has_each_stage_operation_and_shuffle(joined):
    shown = texts(joined.toSVG())
    assert (shown.count("Result stage"), shown.count("Shuffle map stage")) == (1, 2)
    assert shown.count("shuffle") == shown.count("keyBy · cached") == shown.count(NAME) == 2
    assert {"join", "reduceByKey", "range", "2 partitions", "3 partitions"} <= set(shown)


def test_graphviz_reads_the_dot_and_shows_names_as_they_are(joined):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    svg = subprocess.run(["dot", "-Tsvg"], input=joined.toDot().encode(), capture_output=True)
    assert (svg.returncode, svg.stderr) == (0, b"")
    shown = texts(svg.stdout)
    assert shown.count("shuffle") == shown.count(NAME) == 2


def test_a_picture_hides_passwords_and_controls(sc):
    rdd = sc.range(1).setName("ftp://me:hunter2@host\0")
    assert "hunter2" not in rdd.toDot() + rdd.toSVG()
    assert "ftp://me:*****@host\ufffd" in texts(rdd.toSVG())


def test_a_long_lineage_is_cut_and_says_so(sc):
    rdd = sc.range(2).keyBy(str)
    for step in range(3000):
        rdd = rdd.map(tuple) if step > 100 else rdd.repartition(2)
    shown = texts(rdd.toSVG())
    assert {"earlier steps…", "earlier stages left out"} & set(shown)
    assert len(re.findall("subgraph", rdd.toDot())) <= MOST_STAGES


@given(
    st.lists(st.tuples(st.integers(10, 200), st.integers(10, 200)), min_size=12, max_size=12),
    st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=24),
)
def test_boxes_never_overlap_and_edges_point_down(sizes, pairs):
    edges = {(min(pair), max(pair)) for pair in pairs if len(set(pair)) == 2}
    layout = arrange(sizes, sorted(edges), (5, 5), sideways=False)
    boxes = [(x, y, x + w, y + h) for (x, y), (w, h) in zip(layout.corners, sizes)]
    for a, b in itertools.combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    assert max(box[2] for box in boxes) <= layout.width + 1e-6
    assert set(layout.routes) == edges
    assert all(boxes[a][3] < boxes[b][1] for a, b in edges)
