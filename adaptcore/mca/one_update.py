"""One update of the rule, written out with its numbers."""

import numpy as np

from adaptcore.core.mca import equations
from adaptcore.core.mca.kernels import Rule
from adaptcore.lab.study import vector
from adaptcore.mca.notation import subscript
from adaptcore.mca.simulation import Trial


def lines(trial: Trial, rule: Rule, step: int, subject: str) -> list[str]:
    """For the last column, which finds the smallest eigenvalue. Steps count from 1."""
    state, d, known = trial.start.copy(), trial.d, isinstance(trial.data, int)
    if step == 0:
        return ["W starts random, with orthogonal columns of length 1.", f"Its last column is {vector(state.W[:, -1])}"]
    earlier = state.advance(rule, step - 1 if isinstance(trial.data, int) else trial.data[: step - 1])
    if earlier.diverged:
        return [f"{subject}: W diverged at step {earlier.diverged_at:,}, so there is no step {step:,}."]
    W, R, estimating = state.W, state.R, ["R is known, and stays as it is"]
    if not isinstance(trial.data, int):
        x = trial.data[step - 1]
        R = equations.update(W, R, step - 1, x, d, rule.p, rule.eta)[1]
        estimating = [f"x = {vector(x)}", f"R̂ ← {step - 1}/{step} R̂ + x xᵀ/{step}"]
    w, change, r = W[:, -1], equations.direction(W, R, d, rule.p)[:, -1], "R" if known else "R̂"
    new = w + rule.eta * change
    return [
        f"{subject}, step {step:,}: w is w{subscript(d.size)}, with d = {d[-1]:g}",
        *estimating,
        f"w = {vector(w)}",
        f"Δw = [W Wᵀ{r}w − {r}(2 W Wᵀw − d w)] / {d[-1]:g}^{rule.p:g}",
        f"   = {vector(change)}",
        f"w ← w + {rule.eta:g} Δw = {vector(new)}",
        f"‖w‖ goes from {np.linalg.norm(w):.5g} to {np.linalg.norm(new):.5g}; √d = {np.sqrt(d[-1]):.5g}",
    ]
