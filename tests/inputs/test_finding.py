import os
import threading
from pathlib import Path

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from inputs.made_up import assert_is_the_star, csv_text

from fliperclass import InputError, UsageError, read
from fliperclass.inputs import find, remote

NAMES = ["a.csv", "s 1/b [copy].csv", "s 1/deep/c.fits", "é.csv"]


@pytest.fixture
def folder(tmp_path, save, monkeypatch):
    for name in [*NAMES, ".hidden/d.csv", "s 1/._b.csv", "__MACOSX/a.csv"]:
        save("", f"data/{name}")
    monkeypatch.chdir(tmp_path / "data")
    return tmp_path / "data"


def found(*paths):
    return [Path(os.path.relpath(each.path)).as_posix() for each in find(paths)]


def test_a_folder_is_searched_in_order_once_and_without_hidden_files(folder):
    (folder / "s 1" / "up").symlink_to(folder)
    assert found(folder) == NAMES
    assert not any(each.named for each in find(folder))


def test_patterns_and_names_that_look_like_them(folder):
    assert found("*.csv") == ["a.csv", "é.csv"]
    assert found("s 1/**") == NAMES[1:3]
    assert found("s 1/b [copy].csv") == [NAMES[1]]


def test_a_pattern_in_a_folder_with_brackets(folder, save):
    save("", "data/run [2]/e.csv")
    assert found("run [2]/*.csv") == found(folder / "run [2]" / "*") == ["run [2]/e.csv"]
    assert found("s [0-9]/deep/*") == [NAMES[2]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n\n"])
def test_a_list_as_people_save_it(folder, save, line_end):
    lines = ["\ufeff# mine", "a.csv", '"s 1"', "data/é.csv", "gone.csv"]  # from here, or from the list's own folder
    assert found(f"@{save(line_end.join(lines), 'list.txt')}") == [*NAMES, "gone.csv"]


def test_a_list_in_utf_16(folder, save):
    assert found(f"@{save('é.csv'.encode('utf-16'), 'list.txt')}") == ["é.csv"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("gone.csv", "no file or folder"), ("*.txt", "no file matches"), ("@gone", "no list"), ("123", '"TIC 123"')],
)
def test_a_slip_is_reported_before_any_file_is_given(folder, path, cause):
    with pytest.raises(UsageError, match=cause):
        next(find(["a.csv", path]))


@pytest.fixture
def bucket():
    files = fsspec.filesystem("memory")
    urls = [f"memory:///sky/{star // 10:02}/{star:03}/lc.csv" for star in range(150)]
    files.pipe(dict.fromkeys(urls, csv_text().encode()))
    yield urls
    files.rm("/sky", recursive=True)


def test_remote_folders_and_lists_keep_their_order(bucket, save):
    assert [each.path for each in find("memory:///sky")] == bucket
    assert [each.path for each in find("memory:///sky/00/*/*.csv")] == bucket[:10]
    listed = [*bucket[::-1], "memory:///gone.csv"]
    assert [each.path for each in find(f"@{save(chr(10).join(listed))}")] == listed
    with pytest.raises(InputError, match=r"gone\.csv: cannot be fetched"):
        read(listed[-1])


def test_remote_folders_are_listed_side_by_side(bucket, monkeypatch):
    together, ls = threading.Barrier(15, timeout=30), MemoryFileSystem.ls

    def waiting_ls(self, path, **settings):
        if path.rstrip("/").count("/") == 2:
            together.wait()
        return ls(self, path, **settings)

    monkeypatch.setattr(MemoryFileSystem, "ls", waiting_ls)
    assert len(list(find("memory:///sky"))) == len(bucket)


@pytest.mark.parametrize("usual_bytes", [1000, 1 << 20])
def test_a_url_is_read_whole(bucket, monkeypatch, usual_bytes):
    monkeypatch.setattr(remote, "_USUAL_BYTES", usual_bytes)
    assert_is_the_star(read(bucket[0]))
