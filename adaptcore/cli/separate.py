"""adaptcore separate"""

import argparse
from pathlib import Path

from adaptcore.cli import separate_pictures
from adaptcore.cli.outcome import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE")
    separate_pictures.add_arguments(parser)


def run(args: argparse.Namespace) -> Outcome:
    return separate_pictures.run(args)
