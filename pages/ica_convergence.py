from adaptcore.ui.workbench import Workbench

page = Workbench(
    "ica-convergence",
    "Why the start matters",
    "Drag the **start angle** into a valley, and count each method's steps to a peak.",
)

with page.side:
    page.controls.show("angle", "lam", "descent", "contrast")
    page.lessons()
    page.fold("More settings", "first", "second", "starts", "seed")

page.show(
    r"""\begin{aligned}
    F(v) &= \mathrm E[z\,g(v^{\top}z)] - \beta v \\
    \text{Newton:}\quad w^+ &= w - F(w)/J \\
    \text{third order:}\quad v &= w - \lambda F(w)/J \\
    w^+ &= w - \frac{F(v) + (\lambda^2+\lambda-1)F(w)}{\lambda^2 J}
    \end{aligned}""",
    {
        "z": "the mixtures, whitened: uncorrelated, with unit variance.",
        "w, y": "the unit vector that is sought, and the output y = wᵀz.",
        "G, g": "the contrast and its derivative. Negentropy is how far E[G(y)] lies from a Gaussian's.",
        "β, J": "E[y g(y)], and the curvature E[g′(y)] − β.",
        "λ": "the free parameter of the third-order step.",
        "Pass": "one sweep over all the pixels. A third-order iteration needs two, and a descent step one.",
        "Reconstructed": (
            "from the paper's text: the third-order step, the descent step and PI. Our copy lacks those equations."
        ),
    },
)
