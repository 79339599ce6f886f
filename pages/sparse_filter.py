import streamlit as st

from adaptcore import audio, catalog
from adaptcore.sparse import echo_experiment
from adaptcore.sparse.experiment import PRESETS
from adaptcore.ui import sharing, uploads
from adaptcore.ui.workbench import Workbench

page = Workbench(
    "sparse-filter",
    "Robust sparse filter",
    "Drag **λ** and **α** to change which errors count. Under **Recordings**, cancel an echo.",
)
controls, sounds = page.controls, []


def follow_uploads() -> None:
    controls.set({"own": bool(uploads.held("played") or uploads.held("recorded"))})


def open_preset() -> None:
    if name := st.session_state["preset"]:
        controls.set(PRESETS[name].but(view=controls["view"]).values())
    st.session_state["preset"] = None


with page.side:
    if controls["view"] == "recordings":
        sounds = uploads.shelf("played", "What was played", uploads.sound, 1, follow_uploads)
        sounds += uploads.shelf("recorded", "What was recorded", uploads.sound, 1, follow_uploads)
        controls.show("own", "echo_taps")
    else:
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

result = page.show(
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
    sounds,
)

if isinstance(result, echo_experiment.Result):
    found = result.found
    with page.below:
        for column, (label, samples) in zip(
            st.columns(2), {"Recording": found.recorded, "Residual": found.residual}.items(), strict=True
        ):
            column.caption(f"{label} (up to the first minute)")
            column.audio(audio.excerpt(samples, found.rate or echo_experiment.RATE, found.recorded))
        with st.container(horizontal=True):
            for name, make in catalog.files(result).items():
                sharing.download(name, make, primary=True)
            for file in () if controls["own"] else echo_experiment.example():
                sharing.download(file.name, file.data)
        if not controls["own"]:
            st.caption(
                "A generated example: babble through five echoes, with noise and loud clicks. "
                "The clicks are no echo, so they stay."
            )
