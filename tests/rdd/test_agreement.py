"""lineal beside the installed PySpark."""

import ast
import inspect

import pytest

import lineal
from lineal.unsupported import Unsupported

PROGRAM = "from tests.rdd.agreement_program import main; main()"

CLASSES = {
    "RDD": "core/rdd.py",
    "SparkContext": "core/context.py",
    "SparkConf": "conf.py",
    "Broadcast": "core/broadcast.py",
    "Accumulator": "accumulators.py",
    "TaskContext": "taskcontext.py",
    "SparkFiles": "core/files.py",
    "StatusTracker": "core/status.py",
}
# Public in name only: how PySpark's own processes talk to the JVM.
INTERNAL = {"from_json"}


@pytest.mark.timeout(900)
def test_a_program_prints_what_it_prints_on_pyspark(run_script, run_on_pyspark):
    theirs = run_on_pyspark(PROGRAM).stdout.splitlines()
    ours = run_script(PROGRAM, via=["-m", "lineal", "run"]).stdout.splitlines()
    assert len(theirs) > 50
    assert ours == theirs


@pytest.mark.parametrize("name", CLASSES)
def test_every_public_method_is_there_with_the_same_parameters(pyspark_directory, name):
    module = ast.parse((pyspark_directory / CLASSES[name]).read_text())
    [theirs] = [node for node in module.body if getattr(node, "name", "") == name]
    # The last definition of a name is the one behind its overloads.
    methods = {node.name: node for node in theirs.body if isinstance(node, ast.FunctionDef)}
    for method in (m for m in methods if not m.startswith("_") and m not in INTERNAL):
        ours = inspect.getattr_static(getattr(lineal, name), method)
        if isinstance(ours, Unsupported):
            continue
        assert ">>>" in inspect.getdoc(getattr(getattr(lineal, name), method)), method
        if isinstance(ours, property):
            continue
        arguments = methods[method].args
        parameters = inspect.signature(getattr(ours, "__func__", ours)).parameters
        names = [argument.arg for argument in arguments.args]
        assert list(parameters)[: len(names)] == names, method
        for argument, default in zip(names[::-1], arguments.defaults[::-1]):
            assert parameters[argument].default is not inspect.Parameter.empty, method
            if isinstance(default, ast.Constant):
                assert parameters[argument].default == default.value, method
