"""The impulse response between two recordings, and how much of the echo it removes."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.experiment import Experiment
from adaptcore.sparse.echo_experiment import Result, Settings, files, run
from adaptcore.sparse.figures import stems


def _level_db(signal: Floats, blocks: int) -> Floats:
    """By the median, so that clicks do not hide what lies between them."""
    rows = np.abs(signal[: signal.size // blocks * blocks]).reshape(blocks, -1)
    return 20 * np.log10(np.maximum(1.48 * np.median(rows, axis=1), 1e-7))


def board(result: Result, playhead: float = 1.0) -> Board:
    found = result.found
    taps, blocks = found.impulse_response, min(400, found.recorded.size)
    reach, used = 1.15 * np.abs(taps).max() or 1.0, np.flatnonzero(taps)
    response = charts.plot(
        [stems(taps, "", charts.BLUE, 2, found.delay), charts.dots(found.delay + used, taps[used], "", charts.BLUE, 6)],
        charts.axis("delay (samples)", found.delay - 1, found.delay + taps.size),
        charts.axis("weight", -reach, reach),
    )
    seconds = np.linspace(0, found.recorded.size / (found.rate or 1), blocks)
    before, after = _level_db(found.recorded, blocks), _level_db(found.residual, blocks)
    levels = charts.plot(
        [
            charts.line(seconds, before, "recording", charts.GREY, 1.5),
            charts.line(seconds, after, "residual", charts.BLUE, 1.5),
        ],
        charts.axis("seconds", 0, seconds[-1]),
        charts.axis("level (dB)", np.median(after) - 15, before.max() + 5),
    )
    return Board(
        [
            Panel("Impulse response", response, width=3, height=290),
            Panel("Level between the clicks", levels, width=3, height=290),
        ]
    )


EXPERIMENT = Experiment(Settings, run, board, (), files, read=lambda file: file)
