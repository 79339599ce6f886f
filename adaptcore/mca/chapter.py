"""The chapter on minor components."""

import numpy as np

from adaptcore.lab.chapter import Chapter, Step
from adaptcore.mca import experiment, scenes, stability_experiment
from adaptcore.mca.scenes import Knobs

ON_THIS_CLOUD = "Run Möller's rule on a cloud of this shape"

STEPS = (
    Step(
        title="The thinnest direction",
        prose="""
        Each grey dot is a pair of measurements **x** = (x₁, x₂). Choose a direction **w**, a vector of length 1.
        A point casts a shadow on it, at the position wᵀx. Turn w, and watch the shadows spread and bunch.

        Their variance is wᵀRw, where the **correlation matrix R** is the mean of xxᵀ over the points.
        The direction of least variance is the **minor component**. It is an eigenvector of R, and the variance along
        it is R's smallest eigenvalue. In this chapter **λ** always means an eigenvalue.
        """,
        start=Knobs(),
        controls=("angle",),
        draw=scenes.turning,
        question="Find the thickest direction. How far must you turn from there to the thinnest?",
        answer="A right angle: from 30°, with variance 2, to 120°, with variance 0.2. "
        "R is symmetric, so its eigenvectors are perpendicular.",
        holds=lambda at: (
            np.allclose([at(angle=30), at(angle=120)], [2, 0.2])
            and all(at(angle=120) <= at(angle=angle) <= at(angle=30) for angle in range(0, 180, 5))
        ),
        link=ON_THIS_CLOUD,
    ),
    Step(
        title="Oja's rule finds the thickest",
        prose=r"""
        An adaptive algorithm does not solve for eigenvectors. It improves a guess in small steps. The classic is Oja's:

        $$w \leftarrow w + \eta\,\bigl[\,Rw - (w^\top R w)\,w\,\bigr]$$

        The arrow means "is replaced by". The **learning rate η** is the size of a step, here 0.05. The term Rw pulls w
        towards more variance, and the second term holds its length in check. Drag the steps up.
        """,
        start=Knobs(),
        controls=("steps", "length"),
        draw=scenes.oja,
        question="Does the length at the start change where w ends?",
        answer="No. Short or long, it ends at 30°, the thickest direction, with length 1. "
        "The second term shortens a long w more than Rw lengthens it, and a short one less.",
        holds=lambda at: all(np.allclose(at(steps=100, length=length), (30, 1), rtol=0.01) for length in (0.5, 1.5)),
        link=ON_THIS_CLOUD,
    ),
    Step(
        title="Flipping the sign fails",
        prose=r"""
        We want the thinnest direction, so why not step the other way?

        $$w \leftarrow w - \eta\,\bigl[\,Rw - (w^\top R w)\,w\,\bigr]$$

        The figure shows 400 steps of that. w does turn towards 120°, but look at its length.
        """,
        start=Knobs(length=0.8),
        controls=("length",),
        draw=scenes.flipped_oja,
        question="A short start withers, and a long one blows up. Is a start of exactly 1 safe?",
        answer="No. The term that held the length at 1 now pushes it away. Even from exactly 1, each straight step "
        "leaves the circle a little, and w blows up.",
        holds=lambda at: at(length=0.8)[1] < 0.1 and min(at(length=1.0)[1], at(length=1.2)[1]) > 100,
        link=ON_THIS_CLOUD,
    ),
    Step(
        title="Möller's rule",
        prose=r"""
        Möller kept the flipped rule, and multiplied Rw by 2wᵀw − 1:

        $$w \leftarrow w + \eta\,\bigl[\,(w^\top R w)\,w - Rw\,(2\,w^\top w - 1)\,\bigr]$$

        wᵀw is the squared length. Where it is 1 the new factor is 1, so on the circle nothing has changed.
        """,
        start=Knobs(length=1.3),
        controls=("length",),
        draw=scenes.moller,
        question="What does the new factor do off the circle?",
        answer="For a long w it is above 1, so more is subtracted; for a short w it is below 1. "
        "From every length here, w ends at 120° with length 1.",
        holds=lambda at: all(np.allclose(at(length=length), (120, 1), rtol=0.01) for length in (0.5, 1.0, 1.5)),
        link=ON_THIS_CLOUD,
    ),
    Step(
        title="Several directions need different weights",
        prose=r"""
        To find several thin directions at once, make the vectors w₁, w₂, … the columns of a matrix **W**:

        $$W \leftarrow W + \eta\,\bigl[\,W W^\top R W - RW\,(2\,W^\top W - D)\,\bigr]\,D^{-p}$$

        **D** is a diagonal matrix with a **weight d** for each column. Ignore p for one more step.

        Here the points have three dimensions, and we look along the thickest. With equal weights both columns land
        in the thin plane, but at any angle within it, because the rule cannot tell them apart. Make d₂ heavier.
        """,
        start=Knobs(),
        controls=("heavier",),
        draw=scenes.weighting,
        question="With d₂ = 4, which column takes the thinnest direction, and how long is it?",
        answer="The heavier one, w₂. Each column settles at the length √d, so w₂ has length 2.",
        holds=lambda at: at()[0] > 30 and np.allclose(at(heavier=4.0), (0, 1, 2), atol=0.01),
    ),
    Step(
        title="What p does",
        prose="""
        The last factor, $D^{-p}$, gives each column a learning rate of its own, $η\\,d^{-p}$. Letting the
        **exponent p** be any number is the paper's contribution.

        Now there are six dimensions, and three columns with weights 1, 2 and 4. R is estimated from the points so far,
        one more at each step. The **direction cosine** is the cosine of the angle between a column w and its true
        direction u, so 1 is perfect. A line is the mean of 20 **trials**, each with new points and a new start.
        """,
        start=experiment.Settings(),
        controls=("p",),
        draw=scenes.pace,
        question="No weight is below 1. Does a larger p make learning faster or slower?",
        answer="Slower. A larger p makes $d^{-p}$ smaller, so the heavier columns take smaller steps.",
        holds=lambda at: (np.diff([at(p=p).curves.arrival.value for p in (0.6, 1.0, 1.5)]) > 0).all(),
    ),
    Step(
        title="How large may a step be?",
        prose="""
        Larger steps are faster, until each one overshoots by more than it corrects. The paper measures a step by
        **δw** = $η\\,λ\\,d^{1-p}$, and allows it while δw ≤ 0.5 for each column: below the dashed line.

        The solid line is ours. It is the exact limit near the solution W*, from the rule's derivative there.
        The shading shows where simulated trials blow up. Raise η across the solid line, and watch the distance to W*.
        """,
        start=stability_experiment.Settings(eta=0.1),
        controls=("p", "eta"),
        draw=scenes.boundary,
        question="At p = 1.5 the paper allows η = 0.33. Is that safe?",
        answer="No. The exact limit there is 0.285. The paper's rule looks only at the small eigenvalues, "
        "but it is the largest that throws W off.",
        holds=lambda at: (
            not (result := at(p=1.5, eta=0.33)).ok
            and result.paper_eta(np.array([1.5]))[0] > 0.33
            and 0.285 < result.settings.eta_max < 0.286
            and at(p=1.5, eta=0.33, spectrum=(1, 2, 3, 5, 6, 7)).settings.eta_max > 0.286
        ),
    ),
    Step(
        title="A use: fitting a line",
        prose="""
        Ordinary least squares fits a line by the vertical distances, as if x were exact. If x is noisy too,
        the distances should be taken at right angles to the line. That is **total least squares**.

        Those distances are the shadows on the line's normal. So the best normal is the minor component.
        """,
        start=Knobs(),
        controls=("noise",),
        draw=scenes.line_fit,
        question="At noise 1, the noise in x is as strong as x itself. What slope does ordinary least squares find?",
        answer="One half. Half of x's variance is noise, which tells nothing about y. Total least squares finds 1.",
        holds=lambda at: np.allclose(at(noise=1.0), (1, 0.5)),
        link=ON_THIS_CLOUD,
    ),
    Step(
        title="Another: what a picture can spare",
        prose="""
        Cut a picture into blocks of 8 × 8 pixels. Each block is a point in 64 dimensions. The minor components of that
        cloud are the patterns that the picture hardly uses, and removing them is the idea behind compression.
        """,
        start=Knobs(),
        controls=("r",),
        draw=scenes.picture,
        question="Remove three quarters of the directions. Is three quarters of the picture gone?",
        answer="No, under 5%. Almost all of the variance lies in a few thick directions: the smooth patterns.",
        holds=lambda at: at(r=48) < 5,
        link="Let Möller's rule learn these directions",
    ),
)

CHAPTER = Chapter(
    "Minor components, from nothing",
    """
    In which direction do some data vary least, and how can a simple rule learn it? You need eigenvectors and variance,
    and about 20 minutes. Move every slider, and try each question before you open its answer.
    """,
    STEPS,
    """
    [Minor components](minor-components) has every setting, and a Step button that shows one update with its numbers.
    [The papers](papers) checks each of the paper's claims. The next chapter is [independent components](learn-ica).
    """,
)
