"""The chapter on independent components."""

import numpy as np

from adaptcore.ica import experiment, scenes
from adaptcore.ica.experiment import DESCENT, NEWTON, THIRD
from adaptcore.ica.scenes import Knobs
from adaptcore.lab.chapter import Chapter, Step

ON_PHOTOGRAPHS = "Start from this angle on two photographs"

STEPS = (
    Step(
        title="Two sources, mixed",
        prose="""
        Two people talk, and two microphones each hear both. Call the voices the **sources** s₁ and s₂, and the
        recordings the **mixtures** x₁ and x₂. Each mixture is a weighted sum, so x = As for a **mixing matrix A**.

        A dot below is one instant. The sources are **independent**: knowing one tells nothing about the other.
        Uniform sources therefore fill a square. Laplace sources are mostly small and now and then large, like speech.
        Mix them, and try each kind.
        """,
        start=Knobs(),
        controls=("mixed", "kind"),
        draw=scenes.mixing,
        question="We are given only the right-hand plot. With uniform sources, can you read A from it?",
        answer="Yes, up to the scale and order of its columns. The square becomes a parallelogram, "
        "whose sides run along the columns of A. Independent component analysis (ICA) finds them without looking.",
        holds=lambda at: np.allclose(np.abs(np.linalg.solve(at()[1], at()[0].T)).max(axis=1), 3**0.5, rtol=0.02),
        link="Mix two photographs",
    ),
    Step(
        title="Whitening does half of the work",
        prose="""
        Independent signals are uncorrelated, so first remove the correlation. **Whitening** stretches the cloud until
        it has variance 1 in every direction. The result is called **z**.

        Principal component analysis (PCA) also gives uncorrelated signals, along the cloud's longest and shortest
        directions. Whiten the cloud, and compare the dashed lines with the solid ones.
        """,
        start=Knobs(whitened=0.5),
        controls=("whitened", "kind"),
        draw=scenes.whitening,
        question="Fully whitened, the correlation is 0. Are the sources separated, or has PCA found them?",
        answer="Neither. The square is a square again, but turned. Every turn of it is uncorrelated too, so "
        "correlations, which are all that PCA uses, cannot find the right one. One angle is left to find.",
        holds=lambda at: at(whitened=1.0)[0] == 0 and max(at(whitened=1.0)[1:]) < 6,
        link="See two photographs whitened",
    ),
    Step(
        title="Turn until it is least Gaussian",
        prose=r"""
        Choose a direction **w**, of length 1, and look at the output **y** = wᵀz. A sum of independent signals is more
        Gaussian than its parts: that is the central limit theorem. So y is one source where it is *least* Gaussian.

        A **contrast** puts a number on that. Ours compares the mean E of **G**(y) = log cosh y with its mean for a
        Gaussian **ν**. It estimates what is called the **negentropy**:

        $$\text{contrast} = \bigl(\mathrm E[G(y)] - \mathrm E[G(\nu)]\bigr)^2$$
        """,
        start=Knobs(),
        controls=("angle", "kind"),
        draw=scenes.turning,
        question="How many peaks has the contrast, and how far apart are they?",
        answer="Two, a right angle apart: one for each source. At a peak the histogram is the source's own.",
        holds=lambda at: all(
            abs(at(kind=kind)[90:].argmax() - at(kind=kind)[:90].argmax()) <= 2
            and (np.diff(np.sign(np.diff(at(kind=kind)))) < 0)[at(kind=kind)[1:-1] > 0.5].sum() == 2
            for kind in ("uniform", "laplace", "sine")
        ),
        link=ON_PHOTOGRAPHS,
    ),
    Step(
        title="Gaussians cannot be separated",
        prose="Now both sources are Gaussian. Turn w, and watch the histogram.",
        start=Knobs(kind="gaussian"),
        controls=("angle",),
        draw=scenes.turning,
        question="Would a better contrast, or more samples, find the sources?",
        answer="No. The whitened cloud is round, so every direction gives the same Gaussian, and the contrast is flat. "
        "The data hold no trace of the angle. At most one source may be Gaussian.",
        holds=lambda at: at().max() < at(kind="uniform").max() / 100,
        link=ON_PHOTOGRAPHS,
    ),
    Step(
        title="Scoring the result",
        prose="""
        Whitening and turning together make the **unmixing matrix W**. Its outputs are y = Wx = W·A·s, so the matrix
        **C** = W·A says how much of each source is in each output. We can compute it because we did the mixing.

        Two scores sum C up. The **performance index (PI)** is 0 when each row and column holds a single entry.
        The **signal-to-interference ratio (SIR)** is an output's own source over the other, as powers in decibels:
        at 20 dB the other's amplitude is a tenth, and at 40 dB a hundredth.
        """,
        start=Knobs(),
        controls=("angle",),
        draw=scenes.scoring,
        question="Find both angles at which PI is nearly 0. Is C the identity at both?",
        answer="Only near 33°. Near 123° the outputs have changed places, and one has changed sign. "
        "Nothing in the mixtures fixes the order, sign or scale of the sources.",
        holds=lambda at: (
            np.allclose(at(angle=33)[0], np.eye(2), atol=0.03)
            and np.allclose(at(angle=123)[0], [[0, 1], [-1, 0]], atol=0.03)
        ),
        link=ON_PHOTOGRAPHS,
    ),
    Step(
        title="FastICA takes Newton's step",
        prose=r"""
        With many sources nobody can turn by hand. At a peak the contrast's slope, **F**(w), is zero, and **FastICA**
        finds that zero by Newton's method. **J** is the curvature: how fast the slope changes.

        $$w \leftarrow w - F(w)/J, \qquad \text{then scale } w \text{ to length } 1$$

        One such update is an **iteration**. It needs one **pass** over all the samples. From here on the sources are
        two photographs, and a sample is a pixel. Each square is w after one iteration.
        """,
        start=experiment.Settings(angle=45.0),
        controls=("angle",),
        draw=scenes.newton,
        question="Which start costs more iterations: 28°, near a peak, or 70°, in a valley?",
        answer="The valley, by half as many again or more. J is near zero there, "
        "so dividing by it flings w to an arbitrary place.",
        holds=lambda at: at(angle=70.0).searches[NEWTON].iterations >= 1.5 * at(angle=28.0).searches[NEWTON].iterations,
    ),
    Step(
        title="The paper's two changes",
        prose=r"""
        The paper's **third-order step** first looks ahead to a point v, and uses the slope there too.
        Its free parameter is called **λ**, which here is no eigenvalue. With λ = 1:

        $$v = w - F(w)/J, \qquad w \leftarrow w - \bigl[F(v) + F(w)\bigr]/J$$

        It also begins with a few **descent steps**: small, safe turns uphill, which carry w out of a valley before
        anything is divided by J. Our copy of the paper lacks both equations, so we reconstructed them from its text.
        """,
        start=experiment.Settings(angle=70.0),
        controls=("angle", "descent"),
        draw=scenes.three_methods,
        question="From 70° the paper's method needs the fewest iterations. From 28°, is it also the least work?",
        answer="No. A third-order iteration takes two passes, and each descent step one. "
        "From a good start, Newton makes the fewest passes. What the paper gains is a steadier count.",
        holds=lambda at: (
            at().searches[DESCENT].iterations < min(at().searches[name].iterations for name in (NEWTON, THIRD))
            and min((good := at(angle=28.0).searches), key=lambda name: good[name].passes) == NEWTON
        ),
    ),
    Step(
        title="Edges beat pixels",
        prose="""
        Photographs break the one assumption that ICA makes. These two are bright in the same places, so their
        pixels are not independent, and each output keeps a ghost of the other.

        Mixing is linear, so the *differences* of neighbouring pixels are mixed by the same A. We can learn W from
        those, and apply it to the pictures. This step is ours, not the paper's. Drag from pixels to edges.
        """,
        start=Knobs(),
        controls=("neighbour",),
        draw=scenes.edges,
        question="Why does the cloud become a cross?",
        answer="Most differences are near zero, and two unrelated pictures seldom have an edge in the same place. "
        "So edges are nearly independent, and far from Gaussian. The SIR rises by over 15 dB.",
        holds=lambda at: abs(at(neighbour=1.0)[0]) < 0.03 < abs(at()[0]) and at(neighbour=1.0)[1] > at()[1] + 15,
        link="Compare both methods on these pictures",
    ),
)

CHAPTER = Chapter(
    "Independent components, from nothing",
    """
    How can two signals be recovered from their mixtures, when nobody knows how they were mixed? You need matrices and
    variance, and about 20 minutes. Move every slider, and try each question before you open its answer.
    """,
    STEPS,
    """
    [Separate pictures](separate) and [Separate signals](separate-signals) take your own files.
    [ICA convergence](ica-convergence) has a Step button that shows one update with its numbers.
    The next chapter is [adaptive filters](learn-filter).
    """,
)
