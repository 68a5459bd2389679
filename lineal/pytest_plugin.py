"""`pytest --lineal`: run a test suite that imports pyspark on lineal."""

from typing import Any

from lineal.activation import activate


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--lineal", action="store_true", help="make `import pyspark` give lineal")


def pytest_load_initial_conftests(early_config: Any) -> None:
    # This early, because a conftest.py usually imports pyspark.
    if early_config.known_args_namespace.lineal:
        activate()
