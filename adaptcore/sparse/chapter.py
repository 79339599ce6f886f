"""The chapter on adaptive filters."""

from adaptcore.lab.chapter import Chapter, Step
from adaptcore.sparse import scenes
from adaptcore.sparse.methods import GRKRSL_SPC
from adaptcore.sparse.scenes import ROBUST, TWO_TAPS, Knobs

LONGER = ROBUST.but(taps=16, sparsity=2, rivals=(), beta=0.2, p0=0.1, samples=1200, trials=10)

STEPS = (
    Step(
        title="A filter with two taps",
        prose=r"""
        A loudspeaker plays a signal x, and a microphone records its echo **d**. To cancel the echo we must predict it.
        A **filter** predicts each sample as a weighted sum of the latest inputs. The weights, **Ω**, are its **taps**;
        **X** holds the latest inputs, newest first. What the prediction misses is the **error e**:

        $$e = d - \Omega^\top X$$

        The mean of e² is a bowl over the taps, called the **error surface**. Its bottom is the **Wiener solution**.
        Move your two taps there, and watch the prediction.
        """,
        start=Knobs(),
        controls=("first", "second"),
        draw=scenes.by_hand,
        question="At the bottom, is the error zero?",
        answer="No, it is about 0.01. The microphone adds noise of that power, which no filter can predict from x. "
        "But the taps there are the echo's true ones.",
        holds=lambda at: (
            0.008 < min(at(first=a / 50, second=b / 50) for a in range(25, 50) for b in range(-50, -24)) < 0.013
        ),
    ),
    Step(
        title="LMS walks downhill",
        prose=r"""
        An **adaptive** filter finds the bottom by itself, one sample at a time. The simplest is least mean squares
        (**LMS**). The slope of one sample's e² points along −eX, so it steps the other way:

        $$\Omega \leftarrow \Omega + \eta\, e\, X$$

        The arrow means "is replaced by", and **η** is the **step size**.
        """,
        start=TWO_TAPS.but(rivals=("lms",), lms_eta=0.02),
        controls=("lms_eta",),
        draw=scenes.descending,
        question="A larger η arrives sooner. What does it cost?",
        answer="Accuracy. Each step also follows that sample's noise, so the taps jitter further from the bottom. "
        "At η = 1.5 the steps overshoot, and the filter blows up.",
        holds=lambda at: (
            at(lms_eta=0.3)[0] < at(lms_eta=0.03)[0]
            and at(lms_eta=0.3)[1] > at(lms_eta=0.03)[1]
            and at(lms_eta=1.5)[1] > 100
        ),
    ),
    Step(
        title="Coloured input bends the bowl",
        prose=r"""
        So far the input was **white**: each sample new. Speech is **coloured**, which means that neighbouring samples
        are correlated. That stretches the bowl into a long valley.

        Normalised LMS (**NLMS**) divides its step by the input's energy. Recursive least squares (**RLS**)
        keeps a matrix **P**, the inverse of the inputs' correlation so far, which undoes the valley's shape:

        $$\Omega \leftarrow \Omega + P X e$$
        """,
        start=TWO_TAPS.but(rivals=("rls", "lms", "nlms")),
        controls=("colour",),
        draw=scenes.colouring,
        question="Raise the colour to 0.9. Does normalising rescue LMS?",
        answer="No. NLMS changes the length of a step, but not its direction. Both creep along the valley, and take "
        "over three times as long as before. RLS still arrives within 20 samples.",
        holds=lambda at: (
            all(not at(colour=0.9)[name] <= 3 * at()[name] for name in ("LMS", "NLMS")) and at(colour=0.9)["RLS"] <= 20
        ),
    ),
    Step(
        title="One outlier",
        prose="""
        Now somebody knocks the microphone, at sample 150. Such a wild sample is an **outlier**.
        RLS minimises the sum of e², in which one error of 30 outweighs thousands of ordinary ones.

        The paper's filter, **GRKRSL-SPC**, is RLS with two changes. The first lets it ignore this sample.
        """,
        start=Knobs(),
        controls=("outlier",),
        draw=scenes.one_outlier,
        question="Which outlier disturbs GRKRSL-SPC more: one of size 1, or one of size 100?",
        answer="The small one, which might be a real error. The large one is ignored. "
        "RLS is thrown in proportion to the outlier's size.",
        holds=lambda at: (
            at(outlier=1.0)[GRKRSL_SPC] > 1e-3 > at(outlier=100.0)[GRKRSL_SPC]
            and 1.95 < at(outlier=100.0)["RLS"] / at(outlier=50.0)["RLS"] < 2.05
        ),
        link="See many such outliers on the full page",
    ),
    Step(
        title="Weighing each error",
        prose=r"""
        It does so by giving each sample a **weight M** that depends on its error. RLS has M = 1 for all.

        $$\kappa = \exp\bigl(-\beta\,|e|^\alpha\bigr), \qquad
        M = \exp\bigl(\lambda(1-\kappa)\bigr)\;\kappa\;|e|^{\alpha-2}$$

        The **kernel κ** is 1 for a small error and falls to 0 for a large one. **β** sets where it falls, and **α**
        how abruptly. **λ**, which here is no eigenvalue, is the **risk sensitivity**.
        """,
        start=ROBUST.but(lam=0.0),
        controls=("alpha", "lam"),
        draw=scenes.weighting,
        question="At α = 2 and λ = 0 the smallest errors count most. What does λ = 5 change?",
        answer="Errors of about 1.8 now count most. Those tell the filter more than tiny ones do. "
        "Beyond 5, errors are still ignored.",
        holds=lambda at: at()[0] == 0 and abs(at(lam=5.0)[0] - 1.8) < 0.05 and at(lam=5.0)[1] < 5,
    ),
    Step(
        title="Most taps are zero",
        prose="""
        A real echo has a few strong reflections and silence between them: it is **sparse**. Yet noise makes every
        estimated tap wander. So the paper's second change **pulls** small taps towards zero, with strength **ρ**,
        and leaves large ones alone. That is the "SPC", a sparsity constraint.

        We score by the **mean square deviation (MSD)**: the squared distance from the true taps, averaged over
        **trials** with new noise. It is in decibels, where −10 dB is a tenth and −20 dB a hundredth. Raise ρ.
        """,
        start=LONGER,
        controls=("rho", "sparsity"),
        draw=scenes.pulling,
        question="With 2 true taps of 16, ρ = 10 gains over 3 dB. What does it gain when all 16 are true?",
        answer="Nothing. The pull helps only by being right that a small tap is zero.",
        holds=lambda at: at(rho=10.0) < at() - 3 and at(rho=10.0, sparsity=16) > at(sparsity=16) - 0.1,
    ),
    Step(
        title="Forgetting, in order to follow",
        prose="""
        Halfway through, somebody moves the microphone, and all the true taps change. A filter that remembers everything
        is now held back by its past. So at each sample, all earlier ones are discounted by the **forgetting factor μ**.
        The filter then remembers about 1/(1 − μ) samples: 200 at μ = 0.995.
        """,
        start=LONGER.but(change=True, samples=2000, forgetting=1.0),
        controls=("forgetting",),
        draw=scenes.tracking,
        question="Which μ is best before the change, and which at the end: 1 or 0.995?",
        answer="Before it, μ = 1, which averages the most noise away. At the end, 0.995, by over 5 dB. "
        "Memory buys accuracy, and costs the power to follow.",
        holds=lambda at: at()[0] < at(forgetting=0.995)[0] and at(forgetting=0.995)[1] < at()[1] - 5,
    ),
)

CHAPTER = Chapter(
    "Adaptive filters, from nothing",
    """
    How can a filter learn an echo while it listens, and keep its head when the microphone is knocked? You need vectors
    and means, and about 20 minutes. Move every slider, and try each question before you open its answer.
    """,
    STEPS,
    """
    [Sparse filter](sparse-filter) races all these filters on the same noise, and its Step button shows one update with
    its numbers. [Remove an echo](echo) puts the weight M to work on your own recordings.
    """,
)
