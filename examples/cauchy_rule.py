"""Your own error weighting, raced on the sparse-filter page: adaptcore --rule examples/cauchy_rule.py"""


def weight(e: float, beta: float) -> float:
    """M(e) for the Cauchy loss log(1 + βe²). It falls off slowly, so no sample is ever quite ignored."""
    return 1 / (1 + beta * e * e)
