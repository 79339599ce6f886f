"""The paper's experiment: how the three methods depend on where they start."""

import math
import time
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from adaptcore import samples
from adaptcore.core import progress
from adaptcore.core.checks import Floats
from adaptcore.core.errors import InputError
from adaptcore.core.ica import kernels, scores, theory
from adaptcore.core.ica.deflation import checked_lam
from adaptcore.core.ica.estimator import CONTRASTS, METHODS, FastICA
from adaptcore.core.ica.whitening import Whitened
from adaptcore.files import raster
from adaptcore.lab import intervals
from adaptcore.lab.caching import shared
from adaptcore.lab.intervals import Estimate
from adaptcore.lab.settings import box, choice, random_seed, slider, views
from adaptcore.lab.study import Score, Table
from adaptcore.lab.sweep import sweepable
from adaptcore.lab.sweep_settings import Sweepable, swept

SIDE = 256
MOST_ITERATIONS = 50
TOLERANCE = 1e-6  # the paper's ε
OWN_SHARES = 0.55, 0.85  # of a picture in its own mixture: plainly mixed, yet far from singular
TABLE_1 = {"PI": "performance_index", "iterations": "iterations", "passes": "passes"}
NEWTON, THIRD, DESCENT = "Newton", "Third order", "Third order + descent"
NAMES = dict(zip(METHODS, (NEWTON, THIRD, DESCENT), strict=True))
PICTURES = {name: name.capitalize() for name in samples.PHOTOGRAPHS}
ANGLES = np.linspace(0, 180, 91)


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable):
    page = "ica-convergence"

    angle: float = slider(
        60.0, 0, 180, 1, "Start angle", "The direction of the first guess w in the whitened plane, in degrees."
    )
    lam: float = slider(
        1.0, -2, 3, 0.1, "λ · third-order parameter", "Any λ but 0 gives third order. The paper prefers 1."
    )
    descent: int = slider(
        3, 0, 6, 1, "Descent steps", "Steepest-descent steps before the first iteration. The paper takes 1 to 3."
    )
    contrast: str = choice(
        "logcosh",
        {"logcosh": "log cosh", "gauss": "Gaussian", "kurtosis": "Kurtosis"},
        "Contrast",
        "The function G that measures non-Gaussianity.",
    )
    first: str = choice("astronaut", PICTURES, "First picture", "One of the two sources.")
    second: str = choice("brick", PICTURES, "Second picture", "The other source.")
    starts: int = box(8, 2, 200, "Random starts", "For the tables and the sweeps. The paper uses 8.")
    seed: int = random_seed()
    view: str = views(search="The search", pictures="Pictures", tables="Tables 1 and 2", sweep="Sweep")
    sweep_x: str = swept("angle:0:180:37")

    def validate(self) -> None:
        checked_lam(self.lam)
        if self.first == self.second:
            raise InputError("second must differ from first: the two carry the same picture.")


@dataclass(frozen=True)
class Mixture:
    """`rows` has a column for each mixed picture."""

    mixing: Floats
    deviations: Floats
    rows: Floats
    data: Whitened

    def unmixing(self, w: Floats) -> Floats:
        return np.array([w, [-w[1], w[0]]]) @ self.data.K

    def global_matrix(self, w: Floats) -> Floats:
        return scores.global_matrix(self.unmixing(w), self.mixing, self.deviations)


@dataclass(frozen=True)
class Search:
    """One method from one start. `path` is w at the start, then after each descent step and iteration."""

    path: Floats
    iterations: int
    passes: int
    converged: bool
    performance_index: float
    milliseconds: float

    @property
    def descents(self) -> int:
        return len(self.path) - 1 - self.iterations

    @property
    def degrees(self) -> Floats:
        return np.degrees(np.arctan2(self.path[:, 1], self.path[:, 0])) % 180

    @property
    def changes(self) -> Floats:
        """min ‖w⁺ ∓ w‖ at each step."""
        new, old = self.path[1:], self.path[:-1]
        return np.minimum(np.linalg.norm(new - old, axis=1), np.linalg.norm(new + old, axis=1))


