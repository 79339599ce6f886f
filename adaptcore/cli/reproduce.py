"""adaptcore reproduce"""

import argparse

from adaptcore.cli.outcome import Outcome
from adaptcore.reports import papers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes only the output folder."""


def run(args: argparse.Namespace) -> Outcome:
    files = papers.reproduce()
    lines = [
        f"{key:7}{finding.claim.where:28}{finding.verdict}" for key in papers.PAPERS for finding in papers.check(key)
    ]
    return Outcome(files, "\n".join(lines), True)
