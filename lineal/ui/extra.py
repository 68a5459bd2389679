"""The packages that pages and pictures need, and the core install lacks."""

from importlib.util import find_spec

from lineal.errors import UnsupportedError


def require_extra() -> None:
    if not all(map(find_spec, ("flask", "fast_sugiyama"))):
        raise UnsupportedError(
            "The web UI and pictures need the ui extra. In lineal's checkout, run: "
            "pip install '.[ui]'"
        )
