"""A real Dask scheduler and two workers, on the loopback interface."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

from fliperclass.pipeline import cluster
from fliperclass.pipeline.ledger import Ledger

pytestmark = pytest.mark.usefixtures("small_batches")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, and the workers' processes."""
    folder = tmp_path_factory.mktemp("dask")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", folder / "scheduler.json"]
    worker = ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    with ExitStack() as stack:
        processes = []
        for words in (["scheduler", "--port", "0"], worker, worker):
            processes.append(stack.enter_context(subprocess.Popen([sys.executable, "-m", "dask", *words, *common])))
            stack.callback(processes[-1].kill)
        with Client(scheduler_file=str(folder / "scheduler.json"), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]


def test_a_cluster_gives_the_same_table(classify, dask, survey, undisturbed):
    result = classify(survey, "--scheduler", dask[0])
    assert (result.exit_code, result.stdout_bytes) == (1, undisturbed)


def test_a_worker_of_another_release_is_refused(classify, dask, survey, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0")
    result = classify(survey, "--scheduler", dask[0])
    assert result.exit_code == 2 and "install the same" in result.stderr


def test_a_worker_killed_in_mid_run_costs_nothing(classify, dask, survey, undisturbed, tmp_path, monkeypatch):
    address, (victim, _) = dask
    add, stored = Ledger.add, []

    def add_and_kill(ledger, outcome):
        add(ledger, outcome)
        stored.append(outcome)
        if len(stored) == 3:
            victim.kill()

    monkeypatch.setattr(Ledger, "add", add_and_kill)
    classify(survey, "--scheduler", address, "-o", tmp_path / "out.csv")
    assert victim.wait(10) != 0
    assert (tmp_path / "out.csv").read_bytes() == undisturbed


def test_a_batch_that_kills_its_workers_is_given_up(dask):
    with cluster.connect(dask[0]) as client:
        client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0))
        assert list(cluster.cluster_map(client, os._exit, [7], lambda item: f"lost {item}", alone=True)) == ["lost 7"]


def test_a_scheduler_that_does_not_answer_is_named(classify, survey, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        result = classify(survey, "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert result.exit_code == 2 and "no Dask scheduler answers" in result.stderr
