import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

ENDINGS = {
    "join": "[('Chile', 45), ('Norway', 45), ('unknown', 7)]\n" * 2,
    "kmeans": "[(0, 0), (0, 8), (5, 5)]\n",
    "lineage": "'reduceByKey (4 tasks)']\nsecond run: ['collect (2 tasks)']\n",
    "log_sessions": "192.0.2.1 /blog\n192.0.2.7 /pricing -> /signup\nlines skipped: 1\n",
    "pagerank": "1.54 docs\n1.06 home\n0.80 api\n0.60 blog\n",
    "sales_report": "[('Lima', 'January', 50), ('Oslo', 'January', 45)]\n",
    "word_count": "       3 to\n       2 be\n",
}


@pytest.mark.parametrize(
    "path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem
)
def test_an_example_prints_its_answer(run_script, tmp_path, path):
    (tmp_path / "book.txt").write_text("To be to be\nto 7")
    assert run_script(path.read_text(), "book.txt").stdout.endswith(ENDINGS[path.stem])


def test_the_compatibility_page_is_current():
    generator = runpy.run_path(ROOT / "docs/make_compatibility.py")
    assert generator["PAGE"].read_text() == generator["page"](), "run docs/make_compatibility.py"


def test_links_between_pages_resolve():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
