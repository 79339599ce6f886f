"""The rule and its symbols, as the three minor-component pages explain them."""

RULE = r"W \leftarrow W + \eta\,\bigl[\,W W^{\top} R W - R W\,(2 W^{\top} W - D)\,\bigr]\,D^{-p}"
SYMBOLS = {
    "W, w": "the matrix that learns, and one of its r columns.",
    "R, R̂": "the data's correlation matrix, and its running estimate.",
    "λ, u": "an eigenvalue of R, and its eigenvector. Those with the smallest λ are the minor components.",
    "D, d": "a diagonal matrix of increasing weights, and one of them. The largest d takes the smallest λ.",
    "η": "the learning rate.",
    "p": "the weighting exponent: a column learns at the rate η·d^(−p).",
}
