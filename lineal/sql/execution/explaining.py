"""What `explain` prints."""

from collections.abc import Callable, Iterator

from lineal.sizes import format_size
from lineal.sql.errors import IllegalArgumentException
from lineal.sql.execution.query import QueryExecution
from lineal.sql.kernel.codegen import generate, is_fused
from lineal.sql.limits import room_to_recurse
from lineal.sql.optimizer.estimates import UNKNOWN_ROWS, Estimator
from lineal.sql.planner.strategies import physical_plan
from lineal.sql.plans import printing
from lineal.sql.plans.building import subqueries
from lineal.sql.plans.logical import Plan
from lineal.sql.plans.parsed import Relation
from lineal.sql.settings import DEFAULTS, SHUFFLE_PARTITIONS

MODES = ("simple", "extended", "cost", "formatted", "codegen")


def explain(query: QueryExecution, mode: str, written: Relation, analyzed: Plan) -> str:
    if mode not in MODES:
        raise IllegalArgumentException(
            f"Unknown explain mode {mode!r}; use one of {', '.join(MODES)}"
        )
    with room_to_recurse():
        if mode == "codegen":
            return _codegen(query.physical)
        sections = {}
        if mode == "extended":
            columns = ", ".join(f"{x.name}: {x.type.simpleString()}" for x in analyzed.output)
            sections["Parsed Logical Plan"] = printing.parsed_tree(written)
            sections["Analyzed Logical Plan"] = f"{columns}\n{_tree(analyzed)}"
        if mode in ("extended", "cost"):
            line = _with_statistics(Estimator()) if mode == "cost" else printing.line
            sections["Optimized Logical Plan"] = _tree(query.optimized, line)
        sections["Physical Plan"] = (
            _formatted(query) if mode == "formatted" else _physical(query, printing.line)
        )
        return "\n".join(f"== {title} ==\n{text}" for title, text in sections.items())


def _tree(plan: Plan, line: Callable[[Plan], str] = printing.line) -> str:
    return printing.tree(
        plan, line, lambda x: [*(each.plan for each in subqueries(x)), *x.children]
    )


def _with_statistics(estimator: Estimator) -> Callable[[Plan], str]:
    def line(plan: Plan) -> str:
        rows, size = estimator.rows(plan), format_size(int(estimator.bytes(plan)))
        guessed = any(each.source.rows() is None for each in plan.walk() if hasattr(each, "source"))
        known = (
            "unknown"
            if guessed and rows > UNKNOWN_ROWS / 1e6
            else f"sizeInBytes={size}, rowCount={rows:.0f}"
        )
        return f"{printing.line(plan)}, Statistics({known})"

    return line


def _versions(query: QueryExecution) -> dict[str, Plan]:
    """The plans to show, by title. An adaptive one is final once it has run."""
    settings = query.settings
    if not settings.adaptive or not query.optimized.children:
        return {"": query.physical}
    count = settings.shuffle_partitions or int(DEFAULTS[SHUFFLE_PARTITIONS])
    fixed = settings._replace(adaptive=False, shuffle_partitions=count)
    initial = {"Initial Plan": physical_plan(query.optimized, fixed, query.seen)}
    return {"Final Plan": query.physical} | initial if "batches" in vars(query) else initial


def _physical(
    query: QueryExecution, line: Callable[[Plan], str], versions: dict[str, Plan] | None = None
) -> str:
    def noted(plan: Plan) -> str:
        count = query.builder.merged.get(plan)
        return line(plan) + (f", AQEShuffleRead coalesced to {count}" if count else "")

    trees = {title: _tree(plan, noted) for title, plan in (versions or _versions(query)).items()}
    if "" in trees:
        return trees[""]
    if len(trees) == 1:
        parts = list(trees.values())
    else:
        parts = [f"== {title} ==\n{text}" for title, text in trees.items()]
    body = "".join("+- " + each.rstrip("\n").replace("\n", "\n   ") + "\n" for each in parts)
    return f"AdaptiveSparkPlan isFinalPlan={str(len(trees) > 1).lower()}\n{body}"


def _formatted(query: QueryExecution) -> str:
    versions = _versions(query)
    numbers = {
        plan: n
        for n, plan in enumerate(
            dict.fromkeys(x for root in versions.values() for x in _from_leaves(root)), 1
        )
    }
    outline = _physical(query, lambda plan: f"{printing.heading(plan)} ({numbers[plan]})", versions)
    blocks = [
        "\n".join([f"({n}) {printing.heading(x)}", *printing.block(x)]) for x, n in numbers.items()
    ]
    return outline + "\n\n" + "\n\n".join(blocks) + "\n"


def _from_leaves(plan: Plan) -> Iterator[Plan]:
    order, stack = [], [plan]
    while stack:
        order.append(stack.pop())
        stack += order[-1].children
    return reversed(order)


def _codegen(root: Plan) -> str:
    tops = [root] + [x for plan in root.walk() if not is_fused(plan) for x in plan.children]
    stages = [each for each in reversed(tops) if is_fused(each)]
    parts = [f"Found {len(stages)} WholeStageCodegen subtrees.\n"]
    for number, stage in enumerate(stages, 1):
        query, inputs = generate(stage)
        names = {plan: f"input_{n}: " for n, plan in enumerate(inputs)}
        text = printing.tree(
            stage,
            lambda x, names=names: names.get(x, "") + printing.line(x),  # type: ignore[misc]
            lambda x: x.children if is_fused(x) else (),
        )
        parts.append(
            f"== Subtree {number} / {len(stages)} ==\n{text}\nGenerated code:\n{query.text}\n\n"
        )
    return "".join(parts)
