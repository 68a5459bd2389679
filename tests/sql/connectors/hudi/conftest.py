"""Tables that Hudi wrote on Spark, with what Spark read of them, from the source of `hudi`."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest


@pytest.fixture(scope="session")
def archives(request, tmp_path_factory):
    """Each table's zip file, by its kind and name, such as `cow/v6_empty`."""
    release = version("hudi")
    kept = request.config.cache.mkdir(f"hudi-{release}") / "data"
    if not kept.exists():
        # pip unpacks the source, and is then left without the means to build it.
        work = tmp_path_factory.mktemp("hudi")
        flags = "--no-deps --no-binary hudi --no-build-isolation --no-clean --dest ."
        command = [sys.executable, "-m", "pip", "download", *flags.split(), f"hudi=={release}"]
        done = subprocess.run(
            command,
            cwd=work,
            env=os.environ | {"TMPDIR": str(work)},
            capture_output=True,
            text=True,
        )
        if not (found := list(work.glob("pip-*/*/crates/test/data"))):
            pytest.skip(f"pip did not fetch the source of hudi: {done.stderr[-300:]}")
        shutil.move(found[0], kept.with_name("partial"))
        kept.with_name("partial").rename(kept)
    return {f"{x.relative_to(kept).parts[1]}/{x.stem}": x for x in kept.rglob("*.zip")}


@pytest.fixture
def unpack(archives, tmp_path):
    """Gives a table's directory. Beside it, `gold_data` may have the rows that Spark read."""

    def table(name):
        with zipfile.ZipFile(archives[name]) as archive:
            wanted = [
                x for x in archive.namelist() if not x.startswith(("__MACOSX", "gold_options"))
            ]
            archive.extractall(tmp_path / name, wanted)
        [timeline] = (tmp_path / name).glob("*/.hoodie")
        return timeline.parent

    return table
