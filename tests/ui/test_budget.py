import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from adaptcore import InputError
from adaptcore.core import progress, threads
from adaptcore.ui import budget, machine
from adaptcore.ui.machine import GB

PATIENCE = 60


@pytest.fixture
def in_use(monkeypatch):
    """What the process holds, in GB: a list that a test may change."""
    held = [0.5]
    monkeypatch.setattr(machine, "memory_in_use", lambda: sum(held) * GB)
    monkeypatch.setattr(budget, "POLL_SECONDS", 0.001)
    return held


@pytest.fixture
def server(in_use):
    """3.2 GB for heavy jobs and what is held, of which 2.7 GB are free."""
    return budget.Budget(4 * GB, idle=GB // 2)


@contextmanager
def job(server, size):
    """Runs on its own thread until the block ends. Yields a function that waits until the job has said this."""
    said, finish = queue.Queue(), threading.Event()

    def listen(fraction, stage):
        if finish.is_set():
            raise InputError("left")
        said.put(stage)

    def run():
        with progress.watch(listen), server.admit(size * GB):
            said.put("started")
            finish.wait(PATIENCE)

    def expect(text):
        while text not in (line := said.get(timeout=PATIENCE)):
            assert line != "started"

    with ThreadPoolExecutor(1) as pool:
        pool.submit(run)
        try:
            yield expect
        finally:
            finish.set()


def test_jobs_wait_in_order_and_see_their_place(server):
    with job(server, 2) as first:
        first("started")
        with job(server, 2) as second:
            second("1 job is ahead")
            with job(server, 0.5) as third:  # it would fit, but then large jobs might wait for ever
                third("2 jobs are ahead")
                with job(server, 0.01) as drag:
                    drag("started")
        with job(server, 0.5) as after_those_have_left:
            after_those_have_left("started")


def test_reservations_never_add_up_to_more_than_the_room(server, rng):
    taken, peaks = [], []

    def run(size):
        with server.admit(size * GB):
            taken.append(size)
            peaks.append(sum(taken))
            time.sleep(0.002)
            taken.remove(size)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, rng.uniform(0.1, 1.5, 60), timeout=PATIENCE))
    assert 1.5 < max(peaks) <= 2.7


def test_what_can_never_fit_is_refused_without_waiting(server):
    with job(server, 2) as first:
        first("started")
        with pytest.raises(InputError, match="needs 3.00 GB.*can give 2.70 GB"), server.admit(3 * GB):
            pass


def test_a_job_s_own_reservations_are_free_on_every_thread(server):
    both = threading.Barrier(2)

    def inner(_):
        with server.admit(2 * GB):
            both.wait(PATIENCE)
        return threading.get_ident()

    with server.admit(2.5 * GB):
        assert len(set(threads.gather(inner, [0, 1]))) == 2


def test_two_jobs_that_outgrow_their_reservations_do_not_wait_for_each_other(server):
    both = threading.Barrier(2)

    def run(size):
        with server.admit(GB):
            both.wait(PATIENCE)
            with server.admit(size * GB):
                return size

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run, [2, 2.5], timeout=PATIENCE)) == [2, 2.5]


def test_absent_visitors_give_up_only_the_room_that_is_needed(server, in_use):
    def make_room():
        while len(in_use) > 2:
            yield in_use.pop()

    server.make_room = make_room
    in_use += [1, 0.5, 0.5, 0.5]  # a visitor who is here, and three who are not
    with server.admit(GB):
        assert in_use == [0.5, 1, 0.5]
    with pytest.raises(InputError, match="memory is full"), server.admit(2 * GB):
        pass
    with server.admit(GB):
        assert in_use == [0.5, 1]


def test_uploads_are_refused_when_files_fill_the_budget_but_not_while_a_job_does(server, in_use):
    with server.admit(2.5 * GB):
        in_use.append(2.9)
        server.check_room()
    with pytest.raises(InputError, match="memory is full"):
        server.check_room()


@pytest.mark.parametrize(
    ("groups", "files", "chosen", "expected"),
    [
        ("0::/", {"memory.max": GB}, None, GB),
        ("0::/a/b", {"a/memory.max": GB, "a/b/memory.max": "max"}, None, GB),
        ("5:cpu:/\n4:memory:/docker/x", {"memory/memory.limit_in_bytes": GB}, None, GB),
        ("0::/", {"memory.max": GB}, "0.5", GB / 2),
        ("0::/", {"memory.max": "max"}, None, machine.psutil.virtual_memory().total),
    ],
)
def test_the_limit_is_the_least_of_computer_container_and_choice(
    tmp_path, monkeypatch, groups, files, chosen, expected
):
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setenv("ADAPTCORE_MEMORY_GB", chosen or "inf")
    assert machine.memory_limit(tmp_path) == expected
