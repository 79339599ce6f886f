import streamlit as st

from adaptcore.sparse.experiment import PRESETS
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "sparse-filter",
    "Robust sparse filter",
    "Drag **λ** and **α** to change which errors count.",
)
controls = page.controls


def open_preset() -> None:
    if name := st.session_state["preset"]:
        controls.set(PRESETS[name].but(view=controls["view"]).values())
    st.session_state["preset"] = None


with page.side:
    controls.show("lam", "alpha", "sparsity")
    st.selectbox(
        "The paper's cases, tuned fairly",
        PRESETS,
        None,
        key="preset",
        on_change=open_preset,
        placeholder="Choose a case",
    )
    page.lessons()
    page.fold("Noise and input", "noise", "outlier_rate", "outlier_size", "offset", "colour", "change")
    shared_by_filters = "beta", "rho", "sigma", "forgetting", "taps", "samples", "p0"
    page.fold("More settings", "trials", "seed", *shared_by_filters, "rgmcc", "rgmccvc")

page.show(
    r"""\begin{aligned}
    \kappa &= e^{-\beta|e|^\alpha} \qquad M = e^{\lambda(1-\kappa)}\,\kappa\,|e|^{\alpha-2} \\
    G &= PX / (\mu + M X^{\top} P X) \qquad P \leftarrow (P - M G X^{\top} P)/\mu \\
    \Omega &\leftarrow \Omega + G M e - \rho\,(1-\mu)\,P\,h'(\Omega)
    \end{aligned}""",
    {
        "Ω, X": "the taps that are learnt, and the latest inputs.",
        "e, M": "the prediction error, and the weight that it gets.",
        "κ, α, β": "the kernel, its shape and its sharpness.",
        "λ": "the risk sensitivity.",
        "P, G, μ": "the inverse input correlation, the gain, and the forgetting factor.",
        "h′, ρ, σ": "the pull of small taps towards zero, its strength and its reach.",
        "MSD": "the mean over trials of ‖Ω − true taps‖², in dB. Bands hold the middle 80% of the trials.",
        "RGMCC-SPC": "the same with λ = 0. RGMCCVC-SPC also centres the kernel on the errors. RLS has M = 1 and ρ = 0.",
        "Reconstructed": "from the paper's text: G, h′ and both baselines. Our copy lacks those equations.",
    },
)
