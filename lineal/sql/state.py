"""What a session knows: its views, its tables, its functions and its cached queries."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from lineal.rdd.api.core import RDD
from lineal.sql.analyzer.relations import analyze
from lineal.sql.analyzer.scope import backticked
from lineal.sql.correlation import is_correlated
from lineal.sql.dataframe import DataFrame
from lineal.sql.dataframe.inspecting import every_node
from lineal.sql.datasource import BUILT_IN, DataSource
from lineal.sql.errors import AnalysisException
from lineal.sql.execution.caching import CachedSource, with_cached
from lineal.sql.execution.query import QueryExecution
from lineal.sql.library.registry import Function
from lineal.sql.limits import room_to_recurse
from lineal.sql.observation import Observation
from lineal.sql.plans import parsed
from lineal.sql.plans.commands import GLOBAL
from lineal.sql.plans.logical import Plan, Scan
from lineal.sql.plans.sources import Source
from lineal.sql.plans.syntax import name_parts
from lineal.sql.settings import Settings
from lineal.sql.tables.definition import Definition, Name
from lineal.sql.tables.metastore import Metastore, Tables
from lineal.storagelevel import StorageLevel

if TYPE_CHECKING:
    from lineal.sql.session import SparkSession

_MOST_NAMED = 30


class SessionState:
    # Whether any plan of this program may read a table that changes. Most never do.
    has_live_sources: ClassVar[bool] = False

    def __init__(self, session: SparkSession) -> None:
        self.session, self.context = session, session.sparkContext
        # By the name in lower case: the name as it was given, and the plan.
        self.views: dict[Name, tuple[Name, Plan]] = {}
        self.functions: dict[str, Function] = {}
        self.cached: dict[object, CachedSource] = {}  # by the origin of the plan
        self.observations: dict[object, Observation] = {}  # likewise, until they are taken
        self.global_views: dict[Name, tuple[Name, Plan]] = {}
        self.data_sources: dict[str, type[DataSource]] = {}
        if parent := session._parent:
            self.cached, self.global_views = parent._state.cached, parent._state.global_views
        self.tables: Tables = Tables(self, parent._state.tables.store if parent else Metastore())

    @property
    def settings(self) -> Settings:
        settings, database = self.session.conf._settings, self.tables.current
        return settings if settings.database == database else settings._replace(database=database)

    def frame(self, relation: parsed.Relation) -> DataFrame:
        try:
            return DataFrame(self, self.analyzed(relation), relation)
        except AnalysisException:
            if not is_correlated(relation):
                raise
            return DataFrame(self, None, relation)

    def analyzed(self, relation: parsed.Relation) -> Plan:
        return analyze(relation, self.settings, self)

    def scan(self, source: Source) -> DataFrame:
        return DataFrame(self, Scan.of(source), None)

    def execution(self, plan: Plan, seen: bool, skip_root: bool = False) -> QueryExecution:
        with room_to_recurse():
            plan = with_cached(plan, self.cached, skip_root)
        self.list_tables(plan)
        return QueryExecution(self.context, plan, self.settings, seen)

    # Views, tables and functions

    def list_tables(self, plan: Plan) -> None:
        """Have the tables that a plan reads find the rows that they have now."""
        for source in set(_sources(plan)) if self.has_live_sources else ():
            source.refresh(self)

    def table_entry(self, name: Name) -> Definition | None:
        """The table that a name means, unless a view hides it."""
        return self.tables.find(name) if name and not self.has_view(name) else None

    def drop(self, name: Name, if_exists: bool, only_view: bool) -> None:
        if entry := self.table_entry(name):
            if only_view:
                raise AnalysisException(
                    f"[WRONG_COMMAND_FOR_OBJECT_TYPE] {backticked(name)} is a table: use DROP TABLE"
                )
            self.tables.drop(entry, if_exists)
        elif not self.drop_view(name) and not if_exists:
            raise self._not_found(name)

    def table(self, name: str) -> DataFrame:
        return self.frame(parsed.UnresolvedRelation(name_parts(name)))

    def relation(self, name: Name) -> Plan:
        if found := self._views_for(name).get(_key(name)):
            return found[1]
        if table := self.tables.find(name):
            return self.tables.plan(table)
        if len(name) == 2 and name[0].lower() in BUILT_IN and name[0].lower() != "jdbc":
            return self.session.read.load(name[1], name[0])._plan
        raise self._not_found(name)

    def _not_found(self, name: Name) -> AnalysisException:
        names = [each for each, _ in self.views.values()]
        names += [each.name for each in self.tables.listed(self.tables.current)]
        known = ", ".join(sorted(map(backticked, names))[:_MOST_NAMED])
        known += ", …" * (len(names) > _MOST_NAMED)
        return AnalysisException(
            f"[TABLE_OR_VIEW_NOT_FOUND] There is no table or view {backticked(name)}"
            + (f", only {known}" if known else "")
        )

    def create_view(self, name: Name, plan: Plan, replace: bool) -> None:
        if len(name) > 1 and name[:-1] != (GLOBAL,):
            raise AnalysisException(
                f"[TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS] {backticked(name)} has a dot"
            )
        if not replace and self.has_view(name):
            raise AnalysisException(
                f"[TEMP_TABLE_OR_VIEW_ALREADY_EXISTS] There is already a view {backticked(name)}"
            )
        self._views_for(name)[_key(name)] = name, plan

    def _views_for(self, name: Name) -> dict[Name, tuple[Name, Plan]]:
        return self.global_views if name[1:] else self.views

    def has_view(self, name: Name) -> bool:
        return _key(name) in self._views_for(name)

    def drop_view(self, name: Name) -> bool:
        if found := self._views_for(name).pop(_key(name), None):
            self.uncache(found[1])
        return bool(found)

    def function(self, name: str) -> Function | None:
        return self.functions.get(name.lower())

    # The cache

    def is_cached(self, plan: Plan) -> bool:
        return plan.origin in self.cached

    def cache(self, plan: Plan, level: StorageLevel) -> None:
        if not self.is_cached(plan):
            self.cached[plan.origin] = CachedSource(plan, level, partial(self._blocks, plan))

    def uncache(self, plan: Plan) -> None:
        if source := self.cached.pop(plan.origin, None):
            source.release()

    def compute_again(self, plan: Plan) -> None:
        """Free a plan's cached rows. They are kept again when they are next computed."""
        if source := self.cached.get(plan.origin):
            self.uncache(plan)
            self.cache(source.plan, source.level)

    def recache(self, location: str) -> None:
        """`compute_again` for all that is cached of the tables in a place."""
        for each in list(self.cached.values()):
            if any(x.location == location for x in _sources(each.plan)):
                self.compute_again(each.plan)

    def _blocks(self, plan: Plan) -> RDD[bytes]:
        return self.execution(plan, seen=True, skip_root=True).blocks()


def _sources(plan: Plan) -> Iterator[Source]:
    return (node.source for node in every_node(plan) if isinstance(node, Scan))


def _key(name: Name) -> Name:
    return tuple([each.lower() for each in name])
