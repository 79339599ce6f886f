"""The adaptcore command: starts the app, or hands over to a subcommand's module."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import adaptcore
from adaptcore.cli import console, serve
from adaptcore.core import progress
from adaptcore.core.errors import InputError
from adaptcore.files import saving

DOUBTFUL, REFUSED, INTERRUPTED = 1, 2, 130  # exit codes
RULE_HELP = "a Python file whose weight(e) races on the sparse-filter page"

# Each is a module here, with `add_arguments(parser)` and `run(args) -> Outcome`.
COMMANDS = {
    "separate": "separate mixed pictures, channels of sound, or the columns of a table",
    "identify": "find the echo path between two recordings",
    "run": "run a share link or a settings.json",
    "sweep": "vary one or two settings of a share link or a settings.json",
    "reproduce": "check every claim of the three papers",
}


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="adaptcore", description="Without a command, starts the app.")
    parser.add_argument("--version", action="version", version=adaptcore.__version__)
    serve.add_arguments(parser)
    parser.add_argument("--rule", type=Path, metavar="FILE", help=RULE_HELP)
    commands = parser.add_subparsers(title="commands", dest="command")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose)
        if name in argv:  # only then, because a command's module loads the algorithms
            module = import_module(f"adaptcore.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
        if name in ("run", "sweep"):  # so that it may also follow the command
            command.add_argument("--rule", type=Path, metavar="FILE", default=argparse.SUPPRESS, help=RULE_HELP)
        command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="folder for the results")
        command.add_argument("--force", action="store_true", help="replace the results of an earlier run")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    console.spell_what_cannot_be_shown()
    argv = sys.argv[1:] if argv is None else argv
    try:
        with console.quitting_at_once(INTERRUPTED):
            args = _parser(argv).parse_args(argv)
            if args.rule:
                import_module("adaptcore.sparse.own_rule").use(args.rule)
        if args.command is None:
            serve.run(args)
            return 0
        return _run(args)
    except KeyboardInterrupt:
        console.complain(console.STOPPED)
        return INTERRUPTED
    except (InputError, OSError) as error:
        console.complain(str(error))
    except MemoryError:
        console.complain("This job needs more memory than is free.")
    return REFUSED


def _run(args: argparse.Namespace) -> int:
    with console.quitting_at_once(INTERRUPTED), progress.watch(console.Progress()):
        outcome = args.run(args)
    files = {"summary.txt": f"{outcome.summary}\n".encode(errors="replace"), **outcome.files}
    given = [item for value in vars(args).values() for item in (value if isinstance(value, list) else [value])]
    saving.save(files, args.output, args.force, inputs=[item for item in given if isinstance(item, Path)])
    console.say(f"{outcome.summary}\nWrote {args.output}")
    return 0 if outcome.ok else DOUBTFUL
