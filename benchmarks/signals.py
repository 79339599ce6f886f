"""A million rows of 32 channels: the time to read, separate, redraw and write them."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from adaptcore.files import File, tables
from adaptcore.ica import signal_figures
from adaptcore.ica.signal_experiment import Settings, run

ROWS, CHANNELS = 1_000_000, 32

Value = TypeVar("Value")


def timed(label: str, work: Callable[[], Value]) -> Value:
    wall, processor = time.perf_counter(), time.process_time()
    value = work()
    print(f"| {label} | {time.perf_counter() - wall:.3g} s | {time.process_time() - processor:.3g} s |", flush=True)
    return value


def main() -> None:
    run(Settings())  # loads the kernels
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((CHANNELS, CHANNELS))
    blocks = (list((mixing @ rng.laplace(size=(CHANNELS, ROWS // 20))).round(3)) for _ in range(20))
    file = File("large.csv", tables.encode([f"channel {i}" for i in range(CHANNELS)], blocks))
    print("| Step | Wall clock | Processor |\n|---|---|---|")
    table = timed(f"Read a CSV of {len(file.data) / 1e6:.0f} MB", lambda: tables.read_table(file))
    settings = Settings(own=True)
    result = timed("Separate, with verdicts", lambda: run(settings, [table]))
    timed("The first chart", lambda: signal_figures.board(result))
    timed("Drop a component", lambda: signal_figures.board(run(settings.but(drop=(1,)), [table])))
    for share in (0.5, 0.03, 0.001):
        zoomed = settings.but(drop=(1,), stop=share)
        timed(f"Zoom to {share:.1%}", lambda zoomed=zoomed: signal_figures.board(run(zoomed, [table])))  # type: ignore[misc]
    timed("Write sources.csv", result.found.files(())["sources.csv"])
    print(result.summary)


if __name__ == "__main__":
    main()
