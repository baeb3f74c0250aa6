"""Round automatically chosen values, such as learning rates, to numbers that are easy to read and to type."""

import math
from collections.abc import Callable

_STOP_MANTISSAS = (1, 1.5, 2, 3, 5, 7)  # nearly evenly spaced on a logarithmic scale


def round_significant(value: float, direction: Callable[[float], int] = math.floor, digits: int = 2) -> float:
    """Round `value` to `digits` significant digits with `direction`, such as `math.floor` or `math.ceil`."""
    # Binary noise is removed first. Otherwise 0.3 / 3 would be rounded down to below 0.1.
    mantissa, exponent = f"{value:.12e}".split("e")
    significand = direction(float(f"{mantissa}e{digits - 1}"))
    return float(f"{significand}e{int(exponent) - digits + 1}")


def list_log_stops(lowest_exponent: int, highest_exponent: int) -> tuple[float, ...]:
    """Return round numbers from 10 ** `lowest_exponent` to 10 ** `highest_exponent` inclusive."""
    exponents = range(lowest_exponent, highest_exponent)
    stops = [float(f"{mantissa}e{exponent}") for exponent in exponents for mantissa in _STOP_MANTISSAS]
    return (*stops, float(f"1e{highest_exponent}"))
