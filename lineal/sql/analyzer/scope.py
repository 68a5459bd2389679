"""Finding the column that a name means."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from lineal.sql.errors import AnalysisException
from lineal.sql.plans import logical as p
from lineal.sql.plans.expressions import Attribute
from lineal.sql.plans.syntax import Pinned
from lineal.sql.settings import Settings

_SUGGESTIONS = 5
_PASSED = (p.Project, p.Filter, p.Sort, p.Limit, p.Window, p.Generate, p.Repartition, p.Hint)


def columns_named(plan: p.Plan, name: str, settings: Settings) -> list[Attribute]:
    names, key, found, at = plan.lower_names, name.lower(), [], -1
    for _ in range(names.count(key)):
        at = names.index(key, at + 1)
        found.append(plan.output[at])
    return [each for each in found if settings.same_name(each.name, name)]


def is_qualified(column: Attribute, qualifier: Sequence[str], settings: Settings) -> bool:
    own = column.qualifier[len(column.qualifier) - len(qualifier) :]
    return len(own) == len(qualifier) and all(map(settings.same_name, own, qualifier))


def find(
    plan: p.Plan, parts: Sequence[str], settings: Settings
) -> tuple[Attribute, Sequence[str]] | None:
    """The column, spelled as in `parts`, and the rest of them, which are fields."""
    for at in reversed(range(min(len(parts), 4))):
        named = columns_named(plan, parts[at], settings)
        found = list(dict.fromkeys(x for x in named if is_qualified(x, parts[:at], settings)))
        if len(found) > 1:
            raise AnalysisException(
                f"[AMBIGUOUS_REFERENCE] {backticked(parts)} could be any of "
                f"{_listed([(*each.qualifier, each.name) for each in found])}"
            )
        if found:
            column = found[0] if found[0].name == parts[at] else found[0].but(name=parts[at])
            return column, parts[at + 1 :]
    return None


class HiddenKeys(p.Project):
    """The keys that USING left out, seen through later steps. A bare name never means them."""


def joined_levels(plan: p.Plan, direct: bool = True) -> Iterator[p.Plan]:
    """The joins with USING below a plan, whose own copies of the keys can still be named."""
    if isinstance(plan, p.Project) and plan.transparent:
        hidden = [each for each in plan.child.output if each.id not in plan.ids]
        yield plan.child if direct else HiddenKeys(plan.child, (), hidden)
    elif isinstance(plan, p.Project):
        direct = False
    if isinstance(plan, (p.Join, *_PASSED)):
        semi = isinstance(plan, p.Join) and plan.kind in ("semi", "anti")
        for child in plan.children[: 1 if semi else 2]:
            yield from joined_levels(child, direct)


def earlier_levels(plan: p.Plan) -> Iterator[p.Plan]:
    """The steps before a plan, whose columns a filter or a sort may use though they are dropped."""
    grouped = False
    while isinstance(plan, _PASSED) or (is_grouping(plan) and not grouped):
        grouped, plan = grouped or is_grouping(plan), plan.children[0]
        yield plan
    yield from joined_levels(plan)


def is_grouping(plan: p.Plan) -> bool:
    return isinstance(plan, p.Aggregate) and plan.grouping is not None


def pinned_ids(root: p.Plan, pinned: Pinned, is_visible: Callable[[int], bool]) -> list[int]:
    """The ids that a DataFrame's column may have in a plan that holds copies of that DataFrame."""
    place, origin = pinned.plan.output.index(pinned.attribute), pinned.plan.origin
    found: dict[int, bool] = {}
    stack = [(root, False)]
    while stack:
        plan, is_operand = stack.pop()
        if plan.origin is origin:
            found[plan.output[place].id] = is_operand
        else:
            passes = isinstance(plan, p.Join) or (is_operand and isinstance(plan, p.Hint))
            stack += [(child, passes) for child in reversed(plan.children)]
    # The DataFrame that was itself joined is meant, and not one that the other was made from.
    visible = list(filter(is_visible, found))
    return (
        [id for id in visible if found[id]] or visible or [next(iter(found), pinned.attribute.id)]
    )


def unresolved(parts: Sequence[str], columns: Sequence[Attribute]) -> AnalysisException:
    name = backticked(parts)
    if not columns:
        return AnalysisException(
            f"[UNRESOLVED_COLUMN.WITHOUT_SUGGESTION] There is no column {name}"
        )
    several = len(parts) > 1 or len({each.qualifier for each in columns}) > 1
    names = [(*(each.qualifier[-1:] if several else ()), each.name) for each in columns]
    wanted = parts[-1].lower()
    names.sort(key=lambda each: -SequenceMatcher(None, wanted, each[-1].lower()).ratio())
    return AnalysisException(
        f"[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column with name {name} cannot be resolved. "
        f"Did you mean one of the following? {_listed(names[:_SUGGESTIONS])}"
    )


def backticked(parts: Sequence[str]) -> str:
    return ".".join(["`" + each.replace("`", "``") + "`" for each in parts])


def _listed(names: Sequence[Sequence[str]]) -> str:
    return f"[{', '.join(map(backticked, names))}]"
