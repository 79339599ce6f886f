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
        "w, w⁺, y": "the unit vector that is sought, the same after one step, and the output y = wᵀz.",
        "E": "the mean over all pixels.",
        "G, g, g′": "the contrast, a function whose mean tells a Gaussian from other data; and its two derivatives.",
        "Negentropy": "how far E[G(y)] lies from a Gaussian's, squared. A mixture is more Gaussian than its sources.",
        "F, v": "the gradient, which is zero at a peak or a valley; and the third-order step's trial point.",
        "β, J": "E[y g(y)], and the curvature E[g′(y)] − β.",
        "λ": "the free parameter of the third-order step; on this page, not an eigenvalue.",
        "‖w⁺ ∓ w‖": "the change in one step; w and −w count as the same. Below 10⁻⁶, the search has converged.",
        "Descent step": "a plain turn uphill before the first iteration. It is ringed, and not counted as one.",
        "PI": "the performance index: how much of each source is left in the other output. 0 is perfect.",
        "±": "the 95% confidence interval of a mean over the random starts. Methods are compared start by start.",
        "Pass": "one run through all the pixels. A third-order iteration needs two, and a descent step one.",
        "Reconstructed": (
            "from the paper's text: the third-order step, the descent step and PI. Our copy lacks those equations."
        ),
    },
)
