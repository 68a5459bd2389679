"""Functions that tell where a query runs."""

import getpass

from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans.expressions import FILE_NAME, Expr, Literal
from lineal.sql.plans.types import STRING
from lineal.version import SPARK_VERSION, __version__


@function("version", "")
def _version(site: Site) -> Expr:
    """The version of Spark that lineal follows, then a space and lineal's own."""
    return Literal(f"{SPARK_VERSION} lineal-{__version__}", STRING)


@function("current_catalog", "")
def _catalog(site: Site) -> Expr:
    """The name of the one catalog that there is."""
    return Literal("spark_catalog", STRING)


@function("current_database current_schema", "", label="current_schema()")
def _schema(site: Site) -> Expr:
    """The name of the current database."""
    return Literal(site.settings.database, STRING)


@function("current_path", "")
def _path(site: Site) -> Expr:
    """Where a name without qualifiers is looked for."""
    return Literal(f"system.builtin,system.session,spark_catalog.{site.settings.database}", STRING)


@function("current_user session_user user", "")
def _user(site: Site) -> Expr:
    """Who is running the program."""
    return Literal(getpass.getuser(), STRING)


@function("input_file_name", "")
def _input_file_name(site: Site) -> Expr:
    """The URL of the file that the row was read from."""
    return site.native("''", STRING, traits=FILE_NAME)
