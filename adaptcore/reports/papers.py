"""The three papers' claims, each judged by running its experiment now."""

import html
from dataclasses import dataclass

from adaptcore import catalog
from adaptcore.core import progress
from adaptcore.files.locations import plotly_script
from adaptcore.ica.claims import PAPER as ICA
from adaptcore.lab import links
from adaptcore.lab.caching import shared
from adaptcore.lab.settings import BaseSettings, write
from adaptcore.lab.study import Claim, Result, Table, Verdict
from adaptcore.mca.claims import PAPER as MCA
from adaptcore.reports import export, markup
from adaptcore.sparse.claims import PAPER as SPARSE

PAPERS = {"mca": MCA, "ica": ICA, "sparse": SPARSE}
MOST_NAMED = 3  # settings in a link's label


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


def claim_id(key: str, claim: Claim) -> str:
    return f"{key}-{list(PAPERS[key].claims).index(claim) + 1}"


_CLAIMS = {claim_id(key, claim): (paper, claim) for key, paper in PAPERS.items() for claim in paper.claims}


def labels(claim: Claim) -> list[str]:
    """A name for each of a claim's experiments: the settings in which it differs from the others."""
    values = [settings.values() for settings in claim.experiments]
    varied = [name for name in values[0] if any(other.get(name) != values[0][name] for other in values)]
    if not 0 < len(varied) <= MOST_NAMED:
        return [f"Experiment {i + 1}" for i in range(len(values))] if values[1:] else ["Open the experiment"]
    symbols = {name: claim.experiments[0].spec(name).label.partition(" · ")[0] for name in varied}
    return [", ".join(f"{symbols[name]} = {_brief(own.get(name))}" for name in varied) for own in values]


def _brief(value: object) -> str:
    return (f"{write(value[0])} … {write(value[-1])}" if value and isinstance(value, tuple) else write(value)) or "none"


def announcement(identifier: str, settings: BaseSettings) -> str:
    """What a page says when a claim's link has opened it; nothing once the settings are no longer that claim's."""
    paper, claim = _CLAIMS.get(identifier, (None, None))
    if not (paper and claim and settings in claim.experiments):
        return ""
    count, place = len(claim.experiments), claim.experiments.index(settings) + 1
    which = f"experiment {place} of the {count}" if count > 1 else "the experiment"
    return f"{paper.title}, {claim.where}: “{claim.says}” This is {which} by which we judge that."


def table(key: str, findings: list[Finding], base: str = "") -> Table:
    """A claim's links are separated by spaces. Without the app's address as `base`, they start at its root."""
    claims = [finding.claim for finding in findings]
    return {
        "where": [claim.where for claim in claims],
        "the paper says": [claim.says for claim in claims],
        "we compute": [finding.found for finding in findings],
        "verdict": [str(finding.verdict) for finding in findings],
        "link": [
            " ".join(f"{links.to_link(settings, base)}&claim={claim_id(key, claim)}" for settings in claim.experiments)
            for claim in claims
        ],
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
        verdicts = table(key, findings)
        files[f"claims-{key}.csv"] = export.to_csv(verdicts)
        verdicts["link"] = [
            "<br>".join(
                f'<a href="{folders[settings]}/figures.html">{html.escape(label)}</a>'
                for settings, label in zip(finding.claim.experiments, labels(finding.claim), strict=True)
            )
            for finding in findings
        ]
        remarks = "".join(f"<li>{html.escape(remark)}</li>" for remark in paper.remarks)
        sections.append(
            f"<h2>{html.escape(paper.title)}</h2><p>{html.escape(paper.citation)}</p> "
            f"{markup.html_table(verdicts, ['link'])}<ul>{remarks}</ul>"
        )
    return files | {"index.html": markup.html_page("The papers, checked", "".join(sections))}
