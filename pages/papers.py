from functools import partial

import streamlit as st

from adaptcore.lab import links
from adaptcore.lab.study import Verdict
from adaptcore.reports import export, papers
from adaptcore.ui import chrome, sharing

COLOURS = {
    Verdict.REPRODUCED: "green",
    Verdict.TREND: "blue",
    Verdict.NOT_REPRODUCED: "orange",
    Verdict.MISSING: "gray",
}

st.title("The papers, checked")
st.markdown(
    "Each verdict is worked out from numbers computed now. Our copies of the papers lack their figures and most "
    "parameter values, so *not reproduced* means only that our reconstruction, with our settings, "
    "gives something else. "
    "A figure with ± or a range comes with its 95% confidence interval. "
    "Each link opens an experiment, whose page explains the symbols."
)

for (key, paper), tab in zip(
    papers.PAPERS.items(), st.tabs([paper.title for paper in papers.PAPERS.values()]), strict=True
):
    with chrome.working(key):
        findings = papers.check(key)
    with tab:
        st.caption(paper.citation)
        for finding in findings:
            claim = finding.claim
            card = st.container(border=True, gap="xsmall")
            says, found, outcome = card.columns([3, 4, 1.7])
            says.markdown(f"**{claim.where}.** {claim.says}")
            found.markdown(f"**We compute:** {finding.found}")
            outcome.markdown(f":{COLOURS[finding.verdict]}-badge[{finding.verdict}]")
            experiments = card.container(horizontal=True, gap="xsmall")
            for settings, label in zip(claim.experiments, papers.labels(claim), strict=True):
                experiments.page_link(
                    f"pages/{settings.page.replace('-', '_')}.py",
                    label=label,
                    icon=":material/arrow_forward:",
                    query_params=links.to_query(settings) | {"claim": papers.claim_id(key, claim)},
                )
        st.subheader("Misprints, and what we reconstructed")
        st.markdown("\n".join(f"- {remark}" for remark in paper.remarks))
        sharing.download(
            f"claims-{key}.csv", partial(export.to_csv, papers.table(key, findings, sharing.base_address()))
        )
