"""Choosing between Arrow and pandas, which is optional and slow to import."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from lineal.errors import UnsupportedError
from lineal.sql.python.arrow import ArrowForm

if TYPE_CHECKING:
    from lineal.sql.python.pandas import PandasForm


def require_pandas() -> None:
    if not find_spec("pandas"):
        raise UnsupportedError(
            "This needs the pandas extra. In lineal's checkout, run: pip install '.[pandas]'"
        )


def pandas_form(zone: str) -> PandasForm:
    require_pandas()
    from lineal.sql.python.pandas import PandasForm

    return PandasForm(zone)


def form_of(library: str, zone: str) -> ArrowForm:
    return pandas_form(zone) if library == "pandas" else ArrowForm(zone)
