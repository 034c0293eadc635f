"""Rejection rates of default 5% tests under true null hypotheses.

Each module other than `harness` holds one group of designs, in a list named DESIGNS.
"""
