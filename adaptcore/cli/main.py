"""The adaptcore command: starts the app, or hands over to a subcommand's module."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import adaptcore
from adaptcore.cli import serve
from adaptcore.cli.outcome import save
from adaptcore.core import progress
from adaptcore.core.errors import InputError

DOUBTFUL, REFUSED = 1, 2  # exit codes

# Each is a module here, with `add_arguments(parser)` and `run(args) -> Outcome`.
COMMANDS = {
    "separate": "separate 2 to 6 mixed pictures",
    "identify": "find the echo path between two recordings",
    "run": "run a share link or a settings.json",
    "reproduce": "check every claim of the three papers",
}


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="adaptcore", description="Without a command, starts the app.")
    parser.add_argument("--version", action="version", version=adaptcore.__version__)
    serve.add_arguments(parser)
    commands = parser.add_subparsers(title="commands", dest="command")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose)
        if name in argv:  # only then, because a command's module loads the algorithms
            module = import_module(f"adaptcore.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
        command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="folder for the results")
        command.add_argument("--force", action="store_true", help="replace files that are already there")
    return parser


class _Progress:
    """One line that rewrites itself on a terminal; a line for each stage in a log."""

    stage = ""

    def __call__(self, fraction: float, stage: str) -> None:
        if sys.stderr.isatty():
            print(f"{fraction:4.0%} {stage[:60]:60}", end="\r", file=sys.stderr)
        elif stage != self.stage:
            print(f"{fraction:4.0%} {stage}", file=sys.stderr)
        self.stage = stage


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    args = _parser(argv).parse_args(argv)
    if args.command is None:
        serve.run(args)
        return 0
    try:
        with progress.watch(_Progress()):
            outcome = args.run(args)
        save(outcome, args.output, args.force)
    except InputError as error:
        print(f"{'adaptcore: ' + str(error):66}", file=sys.stderr)
        return REFUSED
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a Windows pipe cannot hold η
    print(f"{outcome.summary:66}\nWrote {args.output}")
    return 0 if outcome.ok else DOUBTFUL
