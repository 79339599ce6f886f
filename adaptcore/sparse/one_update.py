"""GRKRSL-SPC's first trial, sample by sample: which samples it ignored, and one update with its numbers."""

import numpy as np
from numpy.typing import NDArray

from adaptcore.core.checks import Floats
from adaptcore.core.sparse import equations
from adaptcore.core.sparse.state import State
from adaptcore.lab import charts
from adaptcore.sparse import methods, own_rule
from adaptcore.sparse.experiment import Result
from adaptcore.sparse.filters import Filter

NEGLIGIBLE = 0.01  # of the largest influence M(e)·|e| that any error has


def ignored(rule: Filter, errors: Floats) -> NDArray[np.bool_]:
    """Which errors are so large that they hardly move the taps."""
    sizes = own_rule.ERRORS[own_rule.ERRORS > 0]
    influence = rule.weight(sizes) * sizes
    return np.abs(errors) > sizes[influence >= NEGLIGIBLE * influence.max()][-1]


def sample_at(result: Result, playhead: float) -> int:
    """How many samples have been seen."""
    return charts.upto(result.settings.samples + 1, playhead)


def update_at(result: Result, sample: int) -> tuple[Floats, equations.Update]:
    """The taps before this sample, counted from 1, and its update as the paper prints it."""
    s, x, d = result.settings, result.signals.x, result.signals.d
    state = State(s.taps, s.p0)
    state.advance(methods.robust(s).rule, x[: sample - 1], d[: sample - 1])
    X = np.r_[x[:sample][::-1], np.zeros(s.taps)][: s.taps]
    return state.weights, equations.grkrsl(
        state.weights, state.P, X, d[sample - 1], s.lam, s.alpha, s.beta, s.forgetting, s.rho, s.sigma
    )


def explain(result: Result, playhead: float) -> list[str]:
    s, sample = result.settings, sample_at(result, playhead)
    if sample == 0:
        return ["No sample has been seen yet.", "Ω = 0", f"P = p₀ I = {s.p0:g} I"]
    with np.errstate(all="ignore"):
        before, step = update_at(result, sample)
        push, d, truth = (
            step.G * step.M * step.e,
            result.signals.d[sample - 1],
            result.signals.systems[int(sample > s.switch_at)],
        )
        distances = np.linalg.norm([before - truth, step.omega - truth], axis=1)
        if not np.isfinite(distances).all():
            return ["The filter has blown up by this sample."]
        skipped = ignored(methods.robust(s), np.array(step.e))
        lines = [
            f"e = d − ΩᵀX = {d:.3g} − ({d - step.e:.3g}) = {step.e:.3g}",
            f"κ = exp(−β|e|^α) = {equations.kappa(step.e, s.alpha, s.beta):.3g}",
            f"M = exp(λ(1 − κ)) κ |e|^(α−2) = {step.M:.3g}{': ignored' if skipped else ''}",
            f"G = PX / (μ + M XᵀPX), of length {np.linalg.norm(step.G):.3g}",
            f"P ← (P − M G XᵀP) / μ, of trace {np.trace(step.P):.3g}",
            "Ω ← Ω + G M e − ρ(1 − μ) P h′(Ω)",
            f"The sample moves Ω by {np.linalg.norm(push):.3g}, the pull by {np.linalg.norm(step.pull):.3g}.",
            f"Distance to the true taps: {distances[0]:.4g} → {distances[1]:.4g}",
        ]
    return [line.replace("-", "−") for line in lines]
