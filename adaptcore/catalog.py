"""Every experiment, for the pages, the command line and the exports to share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from adaptcore import images
from adaptcore.charts import Board
from adaptcore.files import File
from adaptcore.ica import experiment as ica
from adaptcore.ica import figures as ica_figures
from adaptcore.ica import lessons as ica_lessons
from adaptcore.ica import photo_experiment, photo_figures
from adaptcore.mca import experiment as mca
from adaptcore.mca import figures as mca_figures
from adaptcore.mca import image_experiment, image_figures, stability_experiment, stability_figures
from adaptcore.mca import lessons as mca_lessons
from adaptcore.settings import BaseSettings
from adaptcore.sparse import echo_experiment, echo_figures
from adaptcore.sparse import experiment as sparse
from adaptcore.sparse import figures as sparse_figures
from adaptcore.sparse import lessons as sparse_lessons
from adaptcore.study import Lesson, Result


@dataclass(frozen=True)
class Experiment:
    """`files` names a result's pictures or sounds, and makes each on demand. `read` turns a file into an upload."""

    settings: type[BaseSettings]
    run: Callable[..., Result]
    board: Callable[[Any, float], Board]
    lessons: Sequence[Lesson]
    files: Callable[[Any], dict[str, Callable[[], bytes]]] = lambda result: {}
    read: Callable[[File], Any] = images.decode

    @cached_property
    def lessons_by_settings(self) -> dict[BaseSettings, Lesson]:
        return {self.settings(**lesson.changes): lesson for lesson in self.lessons}


EXPERIMENTS = {
    experiment.settings.page: experiment
    for experiment in (
        Experiment(mca.Settings, mca.run, mca_figures.board, mca_lessons.CURVES),
        Experiment(
            stability_experiment.Settings, stability_experiment.run, stability_figures.board, mca_lessons.STABILITY
        ),
        Experiment(
            image_experiment.Settings,
            image_experiment.run,
            image_figures.board,
            mca_lessons.IMAGE,
            image_experiment.files,
        ),
        Experiment(
            photo_experiment.Settings,
            photo_experiment.run,
            photo_figures.board,
            ica_lessons.SEPARATE,
            photo_experiment.files,
        ),
        Experiment(ica.Settings, ica.run, ica_figures.board, ica_lessons.CONVERGENCE),
        Experiment(sparse.Settings, sparse.run, sparse_figures.board, sparse_lessons.FILTER),
    )
}
KINDS = {page: experiment.settings for page, experiment in EXPERIMENTS.items()}
_RECORDINGS = replace(
    EXPERIMENTS[sparse.Settings.page],
    run=echo_experiment.run,
    board=echo_figures.board,
    files=echo_experiment.files,
    read=lambda file: file,
)


def experiment_for(settings: BaseSettings) -> Experiment:
    return _RECORDINGS if getattr(settings, "view", None) == "recordings" else EXPERIMENTS[settings.page]


def run(settings: BaseSettings, uploads: Sequence[Any] = ()) -> Result:
    experiment = experiment_for(settings)
    return experiment.run(settings, uploads) if settings.needs_uploads else experiment.run(settings)


def board(result: Result, moment: float = 1.0) -> Board:
    return experiment_for(result.settings).board(result, moment)


def files(result: Result) -> dict[str, Callable[[], bytes]]:
    return experiment_for(result.settings).files(result)
