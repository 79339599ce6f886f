"""The GRKRSL-SPC paper's experiments."""
