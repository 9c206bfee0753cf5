"""What computing centres and containers do to a run."""

import errno
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from numba.core.compiler_lock import global_compiler_lock

import fliperclass
from fliperclass.parallel import ordered_map
from fliperclass.pipeline import store
from fliperclass.pipeline.ledger import Ledger

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are Linux's faults")


def test_the_store_speaks_only_old_sql(classify, survey, undisturbed, tmp_path, monkeypatch):
    """RHEL 7 has SQLite 3.7, from before UPDATE FROM, upserts, window functions, WITH and RETURNING."""
    statements, connect = [], sqlite3.connect

    def traced(*args, **options):
        database = connect(*args, **options)
        database.set_trace_callback(lambda statement: statements.append(statement[:300]))
        return database

    monkeypatch.setattr(sqlite3, "connect", traced)
    classify(survey, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == undisturbed
    recent = r"UPDATE .* FROM|ON CONFLICT|\bOVER\b|\bWITH\b|RETURNING|STRICT|WITHOUT ROWID"
    assert len(statements) > 5 and not [text for text in statements if re.search(recent, text)]


@pytest.fixture(params=[errno.ENOLCK, errno.ENOSYS])
def no_locks(request, monkeypatch):
    """NFS and Lustre refuse a lock with these. SQLite then takes the store for busy, unless told to ask for none."""
    import fcntl

    def refuse(*_):
        raise OSError(request.param, os.strerror(request.param))

    def connect(address, connect=sqlite3.connect, **options):
        assert not address or address.endswith("vfs=unix-none")
        return connect(address, **options)

    monkeypatch.setattr(fcntl, "lockf", refuse)
    monkeypatch.setattr(sqlite3, "connect", connect)


def test_a_disk_without_locks_runs_and_resumes(classify, survey, undisturbed, no_locks, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "regroup", lambda _: signal.default_int_handler(signal.SIGINT, None))
        assert classify(survey, "-o", tmp_path / "out.csv").exit_code == 130
    assert "Resumed" in classify(survey, "-o", tmp_path / "out.csv").stderr
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out.csv", undisturbed)]


def test_rows_that_another_run_wrote_over_are_never_served(tmp_path):
    with pytest.raises(fliperclass.UsageError, match="two runs"), store.open_store(tmp_path / "out.csv") as ours:
        list(ours.begin("these settings"))
        number = ours.add(b"", b"", b"our rows")
        ours._db.execute("UPDATE batches SET rows = ?", [b"theirs"])
        ours.rows(number)


def test_a_worker_inherits_no_lock_of_another_thread():
    def is_free(_):
        from numba.core.compiler_lock import global_compiler_lock

        return global_compiler_lock._lock.acquire(timeout=5)

    begun, ended = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(global_compiler_lock(lambda: (begun.set(), ended.wait(120))))
        begun.wait()
        found = list(ordered_map(is_free, range(2), 2))
        ended.set()
    assert found == [True, True]


def test_calls_in_two_threads_give_the_usual_tables(survey, monkeypatch):
    expected, together = fliperclass.classify(survey), threading.Barrier(2)
    monkeypatch.setattr("fliperclass.pipeline.run.SMALL_RUN_FILES", 30)

    def call(_):
        together.wait()
        return fliperclass.classify(survey, jobs=1)

    with ThreadPoolExecutor(2) as threads:
        assert all(table.equals(expected) for table in threads.map(call, range(2)))


@pytest.mark.parametrize("place", ["import", "finaliser"])
def test_ctrl_c_is_never_dropped(tmp_path, place):
    (tmp_path / "careless.py").write_text(
        "import signal\ntry:\n    signal.raise_signal(signal.SIGINT)\nexcept BaseException:\n    pass\n"
    )
    act = {
        "import": "__import__('careless')",
        "finaliser": "type('A', (), {'__del__': lambda _: signal.raise_signal(signal.SIGINT)})()",
    }[place]
    code = f"""
import signal, time
from fliperclass import __main__, cli
signal.signal(signal.SIGINT, signal.default_int_handler)
cli.main = lambda **_: ({act} and None, time.sleep(30))
__main__.main()"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize("content", ["curve", "labels"])
def test_a_forgotten_output_name_costs_no_file(classify, star, tmp_path, content):
    """The shell turns `-o data/*` into an output and the other inputs."""
    first, second = star(tmp_path / "a.fits", 1), star(tmp_path / "b.fits", 2)
    if content == "labels":
        (first := tmp_path / "labels.csv").write_text("star_id,label\nTIC 2,spb\n")
    before = first.read_bytes()
    result = classify("-o", first, second)
    assert result.exit_code == 2 and "not overwritten" in result.stderr and first.read_bytes() == before


def test_a_teff_is_for_one_star(classify, star, tmp_path):
    paths = [star(tmp_path / "in" / f"{sector}.fits", 1, sector) for sector in (1, 2)]
    for given in (paths, paths[0]):
        assert fliperclass.classify(given, teff=4800)[["teff", "teff_source"]].values.tolist() == [[4800, "given"]]
    star(tmp_path / "in" / "other.fits", 2)
    result = classify(tmp_path / "in", "--teff", 4800, "-o", tmp_path / "out.csv")
    assert result.exit_code == 2 and "one star" in result.stderr and os.listdir(tmp_path) == ["in"]  # noqa: PTH208


def test_files_that_workers_list_keep_their_order(classify, survey, undisturbed, monkeypatch):
    monkeypatch.setattr("fliperclass.pipeline.listing.PAGE_FILES", 5)
    monkeypatch.setattr("fliperclass.pipeline.ledger.PART_ROWS", 16)
    assert classify(survey, survey / "s2").stdout_bytes == undisturbed


@pytest.mark.parametrize("name", [b"caf\xe9", b"back\\slash"])
def test_awkward_names_pass_through_report_and_export(star, tmp_path, name):
    folder = tmp_path / os.fsdecode(name)
    path = star(tmp_path / "a.fits", 1)
    folder.mkdir()
    path.rename(folder / os.fsdecode(name + b".fits"))
    for suffix in (".parquet", ".fits", ".csv"):
        fliperclass.classify(folder, output=(table := folder / f"out{suffix}"))
        (row,) = fliperclass.read_results(table).to_dict("records")
        assert fliperclass.pipeline.reinspect(row).row["status"] == "ok"
    assert fliperclass.export(table, "pysyd", folder / "run", min_probability=0).message.tolist() == [""]
    fliperclass.report(table, folder / "report", jobs=1)
    assert any((folder / "report").rglob("*.webp"))
