"""The separated pictures, each over its mixture, and the map of their ghosts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from adaptcore.files.images import Picture
from adaptcore.files.raster import Pixels
from adaptcore.ica import photo_inputs
from adaptcore.ica.photo_experiment import Result, Settings, files, run
from adaptcore.ica.photo_lessons import SEPARATE
from adaptcore.lab import charts, viewer
from adaptcore.lab.charts import Board, Panel
from adaptcore.lab.experiment import Experiment
from adaptcore.tools.leaves.separation import Leaf
from adaptcore.tools.pictures.outputs import Outputs

TITLES = {"edges": "Separated", "pixels": "Separated by the paper's method, on pixels"}
LONGEST_NAME = 30


@dataclass(frozen=True)
class _Windows:
    """A picture whose windows are computed on demand."""

    shape: tuple[int, ...]
    read: Callable[[slice, slice], Pixels]

    def __getitem__(self, window: tuple[slice, slice]) -> Pixels:
        return self.read(*window)


def board(result: Result, playhead: float = 1.0) -> Board:
    small = [photo_inputs.smaller(picture, viewer.PREVIEW_SIDE) for picture in result.inputs]
    panels = [
        viewer.panel(
            TITLES[method],
            _views(found, small),
            doubtful=not (found.reliable or result.unmixed),
            full=partial(lambda found: _views(found, result.kept_full_size), found),
        )
        for method, found in result.at(playhead).items()
    ]
    ours = result.on_edges
    if ours.ghost_map is not None:
        ghosts = charts.gallery([charts.encoded(ours.applied_to(small).ghost_picture())], [""])
        panels.append(Panel("Where ghosts remain, in orange", ghosts, width=3, height=260))
    step, last = charts.upto(result.frames, playhead), result.frames - 1
    clock = "the result" if step == last else f"step {step + 1} of {last + 1}"
    return Board(panels, clock if last else None, frames=result.frames)


def _views(found: Outputs, pictures: list[Picture]) -> list[viewer.View]:
    found = found.applied_to(pictures)
    return [
        viewer.View(
            ("Front", "Back")[i] if isinstance(found, Leaf) else f"Source {i + 1}",
            _Windows(shape, partial(found.region, i)),
            _Windows(shape, partial(found.shot, i)),
            pictures[found.nearest(i)].name[:LONGEST_NAME],
        )
        for i, shape in enumerate(found.shapes)
    ]


EXPERIMENT = Experiment(Settings, run, board, SEPARATE, files, photo_inputs.read)
