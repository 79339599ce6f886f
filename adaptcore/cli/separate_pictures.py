"""adaptcore separate, given pictures."""

import argparse

from adaptcore.cli.outcome import Outcome
from adaptcore.core import progress
from adaptcore.core.errors import InputError
from adaptcore.files import images
from adaptcore.tools.leaves.separation import is_leaf, separate_leaf
from adaptcore.tools.pictures.outputs import Outputs
from adaptcore.tools.pictures.separation import read_shots, separate_images


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-align", action="store_true", help="take the pictures as aligned already")
    parser.add_argument("--method", default="edges", help="edges, or pixels: the paper's method")
    parser.add_argument(
        "--mirror", type=int, action="append", default=[], metavar="N", help="flip the Nth picture left to right"
    )
    parser.add_argument("--linear", action="store_true", help="the scenes add as light; found out if not given")
    parser.add_argument("--scenes", type=int, metavar="N", help="how many scenes there are; found out if not given")
    parser.add_argument("--tiff", action="store_true", help="write TIFF files, not PNG")


def run(args: argparse.Namespace) -> Outcome:
    found, suffix, files = _separated(args), ".tif" if args.tiff else ".png", {}
    for i in range(count := len(found.shapes)):
        with progress.part(i, count, "Saving"):
            files[found.file_name(i, suffix=suffix)] = found.encoded(i, suffix)
    if found.ghost_map is not None:
        files["ghosts.png"] = images.encode(found.ghost_picture())
    return Outcome(files, "\n".join([found.verdict, *found.notes]), found.reliable)


def _separated(args: argparse.Namespace) -> Outputs:
    shots, mirror = read_shots(args.inputs), [number - 1 for number in args.mirror]
    if not all(0 <= index < len(shots) for index in mirror):
        raise InputError(f"--mirror must be between 1 and {len(shots)}.")
    if len(shots) == 2 and args.method == "edges" and not (mirror or args.no_align) and is_leaf(*shots):
        return separate_leaf(shots[0], shots[1])
    return separate_images(shots, not args.no_align, args.method, mirror, args.linear or None, scenes=args.scenes)
