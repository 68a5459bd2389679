"""An RDD's lineage as DOT, which needs no extra, and as SVG."""

from collections.abc import Iterator

from lineal.extras import require_extra
from lineal.rdd.base import BaseRDD
from lineal.ui.formats import counted
from lineal.ui.graphs import MOST_STAGES, Graph, Node, rdd_graph
from lineal.ui.lineage import Pipeline, pipeline
from lineal.ui.redaction import Redactor

# Graphviz also reads a backslash as the start of a code, and an ampersand as that of an entity.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": " ", "&": "&amp;"})


class _Stages:
    """The last stage, and those before it up to a limit."""

    def __init__(self, last: BaseRDD) -> None:
        clean, queue = Redactor([]).name, [last]
        self.pipelines: list[Pipeline] = []
        self.writers: dict[str, int] = {}
        for rdd in queue:
            self.pipelines.append(found := pipeline(rdd, lambda _: False, clean))
            for shuffle in found.shuffles:
                if shuffle.dataset not in self.writers and len(queue) < MOST_STAGES:
                    self.writers[shuffle.dataset] = len(queue)
                    queue.append(shuffle.rdd)
        self.nodes = [
            Node(
                "Shuffle map stage" if place else "Result stage",
                [counted(len(rdd.partitions), "partition")]
                + ["earlier stages left out"]
                * any(x.name not in self.writers for x in found.reads),
                inner=rdd_graph(found.rdds, found.truncated),
            )
            for place, (rdd, found) in enumerate(zip(queue, self.pipelines))
        ]

    def shuffles(self) -> Iterator[tuple[int, int, int]]:
        """The stage that writes each, the stage that reads it, and the RDD's place in that one."""
        for place, found in enumerate(self.pipelines):
            ids = [rdd.id for rdd in found.rdds]
            for shuffle in found.reads:
                if shuffle.name in self.writers:
                    yield self.writers[shuffle.name], place, ids.index(shuffle.reader)


def svg(rdd: BaseRDD) -> str:
    require_extra("ui")
    from lineal.ui.drawing import draw

    stages = _Stages(rdd)
    edges = [(writer, reader) for writer, reader, _ in stages.shuffles()]
    return draw(Graph(stages.nodes, edges), "The lineage of an RDD")


def dot(rdd: BaseRDD) -> str:
    stages = _Stages(rdd)
    lines = ["digraph lineage {", '  node [shape=box, style="rounded,filled", fillcolor=white];']
    for number, stage in enumerate(stages.nodes):
        assert stage.inner
        lines += [f"  subgraph cluster_{number} {{", f"    label={_label(stage)};"]
        for place, node in enumerate(stage.inner.nodes):
            colour = ", fillcolor=palegreen" * (node.style == "cached")
            lines.append(f"    n{number}_{place} [label={_label(node)}{colour}];")
        lines += [f"    n{number}_{a} -> n{number}_{b};" for a, b in stage.inner.edges]
        lines.append("  }")
    for writer, reader, place in stages.shuffles():
        lines.append(f'  n{writer}_0 -> n{reader}_{place} [label="shuffle", style=dashed];')
    return "\n".join([*lines, "}"]) + "\n"


def _label(node: Node) -> str:
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in [node.title, *node.lines]) + '"'
