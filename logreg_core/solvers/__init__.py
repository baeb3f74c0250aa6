"""Solvers that find the exact optimum, or prove that there is no unique one.

The entry points are `exact.fit_exact` and `firth.fit_firth`. All the solvers share the loop in newton_loop.py.
"""
