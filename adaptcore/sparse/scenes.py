"""The figures of the chapter on adaptive filters. Each runs the page's own filters on the page's first trial."""

from dataclasses import dataclass

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.lab import charts, montecarlo
from adaptcore.lab.chapter import HEIGHT, Scene, half, unit
from adaptcore.lab.charts import Panel, Trace
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import BaseSettings, slider
from adaptcore.sparse import experiment, figures
from adaptcore.sparse.methods import GRKRSL_SPC, STYLES
from adaptcore.sparse.scenario import Scenario, Signals
from adaptcore.sparse.settings import Settings

SAMPLES, OUTLIER_AT = 300, 150
CLOSE = 0.1  # the distance from the true taps at which a filter has arrived
RINGS = np.array([0.02, 0.1, 0.25, 0.5, 1, 1.5, 2.5])  # mean square errors above the least
CIRCLE = unit(np.r_[np.linspace(0, 360, 61), np.nan])
# Every filter setting is spelt out, so that the chapter's statements outlive the page's defaults.
ROBUST = Settings(lam=2.0, alpha=2.0, beta=0.5, rho=0.0, p0=1.0, rls_p0=10.0, rivals=("rls",), noise="gaussian")
# The seed gives taps of opposite signs, which lie along the valley that coloured input makes.
TWO_TAPS = ROBUST.but(
    taps=2, sparsity=2, snr=20.0, outlier_rate=0.0, samples=SAMPLES, trials=1, seed=4, lms_eta=0.05, nlms_eta=0.15
)


@dataclass(frozen=True, kw_only=True)
class Knobs(BaseSettings):
    page = "learn-filter"

    first: float = slider(0.0, -1.5, 1.5, 0.01, "Ω₁ · first tap", "The weight of the newest input sample.")
    second: float = slider(0.0, -1.5, 1.5, 0.01, "Ω₂ · second tap", "The weight of the one before it.")
    outlier: float = slider(30.0, 0, 100, 1, "Size of the outlier", "It is added to one sample of d, whose size is 1.")


def _signals(settings: Settings) -> Signals:
    return montecarlo.drawn(Scenario.part_of(settings), 0)


def _paths(settings: Settings, names: tuple[str, ...], d: Floats) -> dict[str, Floats]:
    """Each filter's taps at the start, and after every sample."""
    rules, x = settings.rules(), _signals(settings).x
    return {name: np.vstack([np.zeros(2), rules[name].run(2, x, d, 1).path]) for name in names}


def _surface(settings: Settings, *traces: Trace) -> Panel:
    """Rings of equal mean square error, about the Wiener solution."""
    wiener, R = _signals(settings).systems[0], np.array([[1, settings.colour], [settings.colour, 1]])
    rings = wiener[:, None] + np.kron(np.sqrt(RINGS), np.linalg.solve(np.linalg.cholesky(R).T, CIRCLE))
    bowl = [charts.guide(rings[0], rings[1], "", charts.tint(charts.GREY, 0.6), "solid", 1)]
    figure = charts.square_plot(
        [*bowl, *traces, charts.dots(wiener[:1], wiener[1:], "", charts.RED, 12, "x")], "Ω₁", "Ω₂", 1.3
    )
    return half("The error surface from above. × is its bottom", figure)


def _curve(x: Floats, y: Floats, name: str) -> Trace:
    colour, dash = STYLES[name]
    return charts.line(x, y, name, colour, 2.5, dash)


def _distances(settings: Settings, paths: dict[str, Floats]) -> dict[str, Floats]:
    with np.errstate(all="ignore"):  # LMS may blow up
        return {name: np.linalg.norm(path - _signals(settings).systems[0], axis=1) for name, path in paths.items()}


def _learning(settings: Settings, paths: dict[str, Floats]) -> list[Panel]:
    curves = [_curve(np.arange(SAMPLES + 1.0), gaps, name) for name, gaps in _distances(settings, paths).items()]
    axes = charts.axis("sample", 0, SAMPLES), charts.axis("distance", 1e-3, 10, log=True)
    near = {name: np.clip(path, -9, 9) for name, path in paths.items()}  # a line to infinity is not drawn
    trails = [_curve(path[:, 0], path[:, 1], name) | {"showlegend": False} for name, path in near.items()]
    return [_surface(settings, *trails), half("Distance from the true taps", charts.plot(curves, *axes))]


def _arrival(distances: Floats) -> float:
    return montecarlo.first_step(np.arange(distances.size), distances < CLOSE)


