"""adaptcore separate, given sound or a table."""

import argparse

from adaptcore.cli.outcome import Outcome
from adaptcore.core.errors import InputError
from adaptcore.files import read_file
from adaptcore.files.tables import position
from adaptcore.ica import signal_experiment
from adaptcore.reports import export
from adaptcore.tools.signals import channels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listed = {"action": "extend", "type": lambda text: text.split(","), "default": []}
    parser.add_argument("--columns", metavar="A,B", help="the channels to unmix, by name or number", **listed)  # type: ignore[arg-type]
    parser.add_argument("--drop", metavar="N,M", help="also write the channels without these components", **listed)  # type: ignore[arg-type]
    parser.add_argument("--components", type=int, default=0, metavar="N", help="by default, all that there are")


def run(args: argparse.Namespace) -> Outcome:
    if not all(number.strip().isdecimal() for number in args.drop):
        raise InputError(f"--drop takes the numbers of components, not {','.join(args.drop)}.")
    inputs = [channels.read(read_file(path)) for path in args.inputs]
    settings = signal_experiment.Settings(
        own=True,
        columns=tuple(position(channels.names_in(inputs), text, inputs[0].name) + 1 for text in args.columns),
        drop=tuple(map(int, args.drop)),
        components=args.components,
    )
    result = signal_experiment.run(settings, inputs)
    return Outcome(export.everything(result), result.summary, result.ok)
