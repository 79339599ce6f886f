"""A recording before and after its echo is removed, the response, and the echo and its delay over time."""

from typing import Any

import numpy as np

from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.experiment import Experiment
from adaptcore.sparse.echo_experiment import Result, Settings, files, run
from adaptcore.sparse.figures import stems
from adaptcore.tools.echo import inputs
from adaptcore.tools.echo.identify import Identification

COLUMNS, ROWS = 400, 128  # of a spectrogram; the first is also the most points of a curve
RANGE_DB = 60
MOST_STEMS = 64


def _time_axis(found: Identification) -> dict[str, Any]:
    return charts.axis("seconds" if found.rate else "sample", 0, found.recorded.size / (found.rate or 1))


def _spectra_db(samples: np.ndarray) -> np.ndarray:
    """Evenly spaced frames, so that an hour costs no more than a second. A row for each frequency."""
    frame = min(4 * ROWS, samples.size // 8 * 4)
    frames = samples[np.linspace(0, samples.size - frame, COLUMNS).astype(int)[:, None] + np.arange(frame)].astype(
        float
    )
    sizes = np.abs(np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * np.hanning(frame)))[:, 1:]
    return 20 * np.log10(sizes.reshape(COLUMNS, -1, 2).max(axis=2).T + 1e-300)


def _spectrograms(found: Identification) -> list[Panel]:
    """On one colour scale, from the recording's loudest point down."""
    before, after = _spectra_db(found.recorded), _spectra_db(found.residual)
    time, top = _time_axis(found), found.rate / 2000 if found.rate else 0.5
    dx, dy = time["range"][1] / COLUMNS, top / len(before)
    shading = {"type": "heatmap", "x0": dx / 2, "dx": dx, "y0": dy / 2, "dy": dy, "zmin": -RANGE_DB, "zmax": 0}
    shading |= {"colorscale": "Viridis", "colorbar": {"thickness": 8, "ticksuffix": " dB", "outlinewidth": 0}}
    shading |= {"hovertemplate": "%{z:.0f} dB<extra></extra>"}
    frequency = charts.axis("kHz" if found.rate else "cycles a sample", 0, top)
    return [
        Panel(
            title,
            charts.plot([shading | {"z": charts.packed(z - before.max())}], time, frequency, margin={"r": 70, "t": 8}),
            width=3,
            height=200,
        )
        for title, z in (("Before: the recording", before), ("After: the residual", after))
    ]


def _response(found: Identification) -> Panel:
    responses, traces = np.atleast_2d(found.impulse_response.T), list[Trace]()
    lags, reach = found.delay + np.arange(responses.shape[1]), 1.15 * np.abs(responses).max() or 1.0
    for i, taps in enumerate(responses):
        name, colour, used = f"channel {i + 1}" * (len(responses) > 1), charts.SERIES[i], np.flatnonzero(taps)
        if used.size <= MOST_STEMS:
            traces += [stems(taps, "", colour, 2, found.delay), charts.dots(lags[used], taps[used], name, colour, 6)]
        else:
            traces.append(charts.line(lags, taps, name, colour, 1))
    across = charts.axis("delay (samples)", lags[0] - 1 - lags.size / 50, lags[-1] + 1)
    return Panel(
        "Impulse response", charts.plot(traces, across, charts.axis("weight", -reach, reach)), width=2, height=210
    )


def _over_time(found: Identification) -> list[Panel]:
    sample, echo_db, left_db, delay = found.over_time
    starts = np.arange(0, sample.size, -(-sample.size // COLUMNS))
    counts, time = np.diff(starts, append=sample.size), sample[starts] / (found.rate or 1)
    top = echo_db.max()
    echo, left = (
        10 * np.log10(np.add.reduceat(10 ** ((db - top) / 10), starts) / counts) + top for db in (echo_db, left_db)
    )
    levels = [charts.line(time, echo, "echo", charts.GREY, 1.5), charts.line(time, left, "left", charts.BLUE, 1.5)]
    level_axis = charts.axis("level (dB)", max(np.median(left) - 15, top - 120), top + 5)
    delay = delay[starts] * (1000 / found.rate if found.rate else 1)
    spare = max(0.1 * np.ptp(delay), 0.5)
    delay_axis = charts.axis("ms" if found.rate else "samples", delay.min() - spare, delay.max() + spare)
    delays = [charts.line(time, delay, "", charts.BLUE, 2)]
    return [
        Panel(
            "Echo, and what is left (estimated)",
            charts.plot(levels, _time_axis(found), level_axis),
            width=2,
            height=210,
        ),
        Panel("Delay", charts.plot(delays, _time_axis(found), delay_axis), width=2, height=210),
    ]


def board(result: Result, playhead: float = 1.0) -> Board:
    found = result.found
    return Board(_spectrograms(found) + ([_response(found), *_over_time(found)] if found.related else []))


EXPERIMENT = Experiment(Settings, run, board, (), files, read=inputs.read)
