"""Functions of numbers."""

from lineal.sql.library.arithmetic import checked
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans.expressions import Expr


@function("abs", "col: numeric|interval")
def _abs(site: Site, col: Expr) -> Expr:
    """The number without its sign."""
    return checked(site, "abs({0})", col.type, col, name="abs")
