import streamlit as st

from adaptcore.sparse import methods, tuning
from adaptcore.sparse.experiment import PRESETS, as_case
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "sparse-filter",
    "Robust sparse filter",
    "It learns an unknown system's taps from noisy output. Drag **λ** and **α** to change which errors count.",
)
controls = page.controls


def open_preset() -> None:
    if name := st.session_state["preset"]:
        page.change(lambda now: as_case(now, PRESETS[name]))
    st.session_state["preset"] = None


def rivals_controls() -> list[str]:
    """Only those that act on a filter in the race."""
    knobs = [pair for method in methods.racing(controls["rivals"])[1:] for pair in method.knobs.items()]
    return [name for knob, name in knobs if not (controls["shared"] and knob in methods.PAPERS.knobs)]


with page.side:
    controls.show("lam", "alpha", "sparsity", "rivals")
    st.button(
        "Tune for a fair race",
        icon=":material/tune:",
        on_click=page.change,
        args=(tuning.tune,),
        help="Gives each filter the same number of tries to be accurate at one speed, on other noise than you see. "
        "It takes several seconds, and sets λ, β, ρ and p₀.",
    )
    st.selectbox(
        "The paper's cases, tuned fairly",
        PRESETS,
        None,
        key="preset",
        on_change=open_preset,
        placeholder="Choose a case",
    )
    page.lessons()
    page.fold("Kernel, pull and memory", "beta", "rho", "sigma", "forgetting", "p0")
    page.fold("The other filters", "shared", *rivals_controls())
    page.fold("Noise and input", "noise", "snr", "outlier_rate", "outlier_size", "offset", "colour", "change")
    page.fold("More settings", "taps", "samples", "trials", "seed")

page.show(
    r"""\begin{aligned}
    e &= d - \Omega^{\top} X \qquad \kappa = \exp(-\beta|e|^\alpha)
        \qquad M = \exp(\lambda(1-\kappa))\,\kappa\,|e|^{\alpha-2} \\
    G &= PX / (\mu + M X^{\top} P X) \qquad P \leftarrow (P - M G X^{\top} P)/\mu \\
    \Omega &\leftarrow \Omega + G M e - \rho\,(1-\mu)\,P\,h'(\Omega)
    \end{aligned}""",
    {
        "Taps": "are the weights that a system gives to its latest inputs. It is sparse if most of them are zero.",
        "Ω, X, d": "the taps that are learnt, the latest inputs, and the unknown system's output with noise added.",
        "e, M": "the prediction error, and the weight that it gets. "
        "A sample is ignored if e is so large that M·|e| is under 1% of its peak.",
        "κ, α, β": "the kernel, which falls from 1 to 0 as the error grows; its shape, and its sharpness.",
        "λ": "the risk sensitivity: how much more a moderate error counts than a small one.",
        "J": "the loss that the filter lowers, exp(λ(1 − κ))/λ. Its slope is proportional to M·e.",
        "P, p₀, G": "the inverse of the weighted input correlation, which starts as p₀·I; and the gain.",
        "μ": "the forgetting factor: each sample counts μ times as much as the next.",
        "h′, ρ, σ": "the pull of small taps towards zero, its strength and its reach.",
        "SNR": "the signal-to-noise ratio, leaving outliers aside.",
        "MSD": "the mean over trials of ‖Ω − true taps‖², in dB: −10 dB is a tenth, and 0 dB is what Ω = 0 scores. "
        "The steady MSD is its mean over the last quarter. Bands and ± give 95% intervals.",
        "A lost tap": "ends under a quarter of its true size; a late one is that small when the last quarter begins. "
        "If at most a fifth of the trials have either, they are counted apart, and left out of the curve.",
        "Theory": "is our prediction of GRKRSL-SPC's curve, made without running it.",
        "GRKRSL-SPC": "generalized recursive kernel risk-sensitive loss, with a sparse penalty constraint.",
        "RGMCC-SPC": "recursive generalized maximum correntropy: λ = 0. RGMCCVC-SPC has a variable centre for κ.",
        "RLS": "recursive least squares: M = 1 and ρ = 0.",
        "LMS, NLMS, η": "least mean squares, Ω ← Ω + η e X with the step size η. Normalised LMS divides η by 1 + XᵀX.",
        "Reconstructed": "from the paper's text: G, h′, RGMCC-SPC and RGMCCVC-SPC. Our copy lacks those equations.",
    },
)
