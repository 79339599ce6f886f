"""The adaptcore command."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import adaptcore
from adaptcore import progress, startup
from adaptcore.errors import InputError
from adaptcore.locations import APP_FOLDER

DOUBTFUL, REFUSED = 1, 2  # exit codes


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="adaptcore", description="Without a command, starts the app.")
    parser.add_argument("--version", action="version", version=adaptcore.__version__)
    parser.add_argument("--port", type=int, help="by default 8501, or the next one that is free")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on; 0.0.0.0 lets other computers in")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(title="commands", dest="command")

    separate = commands.add_parser("separate", help="separate 2 to 6 mixed pictures")
    separate.add_argument("pictures", nargs="+", type=Path, metavar="PICTURE")
    separate.add_argument("--no-align", action="store_true", help="take the pictures as aligned already")
    separate.add_argument("--method", default="edges", help="edges, or pixels: the paper's method")
    separate.add_argument(
        "--mirror", type=int, action="append", default=[], metavar="N", help="flip the Nth picture left to right"
    )
    separate.add_argument("--linear", action="store_true", help="undo the sRGB gamma first")

    identify = commands.add_parser("identify", help="find the echo path between two recordings")
    identify.add_argument("played", type=Path, metavar="INPUT")
    identify.add_argument("recorded", type=Path, metavar="OUTPUT")
    identify.add_argument("--taps", type=int, default=128, metavar="N", help="length of the response (default 128)")

    run = commands.add_parser("run", help="run a share link or a settings.json")
    run.add_argument("settings", metavar="LINK_OR_SETTINGS_JSON")
    run.add_argument(
        "--upload", type=Path, action="append", default=[], metavar="FILE", help="a file that was uploaded, in order"
    )

    reproduce = commands.add_parser("reproduce", help="check every claim of the three papers")

    for command in (separate, identify, run, reproduce):
        command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="folder for the results")
        command.add_argument("--force", action="store_true", help="replace files that are already there")
    return parser


def _serve(args: argparse.Namespace) -> None:
    startup.load_streamlit()
    from streamlit.web.cli import main as streamlit

    options = [f"--server.address={args.host}", f"--server.headless={args.no_browser}"]
    options += [] if args.port is None else [f"--server.port={args.port}"]
    streamlit(["run", str(APP_FOLDER / "app.py"), *options], prog_name="streamlit")


def _save(files: Mapping[str, bytes], folder: Path, force: bool) -> None:
    try:
        for name, data in files.items():
            if not force and (folder / name).exists() and (folder / name).read_bytes() != data:
                raise InputError(f"{folder / name} exists already. Choose another folder, or add --force.")
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        raise InputError(f"{error.filename} cannot be written: {error.strerror}.") from None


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
    args = _parser().parse_args(argv)
    if args.command is None:
        _serve(args)
        return 0
    startup.load_algorithms()
    from adaptcore import commands

    try:
        with progress.watch(_Progress()):
            files, summary, ok = getattr(commands, args.command)(args)
        _save({"summary.txt": f"{summary}\n".encode(), **files}, args.output, args.force)
    except InputError as error:
        print(f"{'adaptcore: ' + str(error):66}", file=sys.stderr)
        return REFUSED
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a Windows pipe cannot hold η
    print(f"{summary:66}\nWrote {args.output}")
    return 0 if ok else DOUBTFUL
