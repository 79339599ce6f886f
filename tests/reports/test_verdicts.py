import pytest

from adaptcore import catalog
from adaptcore.lab import links
from adaptcore.lab.study import Verdict
from adaptcore.reports import papers

YES, TREND, NO, MISSING = Verdict

VERDICTS = {
    "mca": {
        "Fig. 1, remark 3": TREND,
        "Fig. 2, eq. 17": NO,
        "Remark 5, spread": TREND,
        "Remark 5, advice": NO,
        "Fig. 3": YES,
        "Fig. 4, theorems 1–2": YES,
        "Fig. 5": YES,
        "Fig. 6": YES,
        "Fig. 7": NO,
        "Example 1": TREND,
        "Fig. 8–10, order": YES,
        "Fig. 8–9, swing": NO,
        "Example 2": NO,
        "Fig. 11, Table 1": TREND,
    },
    "ica": {
        "Fig. 1–4": YES,
        "Table 1": YES,
        "Tables 1–2, values": MISSING,
        "Table 2": YES,
        "Table 2, section 4": YES,
        "Section 3.2": YES,
        "Eq. 12": TREND,
    },
}


@pytest.mark.parametrize("key", VERDICTS)
def test_every_verdict(key):
    assert {finding.claim.where: finding.verdict for finding in papers.check(key)} == VERDICTS[key]


@pytest.mark.parametrize("key", papers.PAPERS)
def test_a_claim_links_to_all_its_experiments_and_is_named_there(key):
    claims = papers.PAPERS[key].claims
    findings = [papers.Finding(claim, "", YES) for claim in claims]
    assert "8501" not in str(papers.table(key, findings))
    for claim, cell in zip(claims, papers.table(key, findings, "https://example.org/app")["link"], strict=True):
        assert [links.from_link(link, catalog.KINDS) for link in cell.split()] == list(claim.experiments)
        assert len(set(papers.labels(claim))) == len(claim.experiments)
        for link, settings in zip(cell.split(), claim.experiments, strict=True):
            identifier = link.rpartition("&claim=")[2]
            assert link.startswith("https://example.org/app/")
            assert claim.says in papers.announcement(identifier, settings)
            assert not papers.announcement(identifier, settings.but(seed=12345))
