import errno
import gzip
import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import fliperclass
from fliperclass.cli import main
from fliperclass.models import model_path
from fliperclass.pipeline import grouping, ledger, store
from fliperclass.pipeline.ledger import Ledger
from fliperclass.pipeline.settings import Settings
from fliperclass.pipeline.store import open_store, store_path

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="faults are put into workers by forking"),
    pytest.mark.usefixtures("small_batches"),
]
BEFORE = b"star_id,files,class_name\nTIC 9,,spb\n"  # the table of an earlier run


def start(*words, prepare=lambda: None):
    """The command in a process, and a process group, of its own."""

    def command():
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        prepare()
        main(["classify", *map(str, words)])

    process = multiprocessing.get_context("fork").Process(target=command)
    process.start()
    os.setpgid(process.pid, process.pid)
    return process


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def interrupt(classify, monkeypatch):
    """Run the command, with Ctrl-C once so many batches have been stored."""

    def interrupted(*words, batches=5):
        add, left = Ledger.add, iter(range(batches - 1))

        def add_and_stop(book, outcome):
            add(book, outcome)
            if next(left, None) is None:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(Ledger, "add", add_and_stop)
            result = classify(*words)
        assert result.exit_code == 130 and "same command" in result.stderr

    return interrupted


def test_a_run_killed_at_random_moments_ends_as_an_undisturbed_one(
    classify, survey, undisturbed, tmp_path, monkeypatch
):
    monkeypatch.setattr(store, "SAVE_EVERY_S", 0)
    output, rng = tmp_path / "out.csv", random.Random(0)
    began = time.monotonic()
    start(survey, "-o", output).join()
    seconds = time.monotonic() - began
    for _ in range(6):
        output.write_bytes(BEFORE)
        for _ in range(2):
            process = start(survey, "-o", output)
            time.sleep(rng.uniform(0, seconds))
            os.killpg(process.pid, signal.SIGKILL)
            process.join()
            assert output.read_bytes() in (BEFORE, undisturbed)
        assert classify(survey, "-o", output).exit_code == 1
        assert (output.read_bytes(), list(tmp_path.iterdir())) == (undisturbed, [output])


@pytest.mark.parametrize("batches", [1, 17, 18, 19])  # 17 make the first pass; the others merge
def test_finished_files_are_not_read_again(classify, interrupt, survey, undisturbed, tmp_path, batches):
    interrupt(survey, "-o", tmp_path / "out.csv", batches=batches)
    assert not (tmp_path / "out.csv").exists()
    result = classify(survey, "-o", tmp_path / "out.csv", "--jobs", 1)
    assert (tmp_path / "out.csv").read_bytes() == undisturbed
    assert "Resumed" in result.stderr


def test_a_resumed_run_reads_only_what_is_left(interrupt, star, tmp_path, monkeypatch):
    paths = [str(star(tmp_path / f"{tic}.fits", tic)) for tic in range(1, 11)]
    interrupt(*paths, "-o", tmp_path / "out.csv", batches=2)
    reads, read_file = [], grouping.read_file
    monkeypatch.setattr(grouping, "read_file", lambda path, *a, **k: reads.append(path) or read_file(path, *a, **k))
    assert len(fliperclass.classify(paths, output=tmp_path / "out.csv")) == 10
    assert reads == paths[8:]


