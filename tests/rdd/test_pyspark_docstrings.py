"""The examples in the installed PySpark's docstrings, read from there and run on lineal."""

import json

RUNNER = """
import ast, doctest, io, json, os, sys, tempfile, warnings
from pathlib import Path
import pyspark
from pyspark.accumulators import INT_ACCUMULATOR_PARAM
from pyspark.rdd import BoundedFloat, portable_hash

def docstrings(node, prefix):
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef):
            yield prefix + child.name, ast.get_docstring(child) or ""
            if isinstance(child, ast.ClassDef):
                yield from docstrings(child, child.name + ".")

warnings.simplefilter("ignore")
outcomes = {}
for file in sys.argv[2:]:
    for name, text in docstrings(ast.parse(Path(sys.argv[1], file).read_text()), ""):
        # What PySpark's own runner has in scope.
        scope = {each: getattr(pyspark, each) for each in pyspark.__all__}
        scope |= dict(os=os, sys=sys, __name__="__main__")
        scope |= dict(BoundedFloat=BoundedFloat, portable_hash=portable_hash)
        test = doctest.DocTestParser().get_doctest(text, scope, name, None, 0)
        if all(example.options.get(doctest.SKIP) for example in test.examples):
            continue
        with tempfile.TemporaryDirectory() as directory:
            conf = pyspark.SparkConf().setMaster("local[4]").setAppName("docstrings")
            if "SparkContext(" not in text:
                test.globs["sc"] = pyspark.SparkContext(conf=conf)
                test.globs["sc"].setCheckpointDir(directory)
                test.globs["spark"] = pyspark.sql.SparkSession(test.globs["sc"])
            report = io.StringIO()
            doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=report.write)
            pyspark.SparkContext.getOrCreate().stop()
        outcomes[name] = report.getvalue()
Path("outcomes.json").write_text(json.dumps(outcomes))
"""

FILES = "core/rdd.py core/context.py conf.py core/broadcast.py accumulators.py core/files.py"

# Each must fail, and its report must hold these words.
NEED_A_JVM = """
RDD.saveAsHadoopDataset RDD.saveAsHadoopFile RDD.saveAsNewAPIHadoopDataset RDD.saveAsSequenceFile
RDD.saveAsNewAPIHadoopFile RDDBarrier.mapPartitions RDDBarrier.mapPartitionsWithIndex
SparkContext.hadoopFile SparkContext.hadoopRDD SparkContext.newAPIHadoopFile
SparkContext.newAPIHadoopRDD SparkContext.sequenceFile
"""
EXPECTED = dict.fromkeys(NEED_A_JVM.split(), "UnsupportedError") | {
    # PySpark's internals
    "SparkConf": "<lineal.conf.SparkConf object",
    "SparkContext.getSystemProperty": "SPARK_SUBMIT",
    # The differences in docs/differences.md
    "Accumulator": "JobFailedError",
    "portable_hash": "(None, 1)",
    "RDD.foreach": "Expected nothing",
    "RDD.foreachPartition": "Expected nothing",
    "RDD.persist": "unpersist it first",
    "RDD.toDebugString": "RangeRDD",
}


def test_pysparks_examples_pass(run_script, pyspark_directory, tmp_path):
    run_script(RUNNER, pyspark_directory, *FILES.split(), via=["-m", "lineal", "run"])
    outcomes = json.loads((tmp_path / "outcomes.json").read_text())
    failures = {name: report for name, report in outcomes.items() if report}
    print(f"{len(outcomes) - len(failures)} of {len(outcomes)} docstrings pass")
    assert len(outcomes) > 140
    for name, report in failures.items():
        assert name in EXPECTED and EXPECTED[name] in report, report
    assert failures.keys() == EXPECTED.keys()
