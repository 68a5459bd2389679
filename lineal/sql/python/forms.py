"""Choosing between Arrow and pandas, which is optional and slow to import."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.extras import require_extra
from lineal.sql.python.arrow import ArrowForm

if TYPE_CHECKING:
    from lineal.sql.python.pandas import PandasForm


def pandas_form(zone: str) -> PandasForm:
    require_extra("pandas")
    from lineal.sql.python.pandas import PandasForm

    return PandasForm(zone)


def form_of(library: str, zone: str) -> ArrowForm:
    return pandas_form(zone) if library == "pandas" else ArrowForm(zone)
