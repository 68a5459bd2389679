"""Graphs as SVG. It is built as elements and never as text, so that no name can become markup."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from lineal.ui.formats import clipped
from lineal.ui.graphs import Graph, Node
from lineal.ui.layout import Layout, Point, arrange
from lineal.ui.redaction import printable

_LONGEST = 34
_LETTER, _TITLE_LETTER = 6.7, 7.3  # the widths of the monospace fonts in graph.css
_LINE, _PADDING, _MARGIN, _ARROW = 15, 9, 4, 6
_LEAST_WIDTH = 132


def add(parent: Element, tag: str, text: str = "", style: str = "", **values: object) -> Element:
    attributes = {
        name: f"{value:.1f}" if isinstance(value, float) else printable(value)
        for name, value in values.items()
    }
    element = SubElement(parent, tag, attributes | ({"class": printable(style)} if style else {}))
    element.text = printable(text) or None
    return element


def canvas(width: float, height: float, style: str, label: str) -> Element:
    size = {"width": f"{width:.0f}", "height": f"{height:.0f}"}
    return Element(
        "svg",
        {"xmlns": "http://www.w3.org/2000/svg", "class": style, "aria-label": label, **size},
        viewBox=f"0 0 {width:.0f} {height:.0f}",
    )


def markup(svg: Element) -> str:
    return tostring(svg, "unicode")


def draw(graph: Graph, label: str, root: str | None = None) -> str:
    """For a page whose links start with `root`, or else a file with its styles inside it."""
    stages = any(node.inner is not None for node in graph.nodes)
    layout, paint = _prepared(graph, stages, root)
    svg = canvas(layout.width + 2 * _MARGIN, layout.height + 2 * _MARGIN, "lineal-graph", label)
    if root is None:
        add(svg, "style", (Path(__file__).parent / "static/graph.css").read_text())
    paint(add(svg, "g", transform=f"translate({_MARGIN} {_MARGIN})"))
    return markup(svg)


def _prepared(
    graph: Graph, sideways: bool, root: str | None
) -> tuple[Layout, Callable[[Element], None]]:
    """Its size is needed before its place is known, so painting comes later."""
    inner = [node.inner and _prepared(node.inner, False, root) for node in graph.nodes]
    sizes = [_size(node, part and part[0]) for node, part in zip(graph.nodes, inner)]
    if not sideways:
        sizes = [(max(width for width, _ in sizes), height) for _, height in sizes]
    layout = arrange(sizes, graph.edges, (16, 66) if sideways else (14, 22), sideways)

    def paint(parent: Element) -> None:
        for points in layout.routes.values():
            _edge(parent, points, sideways)
        for node, (x, y), size, part in zip(graph.nodes, layout.corners, sizes, inner):
            box = _box(parent, node, f"translate({x:.1f} {y:.1f})", size, root)
            if part:
                left, top = (size[0] - part[0].width) / 2, _text_height(node)
                part[1](add(box, "g", transform=f"translate({left:.1f} {top})"))

    return layout, paint


def _text_height(node: Node) -> int:
    return _LINE * (1 + len(node.lines)) + _PADDING + 4


def _size(node: Node, inner: Layout | None) -> Point:
    widths = [_LETTER * len(clipped(line, _LONGEST)) for line in node.lines]
    width = max(_LEAST_WIDTH, _TITLE_LETTER * len(clipped(node.title, _LONGEST)), *widths)
    if inner and inner.corners:
        return max(width, inner.width) + 2 * _PADDING, _text_height(node) + inner.height + _PADDING
    return width + 2 * _PADDING, _text_height(node)


def _box(parent: Element, node: Node, place: str, size: Point, root: str | None) -> Element:
    if node.link and root is not None:
        parent = add(parent, "a", href=f"{root}/{node.link}")
    kind = "node" if node.inner is None else "stage"
    box = add(parent, "g", style=f"{kind} {node.style}".strip(), transform=place)
    if node.tip:
        add(box, "title", node.tip)
    add(box, "rect", width=float(size[0]), height=float(size[1]), rx=6)
    for number, line in enumerate([node.title, *node.lines]):
        style = "line" if number else "title"
        add(box, "text", clipped(line, _LONGEST), style, x=_PADDING, y=_LINE * (number + 1) + 3)
    return box


def _edge(parent: Element, points: list[Point], sideways: bool) -> None:
    dx, dy = (_ARROW, 0) if sideways else (0, _ARROW)
    tip = points[-1]
    end = tip[0] - dx, tip[1] - dy
    path = "M{:.1f} {:.1f}".format(*points[0])
    for (x0, y0), (x1, y1) in pairwise([*points[:-1], end]):
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        bends = (x, y0, x, y1) if sideways else (x0, y, x1, y)
        path += "C" + " ".join(f"{each:.1f}" for each in (*bends, x1, y1))
    edge = add(parent, "g", style="shuffle" if sideways else "edge")
    add(edge, "path", d=path)
    corners = [tip, *((end[0] + n * dy * 0.6, end[1] + n * dx * 0.6) for n in (1, -1))]
    add(edge, "polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in corners))
    if sideways:
        x, y = points[0]
        add(edge, "text", "shuffle", x=x + 5.0, y=y + (13.0 if points[1][1] < y - 1 else -6.0))
