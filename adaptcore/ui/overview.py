"""The home page's picture of each algorithm at work, computed like any other result."""

from functools import lru_cache

import numpy as np

from adaptcore.core.checks import Floats
from adaptcore.core.mca.kernels import Rule
from adaptcore.core.mca.state import State
from adaptcore.ica import experiment as ica
from adaptcore.ica.figures import outputs
from adaptcore.lab import charts
from adaptcore.lab.caching import shared
from adaptcore.lab.charts import Board, Panel
from adaptcore.sparse import experiment as sparse
from adaptcore.sparse.figures import taps

HEIGHT = 340


@shared(1)
def _runs() -> tuple[Floats, Floats, ica.Result, sparse.Result]:
    cloud = np.random.default_rng(0).standard_normal((400, 2)) @ [[1.15, 0.65], [-0.17, 0.3]]
    walk = State(np.array([[0.94], [0.34]]), np.ones(1)).advance(
        Rule(eta=0.01, p=1.0), cloud, np.arange(1, len(cloud) + 1)
    )
    return (
        cloud,
        walk.path[:, 0],
        ica.run(ica.Settings()),
        sparse.run(sparse.Settings(taps=16, sparsity=3, rho=15.0, trials=1, samples=1000)),
    )


@lru_cache(maxsize=256)
def board(playhead: float = 1.0) -> Board:
    cloud, path, separating, filtering = _runs()

    w = path[charts.upto(len(path), playhead)]
    arrow = charts.diameter(2.6 * w / np.linalg.norm(w), charts.BLUE, "solid", 4)
    minor = charts.plot(
        [charts.cloud(cloud), arrow],
        charts.axis("", -3, 3, visible=False),
        charts.axis("", -3, 3, visible=False, scaleanchor="x"),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
    )

    name = ica.DESCENT
    step = charts.upto(len(separating.searches[name].path) + 1, playhead) - 1
    mixed = separating.mixture.rows.T.reshape(2, ica.SIDE, ica.SIDE)
    after = mixed if step < 0 else outputs(separating, name, step)
    gap = np.full((8, ica.SIDE), 0.5)
    pairs = charts.gallery(
        [charts.encoded(np.vstack([pair[0], gap, pair[1]])) for pair in (mixed, after)], ["two mixtures", "separated"]
    )

    sparse_taps = taps(filtering, charts.upto(len(filtering.curves[sparse.GRKRSL_SPC].samples), playhead**2)).figure
    figures = {
        "Find the thinnest direction": minor,
        "Unmix two pictures": pairs,
        "Learn an echo, ignoring outliers": sparse_taps,
    }
    return Board([Panel(title, figure, width=2, height=HEIGHT) for title, figure in figures.items()], f"{playhead:.0%}")