@pytest.mark.parametrize("change", ["file", "removed", "added", "catalog", "model", "option", "per-file", "draws"])
def test_no_stale_row_is_served(classify, interrupt, star, survey, tmp_path, change):
    folder, catalog = shutil.copytree(survey, tmp_path / "in"), tmp_path / "tic.csv"
    model = shutil.copy(model_path("paper-kepler"), tmp_path / "model.npz")
    catalog.write_text("tic,teff\n1,4800\n")
    words = [folder, "--catalog", catalog, "--model", model]
    before = classify(*words).stdout_bytes
    interrupt(*words, "-o", tmp_path / "out.csv")
    if change == "file":  # with the same size and time, as after `cp -p`
        was = (folder / "s1" / "TIC1.fits").stat()
        os.utime(star(folder / "s1" / "TIC1.fits", 1, amplitude=9000), ns=(was.st_atime_ns, was.st_mtime_ns))
    elif change == "removed":
        (folder / "s1" / "TIC1.fits").unlink()
        (folder / "s2" / "TIC15.fits").unlink()
    elif change == "added":
        star(folder / "s3" / "TIC1.fits", 1, sector=3)
    elif change == "catalog":
        catalog.write_text("tic,teff\n1,7200\n")
    elif change == "model":
        other = fliperclass.models.load_model(model)
        other.description.version = "other"
        fliperclass.models.save_model(other, model)
    words += {"option": ["--flux-column", "SAP_FLUX"], "per-file": ["--per-file"], "draws": ["--draws", 2]}.get(
        change, []
    )
    classify(*words, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == classify(*words).stdout_bytes != before


def test_a_new_process_knows_the_same_settings(tmp_path):
    (catalog := tmp_path / "tic.csv").write_text("star_id,teff\nTIC 1,4800\nVega,9600\nKIC 2,\n")
    code = "import sys, fliperclass.pipeline.settings as s; print(s.Settings.of(None, sys.argv[1]).fingerprint())"
    printed = subprocess.run([sys.executable, "-c", code, catalog], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == Settings.of(None, str(catalog)).fingerprint()


def test_a_call_with_a_catalogue_in_memory_goes_on_too(star, tmp_path, monkeypatch):
    paths = [str(star(tmp_path / f"{tic}.fits", tic)) for tic in range(1, 7)]
    reads, read_file = [], grouping.read_file

    def read_until_interrupted(path, *args, **options):
        reads.append(path)
        if reads == paths:
            raise KeyboardInterrupt
        return read_file(path, *args, **options)

    def call():
        return fliperclass.classify(paths, catalog={"tic": [1], "teff": [4800.0]}, output=tmp_path / "out.csv")

    monkeypatch.setattr(grouping, "read_file", read_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        call()
    assert call().teff.tolist() == [4800] + [6000] * 5 and reads == paths + paths[4:]


@pytest.mark.parametrize("stored", ["format-1", "format-2"])
def test_another_releases_unfinished_run_ends_in_this_ones_table(classify, survey, undisturbed, tmp_path, stored):
    """Format 1 is of a run of 1.0.0 that was killed, so its rows are still in SQLite's log."""
    for packed in (Path(__file__).parent / stored).iterdir():
        (tmp_path / f".{packed.stem}").write_bytes(gzip.decompress(packed.read_bytes()))
    assert "Resumed" not in classify(survey, "-o", tmp_path / "out.csv").stderr
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out.csv", undisturbed)]


def test_a_resumed_run_follows_the_new_order_of_its_inputs(classify, interrupt, survey, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "PART_ROWS", 7)
    paths = sorted(survey.rglob("*.fits"))
    interrupt(*paths, "-o", tmp_path / "out.csv", batches=12)
    random.Random(0).shuffle(paths)
    assert "Resumed" in classify(*paths, "-o", tmp_path / "out.csv").stderr
    assert (tmp_path / "out.csv").read_bytes() == classify(*paths).stdout_bytes


def test_a_mistyped_command_keeps_the_progress(classify, interrupt, survey, tmp_path):
    interrupt(survey, "-o", tmp_path / "out.csv")
    assert classify(tmp_path / "typo", "-o", tmp_path / "out.csv", "--per-file").exit_code == 2
    assert "Resumed" in classify(survey, "-o", tmp_path / "out.csv").stderr


@pytest.mark.parametrize("room", [1000, 200_000])
def test_a_full_disk_loses_nothing(classify, survey, undisturbed, tmp_path, monkeypatch, room):
    import resource

    monkeypatch.setattr(store, "SAVE_EVERY_S", 0)
    (output := tmp_path / "out.csv").write_bytes(BEFORE)
    process = start(survey, "-o", output, prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    process.join()
    assert (process.exitcode != 0, output.read_bytes()) == (True, BEFORE)
    assert room == 1000 or process.exitcode == 2
    result = classify(survey, "-o", output)
    assert output.read_bytes() == undisturbed and ("Resumed" in result.stderr) == (room > 1000)


def test_a_disk_that_fills_as_the_table_is_written(classify, survey, undisturbed, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (output := tmp_path / "out.csv").write_bytes(BEFORE)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        result = classify(survey, "-o", output)
    assert (result.exit_code, output.read_bytes()) == (2, BEFORE)
    assert "out.csv: [Errno 28] No space left" in result.stderr
    assert "Resumed: 73 files" in classify(survey, "-o", output).stderr
    assert (output.read_bytes(), list(tmp_path.iterdir())) == (undisturbed, [output])


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_run(survey, tmp_path, monkeypatch, stop, status):
    monkeypatch.setattr(grouping, "read_file", lambda *_, **__: time.sleep(60))
    process = start(survey, "-o", tmp_path / "out.csv", "--jobs", 2)
    wait_until(lambda: len(psutil.Process(process.pid).children()) == 2)
    workers = psutil.Process(process.pid).children()
    time.sleep(0.1)
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # Ctrl-C reaches the whole group
    process.join()
    assert process.exitcode == status

    def gone(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, workers)))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_worker_that_dies_on_one_file_costs_that_row(classify, survey, undisturbed, tmp_path, monkeypatch, jobs):
    read_file = grouping.read_file

    def fatal(path, *args, **options):
        if path.endswith("TIC13.fits"):
            os.kill(os.getpid(), signal.SIGKILL)
        return read_file(path, *args, **options)

    monkeypatch.setattr(grouping, "read_file", fatal)
    start(survey, "--jobs", jobs, "-o", tmp_path / "out.csv").join()
    lines = (tmp_path / "out.csv").read_bytes().splitlines()
    (lost,) = [line for line, expected in zip(lines, undisturbed.splitlines(), strict=True) if line != expected]
    assert lost.startswith(b"TIC 13,") and b"TIC13.fits: the worker process died" in lost


def test_two_runs_cannot_share_an_output(classify, survey, tmp_path):
    with open_store(tmp_path / "out.csv"):
        result = classify(survey, "-o", tmp_path / "out.csv")
        assert result.exit_code == 2 and "another run" in result.stderr
        assert store_path(tmp_path / "out.csv").exists()


def test_a_damaged_store_is_named(classify, survey, tmp_path):
    store_path(tmp_path / "out.csv").write_bytes(b"not a database" * 100)
    result = classify(survey, "-o", tmp_path / "out.csv")
    assert result.exit_code == 2 and ".out.csv.unfinished" in result.stderr and "delete it" in result.stderr
