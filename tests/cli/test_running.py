"""The ways to run code that says `import pyspark`."""

import subprocess
import sys

from lineal.activation import MODULES

RUN = ["-m", "lineal", "run"]


def test_a_script_gets_its_options_arguments_and_status(run_script, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/helper.py").write_text(
        "from pyspark import SparkFiles, TaskContext\n"
        "def read(_): return open(SparkFiles.get('note.txt')).read(), TaskContext.get().cpus()"
    )
    (tmp_path / "note.txt").write_text("hello")
    (tmp_path / "defaults.conf").write_text("\ufeff# a\r\nspark.a  one two\r\n\r\nspark.b=1\r\n")
    flags = "--master local[3] --name nightly --conf spark.b=x=y --driver-memory 4g"
    flags += " --py-files lib/helper.py --files note.txt --properties-file defaults.conf"
    source = """
        import sys, helper
        from pyspark import SparkConf, SparkContext
        sc = SparkContext(conf=SparkConf())
        print(sc.master, sc.appName, sc.getConf().get("spark.a"), sc.getConf().get("spark.b"))
        print(sys.argv[1:], __name__, sc.range(1).map(helper.read).collect())
        assert sc.parallelize(["a"]).map(hash).first() == hash("a")
        sys.exit(7)
        """
    done = run_script(source, "in", "--name", "-h", via=RUN + flags.split(), check=False)
    assert (done.returncode, done.stderr) == (7, "")
    assert done.stdout.splitlines() == [
        "local[3] nightly one two x=y",
        "['in', '--name', '-h'] __main__ [('hello', 1)]",
    ]


def test_a_scripts_traceback_is_its_own(run_script):
    done = run_script("raise KeyError(1)", via=RUN, check=False)
    assert done.returncode == 1
    assert [line.split('"')[1][-9:] for line in done.stderr.splitlines() if "File" in line] == [
        "script.py"
    ]


def test_every_module_path_resolves_and_others_say_so(run_script):
    source = f"""
        for name in {list(MODULES)}:
            exec(f"from {{name}} import *")
        import lineal, pyspark.storagelevel
        assert (RDD, StorageLevel) == (lineal.RDD, pyspark.storagelevel.StorageLevel)
        assert SparkSession and portable_hash and ResultIterable and StructType
        import pyspark.mllib
        """
    done = run_script(source, via=RUN, check=False)
    assert done.stderr.endswith("ModuleNotFoundError: lineal does not support pyspark.mllib\n")


def test_activating_after_importing_pyspark_is_refused(run_script, tmp_path):
    (tmp_path / "pyspark.py").touch()
    done = run_script("import pyspark, lineal; lineal.activate()", check=False)
    assert "call lineal.activate() before" in done.stderr


def test_the_shell_has_a_context_and_shows_source_lines():
    typed = "class A: pass\n\nsc.parallelize([A()]).map(lambda a: type(a) is A).collect()\n"
    typed += "spark.sparkContext.range(1).map(lambda n: 1 / n).sum()\n"
    command = [sys.executable, "-m", "lineal", "shell", "--master", "local[1]"]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, check=True)
    assert "[True]" in done.stdout
    assert "in <lambda>\n    spark.sparkContext.range(1)" in done.stderr
