"""The adaptcore command."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import adaptcore
from adaptcore import catalog, export, links, papers, progress, samples
from adaptcore.errors import InputError
from adaptcore.files import read_file
from adaptcore.ica import separation
from adaptcore.montecarlo import gather
from adaptcore.sparse import echo_experiment
from adaptcore.sparse.identify import identify_system

DOUBTFUL, REFUSED = 1, 2  # exit codes

Outcome = tuple[Mapping[str, bytes], str, bool]  # the files, a summary, and whether to trust them


def _separate(args: argparse.Namespace) -> Outcome:
    mirror = [number - 1 for number in args.mirror]
    if not all(0 <= index < len(args.pictures) for index in mirror):
        raise InputError(f"--mirror must be between 1 and {len(args.pictures)}.")
    found = separation.separate_images(args.pictures, not args.no_align, args.method, mirror, args.linear)
    indices = range(len(found.sources))
    files = dict(zip(map(found.file_name, indices), gather(found.png, indices, stage="Encoding"), strict=True))
    return files, "\n".join([found.verdict, *found.notes]), found.related and found.converged


def _identify(args: argparse.Namespace) -> Outcome:
    found = identify_system(args.played, args.recorded, args.taps)
    result = echo_experiment.Result(echo_experiment.Settings(view="recordings", own=True), found)
    files = {name: data for name, data in export.everything(result).items() if name != "settings.json"}
    return files, result.summary, result.ok


def _run(args: argparse.Namespace) -> Outcome:
    source = args.settings
    if "://" in source or "?" in source or source.strip("/") in catalog.KINDS:
        settings = links.from_link(source, catalog.KINDS)
    else:
        settings = links.from_json(read_file(source).data, catalog.KINDS)
    if settings.needs_uploads != bool(args.upload):
        raise InputError(
            "These settings were made with uploads, which are not part of them: give each with --upload."
            if settings.needs_uploads
            else "These settings use no upload."
        )
    result = catalog.run(settings, [catalog.experiment_for(settings).read(read_file(path)) for path in args.upload])
    return export.everything(result), result.summary, result.ok


def _reproduce(args: argparse.Namespace) -> Outcome:
    files = papers.reproduce()
    lines = [
        f"{key:7}{finding.claim.where:28}{finding.verdict}" for key in papers.PAPERS for finding in papers.check(key)
    ]
    return files, "\n".join(lines), True


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="adaptcore", description="Without a command, starts the app.")
    parser.add_argument("--version", action="version", version=adaptcore.__version__)
    parser.add_argument("--port", type=int, help="by default 8501, or the next one that is free")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on; 0.0.0.0 lets other computers in")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(title="commands")

    separate = commands.add_parser("separate", help="separate 2 to 6 mixed pictures")
    separate.add_argument("pictures", nargs="+", type=Path, metavar="PICTURE")
    separate.add_argument("--no-align", action="store_true", help="take the pictures as aligned already")
    separate.add_argument("--method", choices=separation.METHODS, default="edges", help="pixels is the paper's method")
    separate.add_argument(
        "--mirror", type=int, action="append", default=[], metavar="N", help="flip the Nth picture left to right"
    )
    separate.add_argument("--linear", action="store_true", help="undo the sRGB gamma first")
    separate.set_defaults(command=_separate)

    identify = commands.add_parser("identify", help="find the echo path between two recordings")
    identify.add_argument("played", type=Path, metavar="INPUT")
    identify.add_argument("recorded", type=Path, metavar="OUTPUT")
    identify.add_argument("--taps", type=int, default=128, metavar="N", help="length of the response (default 128)")
    identify.set_defaults(command=_identify)

    run = commands.add_parser("run", help="run a share link or a settings.json")
    run.add_argument("settings", metavar="LINK_OR_SETTINGS_JSON")
    run.add_argument(
        "--upload", type=Path, action="append", default=[], metavar="FILE", help="a file that was uploaded, in order"
    )
    run.set_defaults(command=_run)

    reproduce = commands.add_parser("reproduce", help="check every claim of the three papers")
    reproduce.set_defaults(command=_reproduce)

    for command in (separate, identify, run, reproduce):
        command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="folder for the results")
        command.add_argument("--force", action="store_true", help="replace files that are already there")
    return parser


def _serve(args: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    options = [f"--server.address={args.host}", f"--server.headless={args.no_browser}"]
    options += [] if args.port is None else [f"--server.port={args.port}"]
    streamlit(["run", str(samples.APP_FOLDER / "app.py"), *options], prog_name="streamlit")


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
    if "command" not in args:
        _serve(args)
        return 0
    try:
        with progress.watch(_Progress()):
            files, summary, ok = args.command(args)
        _save({"summary.txt": f"{summary}\n".encode(), **files}, args.output, args.force)
    except InputError as error:
        print(f"{'adaptcore: ' + str(error):66}", file=sys.stderr)
        return REFUSED
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a Windows pipe cannot hold η
    print(f"{summary:66}\nWrote {args.output}")
    return 0 if ok else DOUBTFUL
