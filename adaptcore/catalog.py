"""Every experiment, for the pages, the command line and the exports to share."""

from collections.abc import Callable, Sequence
from typing import Any

from adaptcore.ica import figures as ica_figures
from adaptcore.ica import photo_figures, signal_figures
from adaptcore.lab import sweep_figures
from adaptcore.lab.charts import Board
from adaptcore.lab.experiment import Experiment
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Result
from adaptcore.lab.sweep import Sweep
from adaptcore.mca import figures as mca_figures
from adaptcore.mca import image_figures, stability_figures
from adaptcore.sparse import echo_figures
from adaptcore.sparse import figures as sparse_figures

EXPERIMENTS = {
    figures.EXPERIMENT.settings.page: figures.EXPERIMENT
    for figures in (
        mca_figures,
        stability_figures,
        image_figures,
        photo_figures,
        signal_figures,
        ica_figures,
        sparse_figures,
        echo_figures,
    )
}
KINDS = {page: experiment.settings for page, experiment in EXPERIMENTS.items()}


def experiment_for(settings: BaseSettings) -> Experiment:
    return EXPERIMENTS[settings.page]


def run(settings: BaseSettings, uploads: Sequence[Any] = ()) -> Result:
    experiment = experiment_for(settings)
    return experiment.run(settings, uploads=uploads) if settings.needs_uploads else experiment.run(settings)


def board(result: Result, playhead: float = 1.0) -> Board:
    experiment = experiment_for(result.settings)
    if isinstance(result, Sweep):
        return sweep_figures.board(result, experiment.styles)
    return experiment.board(result, playhead)


def explain(result: Result, playhead: float) -> Sequence[str]:
    return () if isinstance(result, Sweep) else experiment_for(result.settings).explain(result, playhead)


def files(result: Result, playhead: float = 1.0) -> dict[str, Callable[[], bytes]]:
    return {} if isinstance(result, Sweep) else experiment_for(result.settings).files(result, playhead)
