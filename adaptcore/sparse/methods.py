"""Who races. A new baseline is a new line in RIVALS."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from adaptcore.core.sparse.kernels import Rule
from adaptcore.lab import charts
from adaptcore.sparse import own_rule
from adaptcore.sparse.filters import Filter, Gradient, Recursive

GRKRSL_SPC = "GRKRSL-SPC"


class Method(NamedTuple):
    """`make` builds the filter from the page's settings.

    `knobs` maps each parameter that the tuner may turn to the setting that holds it.
    """

    name: str
    make: Callable[[Any], Filter]
    knobs: Mapping[str, str] = {}
    style: tuple[str, str] = charts.GREY, "2px,6px"  # colour and dash


def robust(s: Any, owner: str = "", **changes: float) -> Recursive:
    """The paper's recursion at the page's settings, with the owner's β, ρ and p₀ unless those are shared."""
    prefix = f"{owner}_" if owner and not s.shared else ""
    beta, rho, p0 = (getattr(s, prefix + name) for name in ("beta", "rho", "p0"))
    return Recursive(Rule(s.lam, s.alpha, beta, s.forgetting, rho, s.sigma, p0)._replace(**changes))  # type: ignore[arg-type]


def _rls(s: Any) -> Recursive:
    return robust(s, lam=0.0, alpha=2.0, beta=0.0, rho=0.0, sigma=1.0, p0=s.p0 if s.shared else s.rls_p0)


def _yours(s: Any) -> Recursive:
    rule = robust(s, "yours").rule
    return Recursive(rule, own_rule.table(own_rule.in_use(), beta=rule.beta, alpha=rule.alpha, lam=rule.lam))


def _knobs(owner: str) -> dict[str, str]:
    return {name: f"{owner}_{name}" for name in ("beta", "rho", "p0")}


PAPERS = Method(GRKRSL_SPC, robust, {name: name for name in ("beta", "rho", "p0", "lam")}, (charts.BLUE, "solid"))
YOURS = Method("Your rule", _yours, _knobs("yours"), (charts.RED, "14px,4px,3px,4px,3px,4px"))
RIVALS = {
    "rgmcc": Method("RGMCC-SPC", lambda s: robust(s, "rgmcc", lam=0.0), _knobs("rgmcc"), (charts.ORANGE, "dash")),
    "rgmccvc": Method(
        "RGMCCVC-SPC",
        lambda s: robust(s, "rgmccvc", lam=0.0, centre_rate=s.centre_rate),
        _knobs("rgmccvc") | {"centre_rate": "centre_rate"},
        (charts.GREEN, "dashdot"),
    ),
    "rls": Method("RLS", _rls, {"p0": "rls_p0"}, (charts.PINK, "dot")),
    "lms": Method("LMS", lambda s: Gradient(s.lms_eta), {"eta": "lms_eta"}, (charts.SKY, "longdash")),
    "nlms": Method("NLMS", lambda s: Gradient(s.nlms_eta, True), {"eta": "nlms_eta"}, (charts.GREY, "longdashdot")),
}
STYLES = {method.name: method.style for method in (PAPERS, *RIVALS.values(), YOURS)}


def racing(rivals: tuple[str, ...]) -> list[Method]:
    return [PAPERS, *(method for key, method in RIVALS.items() if key in rivals), *[YOURS] * bool(own_rule.in_use())]
