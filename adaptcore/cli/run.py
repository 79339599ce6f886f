"""adaptcore run"""

import argparse
from pathlib import Path
from typing import Any

from adaptcore import catalog
from adaptcore.cli.outcome import Outcome
from adaptcore.core.errors import InputError
from adaptcore.files import read_file
from adaptcore.lab import links
from adaptcore.lab.settings import BaseSettings
from adaptcore.reports import export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("settings", metavar="LINK_OR_SETTINGS_JSON")
    parser.add_argument(
        "--upload", type=Path, action="append", default=[], metavar="FILE", help="a file that was uploaded, in order"
    )


def opened(args: argparse.Namespace) -> tuple[BaseSettings, list[Any]]:
    """The settings, and the uploads that they need."""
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
    return settings, [catalog.experiment_for(settings).read(read_file(path)) for path in args.upload]


def run(args: argparse.Namespace) -> Outcome:
    result = catalog.run(*opened(args))
    return Outcome(export.everything(result), result.summary, result.ok)
