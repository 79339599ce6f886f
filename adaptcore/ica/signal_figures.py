"""The channels and their components as stacked traces, on one time axis."""

import base64
import html
from collections.abc import Sequence

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.files.columns import Column
from adaptcore.ica.signal_experiment import Result, Settings, files, run
from adaptcore.ica.signal_lessons import LESSONS
from adaptcore.lab import charts
from adaptcore.lab.charts import Board, Panel, Trace
from adaptcore.lab.experiment import Experiment
from adaptcore.tools.signals import channels
from adaptcore.tools.signals.channels import Channels
from adaptcore.tools.signals.outlines import Outline
from adaptcore.tools.signals.verdicts import Kind

CHANNELS_DRAWN = 8  # unless others are chosen
FEWEST_DRAWN = 16  # samples, however narrow the window
LEAST_HEIGHT, ROW_HEIGHT = 400, 24
MOST_GAIN = 5  # by which both are enlarged, so that what cleaning leaves can be seen
LABEL_LENGTH = 16
FAR_ORIGIN = 1000  # lengths of the recording; beyond it, as with Unix times, the ticks would all read alike


class _Clock:
    """Where each row lies on the time axis."""

    def __init__(self, source: Channels) -> None:
        self.length, self.step = len(source.values), 1 / (source.rate or 1)
        self.title, self.times = "seconds" if source.rate else "sample", None
        if source.axis and (np.diff(times := source.axis.values.astype(float)) >= 0).all():
            far = abs(times[0]) > FAR_ORIGIN * (times[-1] - times[0])
            self.title, self.times = _axis_title(source.axis, far), times - far * times[0]
        self.extent = self.at(np.array([0, self.length - 1])).tolist()

    def at(self, rows: np.ndarray) -> Floats:
        return rows * self.step if self.times is None else self.times[rows]

    def window(self, *shares: float) -> tuple[int, int]:
        """The rows that cover these shares of the extent."""
        ends = np.interp(sorted(shares), (0, 1), self.extent)
        first, last = np.ceil(ends / self.step) if self.times is None else np.searchsorted(self.times, ends)
        start = int(np.clip(first - 1, 0, self.length - FEWEST_DRAWN))
        return start, int(np.clip(last + 1, start + FEWEST_DRAWN, self.length))


def _axis_title(axis: Column, from_start: bool) -> str:
    if axis.text is not None:
        return html.escape(f"seconds after {axis.text[0]}")
    return html.escape(f"{axis.name}, after {axis.values[0]:.15g}" if from_start else axis.name)


def _reach(outline: Outline, centres: Floats) -> Floats:
    """The swing that fills a row. A rare spike may cross two more, or it would flatten all the rest."""
    swings = np.maximum(outline.high - centres, centres - outline.low)
    reach = np.maximum(np.quantile(swings[:: -(-len(swings) // 2000)], 0.995, axis=0), swings.max(axis=0) / 4)
    return np.where(reach > 0, reach, 1)


def _trace(x: Floats, y: Floats, colour: str, name: str) -> Trace:
    exact = {
        "dtype": "f8",
        "bdata": base64.b64encode(x.astype("<f8").tobytes()).decode(),
    }  # hours of sound outrun float32
    trace = charts.guide([], y, name, colour, "solid", 1)  # browsers draw a wider line far more slowly
    return trace | {"x": exact, "legendgroup": name, "line": trace["line"] | {"simplify": False}}


def _named_once(traces: Sequence[Trace]) -> list[Trace]:
    first = {trace["name"]: i for i, trace in reversed(list(enumerate(traces)))}
    return [trace | {"showlegend": first[trace["name"]] == i} for i, trace in enumerate(traces)]


def _label(name: str) -> str:
    return html.escape(name if len(name) <= LABEL_LENGTH else f"{name[:7]}…{name[8 - LABEL_LENGTH :]}")


def window_rows(result: Result) -> tuple[int, int]:
    return _Clock(result.found.channels).window(result.settings.start, result.settings.stop)


def _traces_panel(result: Result) -> Panel:
    study, found, settings = result.study, result.found, result.settings
    clock, names = _Clock(found.channels), found.channels.names
    window = clock.window(settings.start, settings.stop)
    shown = [i - 1 for i in settings.shown if i <= len(names)] or range(min(len(names), CHANNELS_DRAWN))
    places = -np.r_[np.arange(len(shown)), len(shown) + 0.5 + np.arange(len(found.verdicts))]

    layers, traces, reach = [(study.before, charts.GREY, "as recorded")], [], _reach(study.before, found.mean)
    if result.dropped:
        cleaned = study.cleaned(result.dropped)
        layers = [(study.before, charts.tint(charts.GREY, 0.45), "as recorded"), (cleaned, charts.GREEN, "cleaned")]
        reach = np.maximum(_reach(cleaned, found.mean), reach / MOST_GAIN)
    for outline, colour, name in layers:
        rows, values = outline.between(*window)
        scaled = (values - found.mean) / reach / 2
        traces += [_trace(clock.at(rows), scaled[:, i] + places[row], colour, name) for row, i in enumerate(shown)]

    labels, (rows, values) = [_label(names[i]) for i in shown], study.components.between(*window)
    scaled = values / _reach(study.components, np.zeros(1)) / 2
    for i, verdict in enumerate(found.verdicts):
        style = (charts.BLUE, "clear component") if verdict.kind == Kind.CLEAR else (charts.ORANGE, "doubtful")
        style = (charts.PINK, "dropped") if i in result.dropped else style
        traces.append(_trace(clock.at(rows), scaled[:, i] + places[len(shown) + i], *style))
        labels.append(f"<b>{i + 1}</b> {'dropped' if i in result.dropped else verdict.kind}")

    ticks = {"tickvals": places.tolist(), "ticktext": labels, "ticks": "", "showgrid": False, "fixedrange": True}
    unmeasured = {"ticklabeloverflow": "allow"}  # or Plotly lays the page out again for each label, in every frame
    figure = charts.plot(
        _named_once(traces),
        charts.axis(clock.title, *clock.at(np.array([window[0], window[1] - 1]))) | unmeasured,
        charts.axis("", places[-1] - 0.7, 0.7, **ticks) | unmeasured,
        margin={"l": 118},
        meta={"window": ["start", "stop"], "extent": clock.extent},
    )
    title = "The channels" if len(shown) == len(names) else f"{len(shown)} of the {len(names)} channels"
    return Panel(f"{title}, and below them the components", figure, height=max(LEAST_HEIGHT, ROW_HEIGHT * len(places)))


def board(result: Result, playhead: float = 1.0) -> Board:
    return Board([_traces_panel(result), Panel("Each component's verdict", table=result.tables()["components"])])


EXPERIMENT = Experiment(Settings, run, board, LESSONS, files, read=channels.read)
