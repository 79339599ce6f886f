"""The settings of the sparse-filter page."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

from adaptcore.core.errors import InputError
from adaptcore.lab.settings import several, slider, switch, views
from adaptcore.lab.sweep_settings import Sweepable, swept
from adaptcore.sparse import methods
from adaptcore.sparse.filters import Filter
from adaptcore.sparse.scenario import Scenario

# In units of `Settings.work`, of which a core does about 1e10 a second.
DRAFT_WORK, MOST_WORK = 2.5e8, 6e11


def _beta(default: float, whose: str = "") -> Any:
    label, low, high = (f"β · {whose}", 0, 1000) if whose else ("β · kernel sharpness", 0.001, 10)
    return slider(default, low, high, 0.001, label, "Errors far beyond β^(−1/α) are ignored.", log=True)


def _rho(default: float, whose: str = "pull towards zero") -> Any:
    help = "The strength of the sparsity penalty. Too much for σ makes small taps oscillate."
    return slider(default, 0, 10_000, 0.1, f"ρ · {whose}", help, log=True)


def _p0(default: float, whose: str = "initial P") -> Any:
    help = "P starts as p₀·I. Larger values make the first steps bolder."
    return slider(default, 1e-5, 1000, 1e-5, f"p₀ · {whose}", help, log=True)


def _eta(default: float, whose: str) -> Any:
    return slider(default, 1e-4, 2, 1e-4, f"η · {whose}'s step size", "Larger is quicker, and noisier.", log=True)


@dataclass(frozen=True, kw_only=True)
class Settings(Sweepable, Scenario):
    """RGMCC-SPC's defaults are the tuner's. GRKRSL-SPC has its speed, and a pull mild enough for the theory."""

    page = "sparse-filter"

    lam: float = slider(
        4.0,
        0,
        8,
        0.1,
        "λ · risk sensitivity",
        "A moderate error counts up to e^λ times more, also against the pull. 0 gives RGMCC-SPC's rule.",
    )
    alpha: float = slider(
        2.0,
        1,
        8,
        0.1,
        "α · kernel shape",
        "2 is a Gaussian kernel. Higher is flatter near zero, with a sharper cut-off.",
    )
    beta: float = _beta(0.35)
    rho: float = _rho(70.0)
    sigma: float = slider(
        0.05, 0.01, 0.5, 0.01, "σ · reach of the pull", "Taps much larger than σ are left alone.", log=True
    )
    forgetting: float = slider(0.995, 0.9, 1, 0.001, "μ · forgetting factor", "The memory is about 1/(1 − μ) samples.")
    p0: float = _p0(0.003)
    rivals: tuple[str, ...] = several(
        ("rgmcc", "rls"),
        {key: method.name for key, method in methods.RIVALS.items()},
        (0, len(methods.RIVALS)),
        "Race against",
        "The filters that meet the same noise as GRKRSL-SPC.",
    )
    shared: bool = switch(False, "All use GRKRSL's β, ρ and p₀", "Otherwise each filter has its own.")
    rgmcc_beta: float = _beta(0.0403, "RGMCC's")
    rgmcc_rho: float = _rho(24.7, "RGMCC's")
    rgmcc_p0: float = _p0(0.0542, "RGMCC's")
    rgmccvc_beta: float = _beta(0.05, "RGMCCVC's")
    rgmccvc_rho: float = _rho(20.0, "RGMCCVC's")
    rgmccvc_p0: float = _p0(0.1, "RGMCCVC's")
    centre_rate: float = slider(
        0.005, 0, 1, 0.0001, "Centre rate · RGMCCVC's", "How fast its kernel's centre follows the errors.", log=True
    )
    rls_p0: float = _p0(0.1, "RLS's")
    lms_eta: float = _eta(0.005, "LMS")
    nlms_eta: float = _eta(0.15, "NLMS")
    yours_beta: float = _beta(0.1, "your rule's")
    yours_rho: float = _rho(10.0, "your rule's")
    yours_p0: float = _p0(0.1, "your rule's")
    view: str = views(learning="Learning", loss="Loss", sweep="Sweep", cost="Cost")
    sweep_x: str = swept("lam:0:8:9")

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        values = {name: value for name, value in values.items() if name not in ("own", "echo_taps")}  # now on /echo
        if values.get("view") == "shape":
            values |= {"view": "sweep", "sweep_x": "lam:0:8:9", "sweep_y": "alpha:1:8:8"}
        if values.get("view") == "sparsity":
            values |= {"view": "sweep", "sweep_x": f"sparsity:1:{values.get('taps', Scenario.taps)}:8"}
        return _without_lists(values) if values.keys() & {"rgmcc", "rgmccvc"} else values

    def validate(self) -> None:
        super().validate()
        if self.work > MOST_WORK:
            most = int(self.trials * MOST_WORK / self.work)
            raise InputError(f"trials: at most {most} fit with these filters, taps and samples.")

    def racing(self) -> list[methods.Method]:
        return methods.racing(self.rivals)

    def rules(self) -> dict[str, Filter]:
        return {method.name: method.make(self) for method in self.racing()}

    @property
    def work(self) -> float:
        return len(self.racing()) * self.trials * self.samples * (self.taps**2 + 600)

    def draft(self, moved: Collection[str], runs: int = 1) -> Self:
        # New signals leave no curve in the cache, so they get fewer trials.
        affordable = DRAFT_WORK * (1 if Scenario.specs().keys().isdisjoint(moved) else 0.3)
        return self.but(trials=min(self.trials, max(2, int(self.trials * affordable / self.work / runs))))


def _without_lists(stored: dict[str, Any]) -> dict[str, Any]:
    """Release 1.1.0 always raced four filters. Two held their own values in a list, or shared if it was empty."""
    values: dict[str, Any] = {"lam": 2.0, "alpha": 4.0, "beta": 0.1, "rho": 20.0, "p0": 0.1} | stored
    values |= {"rivals": ("rgmcc", "rgmccvc", "rls"), "rls_p0": values["p0"]}
    values["shared"] = not (values.get("rgmcc") or values.get("rgmccvc"))
    for key in ("rgmcc", "rgmccvc"):
        knobs = methods.RIVALS[key].knobs
        own: Any = values.get(key) or [values.get(name, Settings.centre_rate) for name in knobs]
        try:
            own = list(map(float, own.replace(",", " ").split())) if isinstance(own, str) else own
            values |= dict(zip(knobs.values(), own, strict=True))
        except (TypeError, ValueError):
            continue  # the key stays, and is refused by name
        values.pop(key, None)
    return values
