"""What each subcommand of adaptcore computes."""

import argparse
from collections.abc import Mapping

from adaptcore import catalog, export, links, papers
from adaptcore.errors import InputError
from adaptcore.files import read_file
from adaptcore.ica import separation
from adaptcore.montecarlo import gather
from adaptcore.sparse import echo_experiment
from adaptcore.sparse.identify import identify_system

Outcome = tuple[Mapping[str, bytes], str, bool]  # the files, a summary, and whether to trust them


def separate(args: argparse.Namespace) -> Outcome:
    mirror = [number - 1 for number in args.mirror]
    if not all(0 <= index < len(args.pictures) for index in mirror):
        raise InputError(f"--mirror must be between 1 and {len(args.pictures)}.")
    found = separation.separate_images(args.pictures, not args.no_align, args.method, mirror, args.linear)
    indices = range(len(found.sources))
    files = dict(zip(map(found.file_name, indices), gather(found.png, indices, stage="Encoding"), strict=True))
    return files, "\n".join([found.verdict, *found.notes]), found.related and found.converged


def identify(args: argparse.Namespace) -> Outcome:
    found = identify_system(args.played, args.recorded, args.taps)
    result = echo_experiment.Result(echo_experiment.Settings(view="recordings", own=True), found)
    files = {name: data for name, data in export.everything(result).items() if name != "settings.json"}
    return files, result.summary, result.ok


def run(args: argparse.Namespace) -> Outcome:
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


def reproduce(args: argparse.Namespace) -> Outcome:
    files = papers.reproduce()
    lines = [
        f"{key:7}{finding.claim.where:28}{finding.verdict}" for key in papers.PAPERS for finding in papers.check(key)
    ]
    return files, "\n".join(lines), True
