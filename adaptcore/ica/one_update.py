"""One step of each method, written out with its numbers."""

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.ica import equations
from adaptcore.ica.experiment import NEWTON, Result
from adaptcore.lab.study import vector

NONE_FOUND = np.empty((0, 2))  # the search is for the first component


def lines(result: Result, step: int) -> list[str]:
    """Steps count from 1, with the descents."""
    if step == 0:
        return [f"Every method starts at {result.settings.angle:g}°:", f"w = {vector(result.searches[NEWTON].path[0])}"]
    mixture = result.mixture
    z = (mixture.rows - mixture.data.mean) @ mixture.data.K.T
    each = [line for name in result.searches for line in _method(result, name, step, z)]
    return [f"Step {step}. Each w⁺ is then scaled to length 1.", *each]


def _method(result: Result, name: str, step: int, z: Floats) -> list[str]:
    search, settings = result.searches[name], result.settings
    if step >= len(search.path):
        return [f"{name} {'converged' if search.converged else 'gave up'} at step {len(search.path) - 1}."]
    w, contrast = search.path[step - 1], equations.CONTRASTS[settings.contrast]
    if step <= search.descents:
        new = equations.descend(w, z, NONE_FOUND, contrast, step - 1)
        turn = np.degrees(np.arccos(w @ new))
        return [f"{name}: w = {vector(w)}", f"   descent: w⁺ = w turned {turn:.3g}° uphill → {vector(new)}"]
    _, J, F = equations.terms(w, z, NONE_FOUND, contrast)
    lam = None if name == NEWTON else settings.lam
    rule = "w − F(w)/J" if lam is None else f"w − [F(v) + {lam**2 + lam - 1:.3g}·F(w)]/({lam**2:.3g}·J)"
    return [
        f"{name}: F(w) = {vector(F(w))}, J = {J:.3g}".replace(" -", " −"),
        f"   w⁺ = {rule} → {vector(equations.update(w, z, NONE_FOUND, contrast, lam))}".replace("+ -", "− "),
    ]
