"""adaptcore identify"""

import argparse
from pathlib import Path

from adaptcore.cli.outcome import Outcome
from adaptcore.reports import export
from adaptcore.sparse import echo_experiment
from adaptcore.tools.echo.identify import identify_system


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("played", type=Path, metavar="PLAYED", help="or one sound or table that holds both")
    parser.add_argument("recorded", type=Path, nargs="?", metavar="RECORDED")
    parser.add_argument("--taps", type=int, metavar="N", help="length of the response (default: from the data)")
    parser.add_argument(
        "--columns", nargs="+", default=(), metavar="NAME", help="of one file, by name or number: input, then output"
    )


def run(args: argparse.Namespace) -> Outcome:
    found = identify_system(args.played, args.recorded, args.taps, columns=args.columns)
    result = echo_experiment.Result(echo_experiment.Settings(own=True), found)
    files = {name: data for name, data in export.everything(result).items() if name != "settings.json"}
    return Outcome(files, result.summary, result.ok)
