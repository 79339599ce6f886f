"""The rule and its symbols, as the three minor-component pages explain them."""

RULE = r"W \leftarrow W + \eta\,\bigl[\,W W^{\top} R W - R W\,(2 W^{\top} W - D)\,\bigr]\,D^{-p}"
SYMBOLS = {
    "x, n": "one sample of the data, and the number of entries in it.",
    "R, R̂": "the data's correlation matrix E[x xᵀ], and its running estimate from the samples so far.",
    "λ, u": "an eigenvalue of R, and its eigenvector: the data's variance along an axis, and that axis.",
    "Minor components": "the r eigenvectors with the smallest λ: the directions in which the data vary least.",
    "W, w, r": "the matrix that learns, one of its columns, and how many it has. ‖w‖ is a column's length.",
    "D, d": "a diagonal matrix of increasing weights, and one of them. The largest d takes the smallest λ.",
    "η": "the learning rate: the size of each step.",
    "p": "the weighting exponent: a column learns at the rate η·d^(−p).",
}
CURVE_SYMBOLS = {
    "Direction cosine": "the cosine of the angle between a column and its minor component.",
    "Rayleigh quotient": "the data's variance along a column. Eq. 20 is the same, times the column's squared length.",
    "k": "the number of the step.",
    "DM, NM, EM": "the direction cosine, the norm ‖w‖ and eq. 20's eigenvalue, each averaged over the columns.",
}
TABLE_SYMBOLS = {
    "Total least squares": (
        "the plane from which the rows' distances, at right angles, are least. It suits errors of one size in all "
        "columns. Ours: it is found directly as the rule's fixed point, about the mean, so p and η play no part."
    ),
    "Normal": "the direction at right angles to the plane: the table's minor component.",
    "Ordinary least squares": "the usual regression, which takes every column but the last as exact.",
    "RMS": "the root of the mean square.",
    "±": "a 95% confidence interval, from leaving out each of up to 30 runs of rows in turn.",
}
SIMULATION_SYMBOLS = {
    "W\\*": "the solution: each column is its minor component, at length √d.",
    "Trial": "one run with its own random start and samples. Red lines are trials that diverged.",
    "Bands, ±": (
        "95% confidence intervals. A band is that of the mean over the trials that did not diverge; it is too narrow "
        "just as they converge, where a rare slow trial would move the mean."
    ),
    "Exact limit": "ours, not the paper's: the largest η at which W\\* attracts nearby W, for a known R.",
    "Theory": (
        "ours. With R known, the rate at which a small distance falls, drawn from where the distance is first "
        "below 0.01. Otherwise the error of R̂'s own eigenvectors, which W cannot beat."
    ),
}

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def subscript(number: int) -> str:
    return str(number).translate(_SUBSCRIPTS)
