"""adaptcore separate: hands the files over by their kind."""

import argparse
from pathlib import Path

from adaptcore.cli import separate_pictures, separate_signals
from adaptcore.cli.outcome import Outcome
from adaptcore.core.errors import InputError
from adaptcore.files import audio, tables

KINDS = {"pictures": separate_pictures, "sound and tables": separate_signals}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE")
    for kind, module in KINDS.items():
        module.add_arguments(parser.add_argument_group(f"for {kind}"))


def run(args: argparse.Namespace) -> Outcome:
    signals = any(audio.is_sound(path.name) or tables.is_table(path.name) for path in args.inputs)
    own, other = reversed(KINDS) if signals else KINDS
    KINDS[other].add_arguments(parser := argparse.ArgumentParser())
    for name, default in vars(parser.parse_args([])).items():
        if getattr(args, name) != default:
            raise InputError(f"--{name.replace('_', '-')} is for {other}, not for {own}.")
    return KINDS[own].run(args)
