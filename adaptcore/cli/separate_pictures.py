"""adaptcore separate, given pictures."""

import argparse

from adaptcore.cli.outcome import Outcome
from adaptcore.core.errors import InputError
from adaptcore.core.threads import gather
from adaptcore.tools.pictures.separation import separate_images


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-align", action="store_true", help="take the pictures as aligned already")
    parser.add_argument("--method", default="edges", help="edges, or pixels: the paper's method")
    parser.add_argument(
        "--mirror", type=int, action="append", default=[], metavar="N", help="flip the Nth picture left to right"
    )
    parser.add_argument("--linear", action="store_true", help="undo the sRGB gamma first")


def run(args: argparse.Namespace) -> Outcome:
    mirror = [number - 1 for number in args.mirror]
    if not all(0 <= index < len(args.inputs) for index in mirror):
        raise InputError(f"--mirror must be between 1 and {len(args.inputs)}.")
    found = separate_images(args.inputs, not args.no_align, args.method, mirror, args.linear)
    indices = range(len(found.sources))
    files = dict(zip(map(found.file_name, indices), gather(found.png, indices, stage="Encoding"), strict=True))
    return Outcome(files, "\n".join([found.verdict, *found.notes]), found.related and found.converged)
