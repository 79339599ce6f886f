"""The three papers' claims, each judged by running its experiment now."""

import html
from dataclasses import dataclass

from adaptcore import catalog
from adaptcore.core import progress
from adaptcore.files.locations import plotly_script
from adaptcore.ica.claims import PAPER as ICA
from adaptcore.lab import links
from adaptcore.lab.caching import shared
from adaptcore.lab.settings import BaseSettings
from adaptcore.lab.study import Claim, Result, Table, Verdict
from adaptcore.mca.claims import PAPER as MCA
from adaptcore.reports import export
from adaptcore.sparse.claims import PAPER as SPARSE

PAPERS = {"mca": MCA, "ica": ICA, "sparse": SPARSE}


@dataclass(frozen=True)
class Finding:
    claim: Claim
    found: str
    verdict: Verdict


@shared(128)
def _result(settings: BaseSettings) -> Result:
    return catalog.run(settings)


def check(key: str) -> list[Finding]:
    """One paper's findings."""
    claims, findings = PAPERS[key].claims, []
    for i, claim in enumerate(claims):
        with progress.part(i, len(claims), f"Checking {claim.where}"):
            findings.append(Finding(claim, *claim.judge(*map(_result, claim.experiments))))
    return findings


def table(findings: list[Finding]) -> Table:
    return {
        "where": [finding.claim.where for finding in findings],
        "the paper says": [finding.claim.says for finding in findings],
        "we compute": [finding.found for finding in findings],
        "verdict": [str(finding.verdict) for finding in findings],
        "link": [links.to_link(finding.claim.experiments[0]) for finding in findings],
    }


def reproduce() -> dict[str, bytes]:
    """Every experiment's files, the verdicts as CSV, and an index page; by relative path."""
    files, folders, sections = {"plotly.min.js": plotly_script().read_bytes()}, dict[BaseSettings, str](), []
    for i, (key, paper) in enumerate(PAPERS.items()):
        with progress.part(i, len(PAPERS), paper.title):
            findings = check(key)
        for settings in dict.fromkeys(settings for claim in paper.claims for settings in claim.experiments):
            folders[settings] = folder = f"{len(folders) + 1:02}-{settings.page}"
            files |= {
                f"{folder}/{name}": data
                for name, data in export.everything(_result(settings), "../plotly.min.js").items()
            }
        verdicts = table(findings)
        files[f"claims-{key}.csv"] = export.to_csv(verdicts)
        verdicts["link"] = [
            " ".join(
                f'<a href="{folders[settings]}/figures.html">{folders[settings][:2]}</a>'
                for settings in finding.claim.experiments
            )
            for finding in findings
        ]
        remarks = "".join(f"<li>{html.escape(remark)}</li>" for remark in paper.remarks)
        sections.append(
            f"<h2>{html.escape(paper.title)}</h2><p>{html.escape(paper.citation)}</p> "
            f"{export.html_table(verdicts, ['link'])}<ul>{remarks}</ul>"
        )
    return files | {"index.html": export.html_page("The papers, checked", "".join(sections))}
