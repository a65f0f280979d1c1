import itertools
import multiprocessing
import operator
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import datetime

import pytest

import slufst
from slufst._plumbing import batch, workers
from slufst._plumbing.batch import spread
from slufst._plumbing.workers import Task
from slufst.errors import SlufstError, UsageError
from tests.toys import ROOT

OPTIONS = {"nbest": 2, "now": datetime(2027, 4, 2)}


@pytest.fixture(scope="module")
def model():
    return slufst.load("hotel-en")


@pytest.fixture(scope="module")
def utterances():
    lattices = itertools.islice(slufst.read_lattices(ROOT / "examples/hotel/lattices"), 10)
    return [*lattices, *(f"{count} rooms in paris from tomorrow" for count in range(1, 60))]


@pytest.fixture(scope="module")
def expected(model, utterances):
    return [model.decode(utterance, **OPTIONS) for utterance in utterances]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("fork", [False, True] if sys.platform == "linux" else [False])
@pytest.mark.parametrize("container", [list, iter])
def test_jobs_give_the_same_results_in_order(model, utterances, expected, container, fork, monkeypatch):
    monkeypatch.setattr(workers, "may_fork", lambda: fork)
    assert model.decode_many(container(utterances), jobs=2, **OPTIONS) == expected
    assert multiprocessing.active_children() == []


def test_threads_may_share_a_model_that_nobody_has_used(utterances, expected):
    fresh = slufst.load("hotel-en")
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda each: fresh.decode(each, **OPTIONS), utterances)) == expected


def test_a_used_model_pickles(model, utterances, expected):
    assert pickle.loads(pickle.dumps(model)).decode_many(utterances, **OPTIONS) == expected


class Counting:
    """Counts the calls that carry a model."""

    parcels = 0

    def submit(self, function, *arguments):
        self.parcels += isinstance(arguments[-1], bytes)
        return super().submit(function, *arguments)


def test_threads_of_an_executor_are_sent_no_copy(model, utterances, expected):
    with type("Threads", (Counting, ThreadPoolExecutor), {})(2) as threads:
        assert model.decode_many(utterances, executor=threads, **OPTIONS) == expected
    assert threads.parcels == 0


def test_a_process_is_sent_each_model_once_over_several_calls(model, utterances, expected):
    with type("Processes", (Counting, ProcessPoolExecutor), {})(1, multiprocessing.get_context("spawn")) as pool:
        for _ in range(2):
            assert model.decode_many(utterances, executor=pool, **OPTIONS) == expected
        assert pool.parcels == 1
        other = model.with_entries("city", [("zorblax", "Z")])
        assert other.decode_many(["a room in zorblax"], executor=pool)[0].concepts[-1].value == "Z"
        assert pool.parcels == 2


def test_on_a_dask_cluster(model, utterances, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        scattered, scatter = [], client.scatter
        client.scatter = lambda data, **options: scattered.append(len(data)) or scatter(data, **options)
        assert model.decode_many(iter(utterances), executor=client, **OPTIONS) == expected
        assert len(scattered) == 1
        assert max(client.run(lambda: len(workers._received)).values()) == 1
        unsent = slufst.load("hotel-en")
        assert unsent.decode_many(utterances, executor=client.get_executor(), **OPTIONS) == expected


def test_a_language_model_travels_with_the_model(model, utterances):
    options = {"lm": slufst.read_lm(ROOT / "tests/ngram/data/hotel.arpa"), "fusion": 0.9, **OPTIONS}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert model.decode_many(utterances[:3], executor=pool, **options) == model.decode_many(
            utterances[:3], **options
        )


def test_an_option_that_can_be_read_only_once_serves_every_utterance(model):
    results = model.decode_many(["two", "three"], expect=iter(["nights"]))
    assert [result.concepts[0].name for result in results] == ["nights", "nights"]


def test_a_stream_is_not_read_far_ahead():
    delivered, ahead = [], 0
    with ThreadPoolExecutor(2) as threads, spread(Task(operator.neg), delivered.append, executor=threads) as work:
        for item in range(50_000):
            work.put(item)
            ahead = max(ahead, item - len(delivered))
    assert delivered == [-item for item in range(50_000)]
    assert 0 < ahead <= (3 * batch.CHUNKS_A_WORKER + 1) * batch.MAX_CHUNK


def test_an_error_in_a_worker_reaches_the_caller(model):
    with pytest.raises(UsageError, match="cannot decode a float"):
        model.decode_many(["one", "two", 3.0], jobs=2)


def test_a_worker_that_dies_is_an_error():
    with (
        pytest.raises(SlufstError, match="a worker ended"),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        spread(Task(os._exit), print, executor=pool) as work,
    ):
        work.put(1)


@pytest.mark.parametrize(("given", "jobs", "cause"), [("a room", 1, "several"), ([], 0, "jobs"), ([], 1.5, "jobs")])
def test_senseless_arguments(model, given, jobs, cause):
    with pytest.raises(UsageError, match=cause):
        model.decode_many(given, jobs=jobs)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import slufst\nprint(len(slufst.load('hotel-en').decode_many(['a room'] * 9, jobs=2)))")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "9\n"
