"""The figures of the chapter on minor components."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.mca import equations
from adaptcore.core.mca.estimator import MollerMCA
from adaptcore.lab import charts
from adaptcore.lab.chapter import HEIGHT, Scene, half, unit
from adaptcore.lab.charts import Panel, Trace
from adaptcore.lab.settings import BaseSettings, slider
from adaptcore.mca import experiment, figures, image_experiment, stability_experiment, stability_figures

THIN, THICK, THIN_DEGREES = 0.2, 2.0, 120
ETA, START_DEGREES, STEPS = 0.05, 100, 400
ANGLES = np.arange(181.0)
ESCAPED = 100.0  # a vector this long never comes back
IN_THE_PLANE = experiment.Settings(n=2, r=1, spectrum=(THIN, THICK), weights=(1,), eta=ETA, known=True, steps=STEPS)


@dataclass(frozen=True, kw_only=True)
class Knobs(BaseSettings):
    page = "learn-mca"

    angle: int = slider(70, 0, 180, 1, "Direction of w (degrees)", "0 points right, and 90 up.")
    steps: int = slider(15, 0, 100, 1, "Steps taken", "How often the rule has been applied.")
    length: float = slider(0.9, 0.5, 1.5, 0.01, "Length of w at the start", "1 is on the dotted circle.")
    heavier: float = slider(1.0, 1, 4, 0.02, "d₂ · the second column's weight", "The first column's weight d₁ stays 1.")
    noise: float = slider(0.5, 0, 1, 0.01, "Noise in both coordinates", "Its deviation. The true x has deviation 1.")
    r: int = slider(24, 1, 63, 1, "r · components removed", "Out of 64, the thinnest first.")


def _white(count: int, columns: int) -> Floats:
    """Random points whose correlation matrix is exactly I, so that the figures agree with the text."""
    points = np.random.default_rng(1).standard_normal((count, columns))
    return np.linalg.qr(points - points.mean(axis=0))[0] * np.sqrt(count)


CLOUD = _white(250, 2) * np.sqrt([THIN, THICK]) @ [unit(THIN_DEGREES), unit(THIN_DEGREES - 90)]
R = CLOUD.T @ CLOUD / len(CLOUD)
LINE_DRAWS = _white(250, 3)


def _arrow(w: Floats, name: str, colour: str = charts.BLUE, dash: str = "solid") -> Trace:
    return charts.line([0, w[0]], [0, w[1]], name, colour, 4, dash, mode="lines+markers", marker={"size": [0, 11]})


def turning(knobs: Knobs) -> Scene:
    w, variances = unit(knobs.angle), np.einsum("ia,ij,ja->a", unit(ANGLES), R, unit(ANGLES))
    shadows = np.outer(CLOUD @ w, w)
    cloud = [
        charts.cloud(CLOUD),
        charts.diameter(5 * w),
        charts.dots(shadows[:, 0], shadows[:, 1], "shadows", charts.tint(charts.ORANGE, 0.6), 5),
        _arrow(w, "w"),
    ]
    curve = [
        charts.line(ANGLES, variances, "", charts.GREY),
        charts.dots([knobs.angle], [variances[knobs.angle]], "", charts.BLUE, 13),
    ]
    axes = charts.axis("direction of w (degrees)", 0, 180, dtick=30), charts.axis("variance", 0, 1.1 * THICK)
    panels = [
        half("The points, and their shadows on w", charts.square_plot(cloud, "x₁", "x₂", 2.6)),
        half("The shadows' variance", charts.plot(curve, *axes)),
    ]
    variance = variances[knobs.angle]
    return Scene(panels, f"At {knobs.angle}° the variance is {variance:.2f}.", IN_THE_PLANE, variance)


def _oja(w: Floats) -> Floats:
    return R @ w - (w @ R @ w) * w


def _moller(w: Floats) -> Floats:
    return equations.direction(w[:, None], R, np.ones(1), 1.0)[:, 0]


def _learning(direction: Callable[[Floats], Floats], length: float, steps: int, most: int) -> Scene:
    """One vector in the plane. The facts are its last direction and length."""
    path = [length * unit(START_DEGREES)]
    while len(path) <= steps and np.linalg.norm(path[-1]) < ESCAPED:
        path.append(path[-1] + ETA * direction(path[-1]))
    tips, lengths = np.array(path), np.linalg.norm(path, axis=1)
    degrees = np.degrees(np.arctan2(tips[-1, 1], tips[-1, 0])) % 180
    plane = [
        charts.cloud(CLOUD),
        charts.guide(*unit(2 * ANGLES)),
        charts.line(tips[:, 0], tips[:, 1], "path of its tip", charts.ORANGE),
        _arrow(tips[-1], "w"),
    ]
    curve = [charts.guide([0, most], [1, 1]), charts.line(np.arange(len(path)), lengths, "", charts.BLUE)]
    panels = [
        half("w among the points", charts.square_plot(plane, "x₁", "x₂", 1.6)),
        half("The length of w", charts.plot(curve, charts.axis("step", 0, most), charts.axis("length", 0, 2))),
    ]
    summary = f"After {steps} steps w points at {degrees:.0f}°, with length {lengths[-1]:.2f}."
    if lengths[-1] >= ESCAPED:
        summary = f"w has blown up: after {len(path) - 1} steps its length is over {ESCAPED:.0f}."
    return Scene(panels, summary, IN_THE_PLANE, (degrees, lengths[-1]), 0.1 < lengths[-1] < ESCAPED)


def oja(knobs: Knobs) -> Scene:
    return _learning(_oja, knobs.length, knobs.steps, int(knobs.spec("steps").high))


def flipped_oja(knobs: Knobs) -> Scene:
    return _learning(lambda w: -_oja(w), knobs.length, STEPS, STEPS)


def moller(knobs: Knobs) -> Scene:
    return _learning(_moller, knobs.length, STEPS, STEPS)


def weighting(knobs: Knobs) -> Scene:
    """The facts are how far the second column ends from the thinnest direction, and both lengths."""
    spectrum, d = (1.0, 2.0, 5.0), np.array([1.0, knobs.heavier])
    path = [np.array([[0.6, 0.5], [-0.55, 0.6], [0.5, 0.3]])]
    for _ in range(STEPS):
        path.append(path[-1] + ETA * equations.direction(path[-1], np.diag(spectrum), d, 1.0))
    tips, lengths = np.array(path), np.linalg.norm(path[-1], axis=0)
    off = float(np.degrees(np.arccos(abs(tips[-1, 0, 1]) / lengths[1])))
    traces = [charts.diameter(np.array([5, 0])), charts.diameter(np.array([0, 5]))]
    for i, name in enumerate(("w₁", "w₂")):
        colour, dash = charts.SERIES[i], charts.DASHES[i]
        traces += [
            charts.guide(tips[:, 0, i], tips[:, 1, i], "", colour, "solid", 1),
            _arrow(tips[-1, :2, i], name, colour, dash),
        ]
    figure = charts.square_plot(traces, "thinnest direction", "second thinnest", 1.3)
    summary = (
        f"After {STEPS} steps w₂ lies {off:.0f}° from the thinnest direction. "
        f"The lengths are {lengths[0]:.2f} and {lengths[1]:.2f}."
    )
    weights = (1.0, max(knobs.heavier, 1.001))  # the page, like the paper, needs them to differ
    full = experiment.Settings(n=3, r=2, spectrum=spectrum, weights=weights, eta=ETA, known=True, view="space")
    panel = Panel("The two columns and their paths, in the plane of the two thin directions", figure, height=HEIGHT)
    return Scene([panel], summary, full, (off, *lengths))


def pace(settings: experiment.Settings) -> Scene:
    result = experiment.run(settings)
    return Scene(figures.board(result).panels[:1], result.summary, settings, result, result.ok)


def boundary(settings: stability_experiment.Settings) -> Scene:
    result = stability_experiment.run(settings)
    region, _, distance = stability_figures.board(result).panels
    assert region.figure
    fixed = region.figure | {"layout": region.figure["layout"] | {"meta": {}}}  # here only the sliders choose a point
    panels = [half("Stable below the solid line", fixed), replace(distance, width=3, height=HEIGHT)]
    return Scene(panels, result.summary, settings, result, result.ok)


def line_fit(knobs: Knobs) -> Scene:
    """The facts are the two slopes."""
    points = LINE_DRAWS[:, :1] + knobs.noise * LINE_DRAWS[:, 1:]
    normal = MollerMCA(center=True).fit(points).components_[0]
    total, ordinary, ends = -normal[0] / normal[1], np.polyfit(points[:, 0], points[:, 1], 1)[0], np.array([-5.0, 5.0])
    traces = [
        charts.cloud(points),
        charts.line(ends, total * ends, "total least squares", charts.BLUE),
        charts.line(ends, ordinary * ends, "ordinary least squares", charts.ORANGE, dash="dash"),
    ]
    panel = Panel("Noisy points from the line y = x", charts.square_plot(traces, "x", "y", 3), height=HEIGHT)
    summary = f"The true slope is 1. Total least squares finds {total:.2f}, and ordinary least squares {ordinary:.2f}."
    across = max(knobs.noise**2, experiment.Settings.spec("spectrum").low)
    return Scene([panel], summary, IN_THE_PLANE.but(spectrum=(across, 2 + across)), (total, ordinary))


def picture(knobs: Knobs) -> Scene:
    """The fact is the error, in per cent."""
    full = image_experiment.Settings(image="camera", r=knobs.r)
    blocks = image_experiment.run(full.but(r=1, steps=10)).blocks
    basis = blocks.eigenvectors[:, : knobs.r]
    removed, error = blocks.removed(basis), blocks.error(basis)
    pictures = map(charts.encoded, (blocks.original, blocks.original - removed, 0.5 + removed))
    gallery = charts.gallery(pictures, ["original", "kept", "removed"])
    summary = f"Without its {knobs.r} thinnest directions of 64, the blocks lose {error:.1f}% of their length."
    return Scene([Panel("A picture without its minor components", gallery, height=HEIGHT)], summary, full, error)
