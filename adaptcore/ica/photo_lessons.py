"""One-click lessons for the page that separates pictures."""

from adaptcore.ica.photo_experiment import default_mixing
from adaptcore.lab.study import Lesson

SEPARATE = (
    Lesson(
        "Edges beat pixels",
        "Why does plain FastICA leave ghosts?",
        {"pictures": ("astronaut", "coffee"), "compare": True},
        (
            "These pictures are bright in the same places, so their pixels are not independent. "
            "Learning on edges gains over 30 dB."
        ),
        lambda r: r.sir_db("edges") > r.sir_db("pixels") + 30,
    ),
    Lesson(
        "Four at once",
        "Does it work for more than two?",
        {"pictures": ("astronaut", "cat", "coffee", "rocket"), "mixing": default_mixing(4)},
        "Yes, given as many mixtures as sources. Press Play to see the search. Every ghost ends over 35 dB down.",
        lambda r: r.sir_db() > 35,
    ),
    Lesson(
        "Nearly the same mixture",
        "What if the two shots hardly differ?",
        {"mixing": (0.51, 0.49, 0.49, 0.51)},
        "The ghosts still go, but the outputs turn grainy: unmixing magnifies the 8-bit rounding over twenty times.",
        lambda r: r.sir_db() > 30 and abs(r.on_edges.unmixing).max() > 20,
    ),
)