def by_hand(knobs: Knobs) -> Scene:
    """The fact is the mean square error."""
    signals, shown = _signals(TWO_TAPS), np.arange(30)
    output = np.convolve(signals.x, [knobs.first, knobs.second])[:SAMPLES]
    error = np.mean((signals.d - output) ** 2)
    traces = [
        charts.line(shown, signals.d[shown], "wanted: d", charts.GREY, 3),
        charts.line(shown, output[shown], "your filter: ΩᵀX", charts.BLUE, 2, "dash"),
    ]
    panels = [
        _surface(TWO_TAPS, charts.dots([knobs.first], [knobs.second], "your taps", charts.BLUE, 13)),
        half("The first 30 samples", charts.plot(traces, charts.axis("sample", 0, 29), charts.axis("", -4, 4))),
    ]
    return Scene(panels, f"The mean square error is {error:.3f}.", TWO_TAPS, error)


def descending(settings: Settings) -> Scene:
    """The facts are when LMS arrives, and its typical distance at the end."""
    paths = _paths(settings, ("LMS",), _signals(settings).d)
    distances = _distances(settings, paths)["LMS"]
    arrival, jitter = _arrival(distances), float(np.median(np.nan_to_num(distances[-100:], nan=np.inf)))
    if jitter > 1:
        summary = "The steps overshoot: LMS ends further from the true taps than it began."
    elif np.isnan(arrival):
        summary = f"After {SAMPLES} samples LMS has not come within {CLOSE} of the true taps."
    else:
        summary = (
            f"LMS first comes within {CLOSE} of the true taps at sample {arrival:.0f}. "
            f"Over the last 100 it is typically {jitter:.3f} away."
        )
    return Scene(_learning(settings, paths), summary, settings, (arrival, jitter), jitter <= 1)


def colouring(settings: Settings) -> Scene:
    """The facts are each filter's arrival."""
    paths = _paths(settings, ("LMS", "NLMS", "RLS"), _signals(settings).d)
    arrivals = {name: _arrival(distances) for name, distances in _distances(settings, paths).items()}
    each = (f"{name} {f'over {SAMPLES}' if np.isnan(at) else int(at)}" for name, at in arrivals.items())
    summary = f"Samples to come within {CLOSE} of the true taps: {', '.join(each)}."
    return Scene(_learning(settings, paths), summary, settings, arrivals)


def one_outlier(knobs: Knobs) -> Scene:
    """The facts are how far the outlier moves each filter."""
    d = _signals(TWO_TAPS).d + knobs.outlier * (np.arange(SAMPLES) == OUTLIER_AT)
    paths = _paths(TWO_TAPS, ("RLS", GRKRSL_SPC), d)
    jumps = {name: np.linalg.norm(path[OUTLIER_AT + 1] - path[OUTLIER_AT]) for name, path in paths.items()}
    summary = f"Sample {OUTLIER_AT} moves {' and '.join(f'{name} by {jump:.3f}' for name, jump in jumps.items())}."
    full = TWO_TAPS.but(outlier_rate=0.01, outlier_size=max(1.0, knobs.outlier))
    return Scene(_learning(TWO_TAPS, paths), summary, full, jumps)


def weighting(settings: Settings) -> Scene:
    """The facts are the error that counts most, and the one beyond which errors hardly count."""
    errors = np.linspace(-6, 6, 601)
    weights = {name: rule.weight(errors) for name, rule in settings.rules().items()}
    weights = {name: M / M[np.abs(errors) >= 0.1].max() for name, M in weights.items()}  # M(0) is infinite for α < 2
    M = weights[GRKRSL_SPC]
    peak, reach = abs(errors[M.argmax()]), errors[M >= 0.01].max()
    axes = charts.axis("error e", -6, 6), charts.axis("M(e), scaled", 0, 1.1)
    figure = charts.plot([_curve(errors, M, name) for name, M in weights.items()], *axes)
    summary = f"An error of {peak:.1f} counts most. " + (
        f"One beyond {reach:.1f} counts less than a hundredth as much." if reach < 6 else "Even one of 6 still counts."
    )
    panel = Panel("How much a sample counts, by its error", figure, height=HEIGHT)
    return Scene([panel], summary, settings.but(view="loss"), (peak, reach))


def pulling(settings: Settings) -> Scene:
    """The fact is the steady MSD."""
    result = experiment.run(settings)
    curve = result.curves[GRKRSL_SPC]
    lost = f" In {curve.lost} of them the pull holds a true tap near zero." if curve.lost else ""
    summary = (
        f"Over {settings.trials} trials the MSD settles at {Estimate(round(curve.steady_of_all.value, 1))} dB.{lost}"
    )
    panel = figures.taps(result, len(curve.samples) - 1, height=HEIGHT)
    return Scene([panel], summary, settings, curve.steady_of_all.value, not curve.lost)


def tracking(settings: Settings) -> Scene:
    """The facts are the MSD before the change, and at the end."""
    result = experiment.run(settings)
    curve = result.curves[GRKRSL_SPC]
    levels = curve.msd[0, curve.samples <= settings.switch_at][-1], curve.msd[0, -1]
    before, after = (Estimate(round(level)) for level in levels)
    summary = f"The MSD is {before} dB just before the change, and {after} dB at the end."
    return Scene([figures.learning_curves(result, len(curve.samples), 6, HEIGHT)], summary, settings, levels)
