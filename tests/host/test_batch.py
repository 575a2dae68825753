import itertools
import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from auricle.host import batch


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(batch, "cores", lambda: 3)


def test_every_core_works_at_once_and_the_order_is_kept(three_cores):
    together = threading.Barrier(3, timeout=30)
    assert list(batch.in_parallel(lambda item: (together.wait(), item)[1], range(9))) == list(range(9))


def test_input_is_read_only_a_little_ahead(three_cores):
    endless = itertools.count()
    assert list(itertools.islice(batch.in_parallel(abs, endless), 50)) == list(range(50))
    assert next(endless) <= 50 + 3 * batch.AHEAD


def test_the_environment_limits_the_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert set(batch.in_parallel(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}


def test_blas_gets_its_threads_back_when_the_last_user_leaves():
    def threads():
        return min(library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas")

    with threadpool_limits(2):
        with batch.serial_blas:
            with batch.serial_blas:
                assert threads() == 1
            assert threads() == 1
        assert threads() == 2


def test_cores_are_counted_where_there_is_no_affinity(monkeypatch):
    monkeypatch.delattr("os.sched_getaffinity")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.cpu_count", lambda: 7)
    assert batch.cores() == 7
