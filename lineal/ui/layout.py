"""Placing boxes in layers. fast-sugiyama decides the layers and the order; this adds the sizes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from fast_sugiyama import from_edges

Point = tuple[float, float]
Edge = tuple[int, int]

_UNIT = 100


class Layout(NamedTuple):
    width: float
    height: float
    corners: list[Point]  # top left
    # Each route runs from point to point: a curve, a straight stretch past a layer, a curve...
    routes: dict[Edge, list[Point]]


def arrange(sizes: Sequence[Point], edges: Iterable[Edge], gap: Point, sideways: bool) -> Layout:
    """Edges point down, or `sideways` to the right. `gap` is within a layer, then between two."""
    if not sideways:
        return _downwards(sizes, edges, gap)
    height, width, corners, routes = _downwards(_turned(sizes), edges, gap)
    return Layout(width, height, _turned(corners), {k: _turned(v) for k, v in routes.items()})


def _turned(points: Iterable[Point]) -> list[Point]:
    return [(y, x) for x, y in points]


def _downwards(sizes: Sequence[Point], edges: Iterable[Edge], gap: Point) -> Layout:
    count = len(sizes)
    places, links = _grid(count, [(a, b) for a, b in dict.fromkeys(edges) if a != b])
    step = max((width for width, _ in sizes), default=0) + gap[0]
    depths = [0.0] * (max((layer for _, layer in places.values()), default=0) + 1)
    for node, (_, height) in enumerate(sizes):
        depths[places[node][1]] = max(depths[places[node][1]], height)
    tops = list(accumulate((depth + gap[1] for depth in depths), initial=0.0))

    def size(node: int) -> Point:
        return sizes[node] if node < count else (0, depths[places[node][1]])

    left = min((at * step - size(node)[0] / 2 for node, (at, _) in places.items()), default=0)

    def ends(node: int) -> tuple[Point, Point]:
        (at, layer), height = places[node], size(node)[1]
        top = tops[layer] + (depths[layer] - height) / 2
        return (at * step - left, top), (at * step - left, top + height)

    routes = {}
    for source in range(count):
        for node in links[source]:
            points = [ends(source)[1]]
            while node >= count:
                points += ends(node)
                [node] = links[node]
            routes[source, node] = [*points, ends(node)[0]]
    corners = [(ends(n)[0][0] - sizes[n][0] / 2, ends(n)[0][1]) for n in range(count)]
    width = max((ends(node)[0][0] + size(node)[0] / 2 for node in places), default=0)
    return Layout(width, tops[-1] - gap[1], corners, routes)


def _grid(
    count: int, edges: list[Edge]
) -> tuple[dict[int, tuple[float, int]], defaultdict[int, list[int]]]:
    """Each node's place across and its layer. Nodes from `count` on are bends of long edges."""
    places: dict[int, tuple[float, int]] = {}
    links: defaultdict[int, list[int]] = defaultdict(list)
    # Below zero, to tell them from the bends, which the library numbers.
    named = [(-2 - a, -2 - b) for a, b in edges]
    parts: Any = from_edges(named, vertex_spacing=_UNIT, dummy_vertices=True) if edges else []
    offset = 0.0
    for positions, _, _, pairs in parts:
        spare = count + len(places)
        ids = {k: -2 - k if k < 0 else spare + n for n, (k, _) in enumerate(positions)}
        top = max(y for _, (_, y) in positions)
        for key, (x, y) in positions:
            places[ids[key]] = offset + x / _UNIT, round((top - y) / _UNIT)
        for a, b in pairs:
            links[ids[a]].append(ids[b])
        offset = max(at for at, _ in places.values()) + 1
    for node in range(count):
        if node not in places:
            places[node], offset = (offset, 0), offset + 1
    return places, links