@dataclass(frozen=True)
class Result:
    """`searches` start at the chosen angle, and `restarts` at `start_angles`. `landscape` is the contrast at ANGLES."""

    settings: Settings
    mixture: Mixture
    landscape: Floats
    searches: dict[str, Search]
    start_angles: Floats
    restarts: dict[str, list[Search]]

    def over_starts(self, quantity: str) -> dict[str, Floats]:
        return _over_starts(self.restarts, quantity)

    @property
    def ok(self) -> bool:
        return all(search.converged for found in (self.searches.values(), *self.restarts.values()) for search in found)

    @property
    def summary(self) -> str:
        parts = [
            f"{name} takes {search.iterations} iterations and {search.passes} passes"
            if search.converged
            else f"{name} has not converged in {search.iterations}"
            for name, search in self.searches.items()
        ]
        return f"{self._compared}From {self.settings.angle:g}°: {'; '.join(parts)}."

    @property
    def _compared(self) -> str:
        """The paper's method against Newton's, paired by start."""
        if not self.restarts:
            return ""
        failures = {name: int((converged == 0).sum()) for name, converged in self.over_starts("converged").items()}
        failed = "; ".join(f"{name} from {count}" for name, count in failures.items() if count)
        gaps = (self._gap(quantity) for quantity in ("iterations", "passes"))
        return f"Over {self.settings.starts} random starts, {DESCENT} against {NEWTON}: {', and '.join(gaps)}. " + (
            f"Not converged, and counted as {MOST_ITERATIONS} iterations: {failed}. " if failed else ""
        )

    def _gap(self, quantity: str) -> str:
        counts = self.over_starts(quantity)
        lower, higher = sorted((DESCENT, NEWTON), key=lambda name: counts[name].mean())
        gap = intervals.difference(counts[higher], counts[lower])
        if not gap.clear:
            return f"no clear difference in {quantity}"
        return f"{gap} {'fewer' if lower == DESCENT else 'more'} {quantity}"

    def scores(self) -> dict[str, Score]:
        """A search that has not converged has no count of its own; among the random starts it counts in full."""
        restarts = self.restarts or _restarts(self.settings, self.start_angles)
        scores: dict[str, Score] = {}
        for method, name in reversed(NAMES.items()):  # the paper's first
            search = self.searches[name]
            iterations, passes, index = (
                intervals.mean(_over_starts(restarts, quantity)[name])
                for quantity in ("iterations", "passes", "performance_index")
            )
            own = Estimate(search.iterations if search.converged else math.nan)
            scores |= {
                f"{method}_iterations": Score("iterations from your start", own, name),
                f"{method}_mean_iterations": Score("iterations over random starts", iterations, name),
                f"{method}_mean_passes": Score("passes over random starts", passes, name),
                f"{method}_mean_pi": Score("PI over random starts", index, name),
            }
        return scores

    def tables(self) -> dict[str, Table]:
        rows = [
            (name, step + 1, search.degrees[step + 1], change, search.converged)
            for name, search in self.searches.items()
            for step, change in enumerate(search.changes)
        ]
        tables: dict[str, Table] = {
            "steps": dict(
                zip(("method", "step", "degrees", "change", "converged"), zip(*rows, strict=True), strict=True)
            ),
            "contrast": {"degrees": ANGLES, "negentropy": self.landscape},
        }
        return tables | self._paper_tables() if self.restarts else tables

    def _paper_tables(self) -> dict[str, Table]:
        methods = list(self.restarts)
        first: Table = {"method": methods}
        for label, quantity in TABLE_1.items():
            estimates = map(intervals.mean, self.over_starts(quantity).values())
            first |= zip((label, f"{label}_low", f"{label}_high"), zip(*estimates, strict=True), strict=True)
        shares, times = ([*map(np.mean, self.over_starts(name).values())] for name in ("converged", "milliseconds"))
        return {
            "timing": {"method": methods, "ms": times},
            "table-1": first | {"converged share": shares},
            "table-2": {
                "start (°)": self.start_angles,
                **{name: [search.iterations for search in found] for name, found in self.restarts.items()},
            },
        }


