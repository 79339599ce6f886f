"""The figures of the chapter on independent components."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.ica import equations, scores
from adaptcore.core.ica.estimator import FastICA
from adaptcore.core.ica.whitening import Whitened
from adaptcore.ica import experiment, figures, photo_experiment
from adaptcore.ica.experiment import NEWTON, SIDE
from adaptcore.lab import charts
from adaptcore.lab.chapter import HEIGHT, Scene, unit
from adaptcore.lab.charts import Panel, Trace
from adaptcore.lab.settings import BaseSettings, choice, slider

COUNT, DRAWN = 20_000, 500  # samples, and how many of them a scatter plot shows
A = np.array([[0.6, -0.2], [1.1, 1.0]])
ANGLES = np.arange(181.0)
REACH = 3.2
KINDS = {"uniform": "Uniform", "laplace": "Laplace", "sine": "Sine", "gaussian": "Gaussian"}
CORRELATED = ("astronaut", "coffee")  # both are bright in the middle


@dataclass(frozen=True, kw_only=True)
class Knobs(BaseSettings):
    page = "learn-ica"

    kind: str = choice("uniform", KINDS, "The sources are", "How each source's values are distributed.")
    mixed: float = slider(
        0.6, 0, 1, 0.01, "How far they are mixed", "0 leaves the sources apart, and 1 is the matrix A."
    )
    whitened: float = slider(0.0, 0, 1, 0.01, "How far they are whitened", "0 is the mixtures, and 1 is z.")
    angle: int = slider(75, 0, 180, 1, "Direction of w (degrees)", "0 points right, and 90 up.")
    neighbour: float = slider(0.0, 0, 1, 0.01, "Share of its neighbour taken from a pixel", "0 is pixels, and 1 edges.")


class Toy(NamedTuple):
    """Two sources, their mixtures whitened, the matrix that whitens, and the negentropy at ANGLES."""

    s: Floats
    z: Floats
    K: Floats
    negentropy: Floats


@cache
def toy(kind: str) -> Toy:
    rng, shape = np.random.default_rng(0), (COUNT, 2)
    s = {
        "uniform": rng.uniform(-1, 1, shape),
        "laplace": rng.laplace(size=shape),
        "sine": np.sin(rng.uniform(0, 2 * np.pi, shape)),
        "gaussian": rng.standard_normal(shape),
    }[kind]
    s = (s - s.mean(axis=0)) / s.std(axis=0)
    K, G = Whitened(s @ A.T, 2).K, equations.CONTRASTS["logcosh"].G
    z, gaussian = s @ (K @ A).T, equations.gaussian_mean(G)
    return Toy(s, z, K, np.array([(G(z @ w).mean() - gaussian) ** 2 for w in unit(ANGLES).T]))


def _scatter(title: str, points: Floats, symbol: str, *more: Trace, width: int = 3) -> Panel:
    figure = charts.square_plot([charts.cloud(points[:DRAWN]), *more], f"{symbol}₁", f"{symbol}₂", REACH)
    return Panel(title, figure, width=width, height=HEIGHT)


def _lines(columns: Floats, name: str, colour: str, dash: str) -> Trace:
    """A line through the origin along each column."""
    x, y = np.kron(columns / np.linalg.norm(columns, axis=0), [-9, 9, np.nan])
    return charts.guide(x, y, name, colour, dash, 2)


def _correlation(points: Floats) -> float:
    return round(float(np.mean(_standard(points).prod(axis=1))), 2) + 0.0  # never −0.00


def mixing(knobs: Knobs) -> Scene:
    """The facts are the mixtures, and their matrix."""
    s, matrix = toy(knobs.kind).s, (1 - knobs.mixed) * np.eye(2) + knobs.mixed * A
    x, columns = s @ matrix.T, _lines(matrix, "columns of A", charts.BLUE, "solid")
    panels = [_scatter("The sources", s, "s"), _scatter("The mixtures", x, "x", columns)]
    rows = "; ".join(f"x{index} = {a:.2f} s₁ {b:+.2f} s₂" for index, (a, b) in zip("₁₂", matrix, strict=True))
    summary = f"{rows}. The mixtures' correlation is {_correlation(x):.2f}.".replace(" +", " + ").replace(" -", " − ")
    return Scene(panels, summary, photo_experiment.Settings(), (x, matrix))


def whitening(knobs: Knobs) -> Scene:
    """The facts are the correlation, and the worse SIR of the two coordinates and of the principal components."""
    s, _, K, _ = toy(knobs.kind)
    stretch = (1 - knobs.whitened) * np.eye(2) + knobs.whitened * K
    points, principal = s @ (stretch @ A).T, np.linalg.eigh(A @ A.T)[1]

    def with_axes(title: str, matrix: Floats, symbol: str) -> Panel:
        sources = _lines(matrix @ A, "sources", charts.BLUE, "solid")
        components = _lines(matrix @ principal, "PCA", charts.ORANGE, "dash")
        return _scatter(title, s @ (matrix @ A).T, symbol, sources, components)

    facts = _correlation(points), scores.sir_db(stretch @ A).min(), scores.sir_db(principal.T @ A).min()
    summary = f"The correlation is {facts[0]:.2f}, and the variances are {{:.2f}} and {{:.2f}}.".format(*points.var(0))
    panels = [with_axes("The mixtures", np.eye(2), "x"), with_axes("Stretched", stretch, "z")]
    return Scene(panels, summary, experiment.Settings(), facts)


def turning(knobs: Knobs) -> Scene:
    """The fact is the negentropy at every angle, in thousandths."""
    (_, z, _, negentropy), w = toy(knobs.kind), unit(knobs.angle)
    heights, edges = np.histogram(z @ w, 36, (-REACH, REACH))
    bars = np.repeat(edges, 2), np.r_[0, np.repeat(heights / COUNT / np.diff(edges), 2), 0]
    histogram = [
        charts.line(*bars, "", charts.BLUE, 1, fill="tozeroy"),
        charts.guide(edges, np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi), "Gaussian"),
    ]
    contrast = 1000 * negentropy
    curve = [
        charts.line(ANGLES, contrast, "", charts.GREY),
        charts.dots([knobs.angle], [contrast[knobs.angle]], "", charts.BLUE, 13),
    ]
    axes = charts.axis("direction of w", 0, 180, dtick=45), charts.axis("× 1,000", 0, max(1, 1.1 * contrast.max()))
    panels = [
        _scatter("Whitened, and w", z, "z", charts.diameter(9 * w, charts.BLUE, "solid", 3), width=2),
        Panel(
            "Histogram of y",
            charts.plot(histogram, charts.axis("y", -REACH, REACH), charts.axis("density", 0, 0.8)),
            width=2,
            height=HEIGHT,
        ),
        Panel("The contrast", charts.plot(curve, *axes), width=2, height=HEIGHT),
    ]
    summary = (
        f"At {knobs.angle}° the contrast is {contrast[knobs.angle]:.3f} thousandths; at best, {contrast.max():.3f}."
    )
    return Scene(panels, summary, experiment.Settings(angle=knobs.angle), contrast)


def scoring(knobs: Knobs) -> Scene:
    """The facts are C, and its performance index."""
    s, z, K, _ = toy(knobs.kind)
    turn = unit(np.array([knobs.angle, knobs.angle + 90])).T
    C = turn @ K @ A
    index, table = scores.performance_index(C), {"": ["output 1", "output 2"]}
    table |= {f"source {i + 1}": [f"{entry:.2f}".replace("-", "−") for entry in C[:, i]] for i in range(2)}
    panels = [_scatter("The two outputs", z @ turn.T, "y"), Panel("C = W·A", table=dict(table), width=3)]
    summary = f"PI is {index:.2f}. The worse output's SIR is {scores.sir_db(C).min():.0f} dB."
    return Scene(panels, summary, experiment.Settings(angle=knobs.angle), (C, index))


def newton(settings: experiment.Settings) -> Scene:
    result = experiment.run(settings)
    result = replace(result, searches={NEWTON: result.searches[NEWTON]})
    return Scene(figures.board(result).panels[:1], result.summary, settings, result, result.ok)


def three_methods(settings: experiment.Settings) -> Scene:
    result = experiment.run(settings)
    return Scene(figures.board(result).panels[:1], result.summary, settings, result, result.ok)


def edges(knobs: Knobs) -> Scene:
    """The facts are the sources' correlation, and the worse SIR."""
    mixture = experiment.run(experiment.Settings(first=CORRELATED[0], second=CORRELATED[1])).mixture
    differences = mixture.rows[1:] - knobs.neighbour * mixture.rows[:-1]
    sources = differences @ np.linalg.inv(mixture.mixing).T
    W = FastICA().fit_whitened(Whitened(differences, 2)).components_
    C = scores.global_matrix(W, mixture.mixing, mixture.deviations)
    outputs = (mixture.rows @ W.T).T[np.argsort(np.abs(C[:, 1]))]
    pictures = 0.5 + 0.22 * _standard(outputs.T).T.reshape(2, SIDE, SIDE)
    gallery = charts.gallery(map(charts.encoded, pictures), ["output 1", "output 2"])
    panels = [
        _scatter("The true sources' values", _standard(sources)[:: len(sources) // DRAWN + 1], "s", width=2),
        Panel("Unmixed with the W learnt from such values", gallery, width=4, height=HEIGHT),
    ]
    facts = _correlation(sources), scores.sir_db(C).min()
    summary = f"The sources' correlation is {facts[0]:.2f}. The worse output's SIR is {facts[1]:.0f} dB."
    return Scene(panels, summary, photo_experiment.Settings(pictures=CORRELATED, compare=True), facts)


def _standard(columns: Floats) -> Floats:
    return (columns - columns.mean(axis=0)) / columns.std(axis=0)
