import os
from pathlib import Path

import pytest

from lineal.errors import UnsupportedError
from lineal.io.inputs import Files
from lineal.io.stores.local import LocalStore


def names(paths, **options):
    return [os.path.relpath(file.path) for file in Files(paths, **options).flat()]


@pytest.fixture
def tree(put):
    for name in ("a/1.txt", "a/2.log", "a/10.txt", "b/3.txt", "c/d/4.txt"):
        put(name, name)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("a", "a/1.txt a/10.txt a/2.log"),
        ("b/,a/2.log", "b/3.txt a/2.log"),
        ("b,b", "b/3.txt b/3.txt"),
        ("a/?.*", "a/1.txt a/2.log"),
        ("*/[13].txt", "a/1.txt b/3.txt"),
        ("a/[^1]*", "a/2.log"),
        ("a/[0-1].txt", "a/1.txt"),
        ("{b,c/d}", "b/3.txt c/d/4.txt"),
        ("a/{1,1*}.txt,b", "a/1.txt a/10.txt b/3.txt"),
        ("{b,{a,z}/2*},b", "a/2.log b/3.txt b/3.txt"),
        ("c/*", "c/d/4.txt"),
        (Path("b"), "b/3.txt"),
        ([Path("b"), "a/*.log"], "b/3.txt a/2.log"),
    ],
)
def test_paths_name_files_directories_globs_and_lists(tree, paths, expected):
    assert names(paths) == expected.split()


@pytest.mark.parametrize("prefix", ["file:", "file://", "file://localhost"])
def test_a_file_url_is_a_local_path(tree, prefix):
    assert names(prefix + os.path.abspath("b")) == ["b/3.txt"]


@pytest.mark.parametrize("name", ["x[1].txt", "a,b.txt", "{a,b}", "what?", "back\\slash"])
def test_a_name_that_exists_is_not_taken_for_a_pattern(put, name):
    put("x1.txt")
    assert names(put(name)) == [name]


def test_a_glob_works_in_a_directory_whose_name_looks_like_one(put, monkeypatch):
    put("run[1]/a.txt"), put("run1/b.txt")
    monkeypatch.chdir("run[1]")
    assert names("*.txt") == ["a.txt"]


@pytest.mark.parametrize("path", ["missing", "a/*.csv", "a,missing"])
def test_a_path_that_matches_nothing_is_an_error(tree, path):
    with pytest.raises(FileNotFoundError, match=r"missing|\*\.csv"):
        names(path)


def test_only_the_data_of_an_output_directory_is_read(sc, put):
    for name in ("_SUCCESS", ".part-0.crc", "_temporary/0/part-2", "part-3._COPYING_"):
        put(f"out/{name}", "noise")
    put("out/part-0", "data\n"), put("out/part-1")
    for path in ("out", "out/*"):
        assert sc.textFile(path, 1).glom().collect() == [["data"]]


def test_a_subdirectory_with_data_is_refused_unless_the_lookup_is_recursive(tree):
    with pytest.raises(IsADirectoryError, match=r"c/d is a directory.*recursiveFileLookup"):
        names("c")
    assert names(".", recursive=True, name_glob="{3,4}.txt") == ["b/3.txt", "c/d/4.txt"]


def test_a_cycle_of_links_ends(put):
    put("a/1.txt")
    os.symlink(".", "a/again")
    with pytest.raises(OSError, match="symbolic links"):
        names("a", recursive=True)


def test_a_path_is_resolved_at_the_call_and_listed_at_the_first_action(sc, put, monkeypatch):
    lines = sc.textFile("later.txt")
    put("later.txt", "here\n"), put("elsewhere/later.txt", "there\n")
    monkeypatch.chdir("elsewhere")
    assert lines.collect() == ["here"]


def test_a_listing_that_a_commit_overtakes_starts_again(sc, monkeypatch):
    sc.parallelize([(1, "old"), (2, "old")]).saveAsJsonFile("t", ["k", "v"], partitionBy="k")
    children = LocalStore.children

    def overtaken(store, directory):
        if directory.endswith("k=2"):
            monkeypatch.setattr(LocalStore, "children", children)
            new = sc.parallelize([(1, "new"), (2, "new")])
            new.saveAsJsonFile("t", ["k", "v"], partitionBy="k", mode="overwrite")
        return children(store, directory)

    monkeypatch.setattr(LocalStore, "children", overtaken)
    assert sorted(sc.jsonFile("t").collect()) == [("new", 1), ("new", 2)]


def test_an_unknown_scheme_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="abfs://"):
        names("abfs://container/data")