def _over_starts(restarts: dict[str, list[Search]], quantity: str) -> dict[str, Floats]:
    return {name: np.array([getattr(search, quantity) for search in found], float) for name, found in restarts.items()}


@shared(16)
def _mixture(first: str, second: str, seed: int) -> Mixture:
    pictures = [
        raster.cover(raster.to_grey(raster.to_float(samples.sample(name).pixels)), SIDE, SIDE)
        for name in (first, second)
    ]
    sources = np.column_stack([picture.ravel() for picture in pictures]).astype(float)
    shares = np.random.default_rng([seed, 0]).uniform(*OWN_SHARES, 2)
    mixing = np.array([[shares[0], 1 - shares[0]], [1 - shares[1], shares[1]]])
    rows = sources @ mixing.T
    return Mixture(mixing, sources.std(axis=0), rows, Whitened(rows, 2))


def _direction(degrees: float) -> list[float]:
    return [math.cos(math.radians(degrees)), math.sin(math.radians(degrees))]


@shared(32)
def _landscape(first: str, second: str, seed: int, contrast: str) -> Floats:
    """The negentropy estimate (E[G(y)] − E[G(ν)])² of eq. 1, scaled to its peak."""
    level = _mixture(first, second, seed).data.expect(
        np.array([_direction(angle) for angle in ANGLES]), CONTRASTS[contrast]
    )[:, kernels.LEVEL]
    negentropy = (level - theory.GAUSSIAN_LEVEL[CONTRASTS[contrast]]) ** 2
    return negentropy / negentropy.max()


@lru_cache(maxsize=2048)
def _search(settings: Settings, method: str) -> Search:
    mixture, w = _mixture(settings.first, settings.second, settings.seed), _direction(settings.angle)
    ica = FastICA(
        2,
        method,
        settings.contrast,
        settings.lam,
        settings.descent,
        polish=False,
        tol=TOLERANCE,
        max_iter=MOST_ITERATIONS,
        w_init=[w, [-w[1], w[0]]],
    )
    start = time.perf_counter()
    found = ica.fit_whitened(mixture.data).extractions_[0]
    elapsed = 1000 * (time.perf_counter() - start)
    index = scores.performance_index(mixture.global_matrix(found.path[-1]))
    return Search(found.path, found.iterations, found.passes, found.converged, index, elapsed)


def _searches(settings: Settings, angle: float) -> dict[str, Search]:
    used = ["first", "second", "seed", "contrast"]
    depends_on = {"newton": used, "third-order": [*used, "lam"], "third-order-descent": [*used, "lam", "descent"]}
    return {
        name: _search(settings.only(*depends_on[method]).but(angle=angle), method) for method, name in NAMES.items()
    }


def _restarts(settings: Settings, angles: Floats) -> dict[str, list[Search]]:
    restarts: dict[str, list[Search]] = {name: [] for name in NAMES.values()}
    for i, angle in enumerate(angles.tolist()):
        progress.report(i / angles.size, "Restarting")
        for name, search in _searches(settings, angle).items():
            restarts[name].append(search)
    return restarts


@sweepable
def run(settings: Settings) -> Result:
    key = settings.first, settings.second, settings.seed
    angles = np.random.default_rng([settings.seed, 1]).uniform(0, 180, settings.starts).round(1)
    return Result(
        settings,
        _mixture(*key),
        _landscape(*key, settings.contrast),
        _searches(settings, settings.angle),
        angles,
        _restarts(settings, angles) if settings.view == "tables" else {},
    )
