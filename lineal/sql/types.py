"""Spark's data types and `Row`, where PySpark has them."""

from typing import Any

from lineal.errors import UnsupportedError
from lineal.types import datatypes, forms
from lineal.types.datatypes import *  # noqa: F403
from lineal.types.row import Row as Row


class _Missing:
    """Can be imported and tested for, as libraries do, but has no instances."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise UnsupportedError(
            f"{type(self).__name__} is not supported: use a struct, or JSON in a string"
        )

    @classmethod
    def fromWKB(cls, *args: Any) -> Any:
        return cls()

    parseJson = fromWKB


_MISSING = "Geography GeographyType Geometry GeometryType UserDefinedType VariantType VariantVal"
globals().update({name: type(name, (_Missing,), {}) for name in _MISSING.split()})

# Private in PySpark, and imported by many programs all the same.
_parse_datatype_string = datatypes.DataType.fromDDL
_parse_datatype_json_value = forms.from_json

__all__ = [  # noqa: F405
    "Row",
    "StructField",
    *_MISSING.split(),
    *(name for name in vars(datatypes) if name.endswith("Type")),
]
