from functools import partial

import numpy as np
import pytest

from logreg_core import cost, fit_exact, gradient_descent


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [1, 2]}, "reshape"),
        ({"X": [[1], [1, 2]]}, "rectangular"),
        ({"X": [[1], [np.nan]]}, r"X\[1, 0\] is nan"),
        ({"X": np.empty((0, 1)), "y": []}, "no rows"),
        ({"y": [[0], [1]]}, "one label per row"),
        ({"y": [1, 2]}, r"y\[1\] is 2"),
        ({"y": [0, np.nan]}, "only 0 and 1"),
        ({"w": [1, 2]}, "one weight per column"),
        ({"b": np.inf}, "finite"),
        ({"learning_rate": 0}, "above 0"),
        ({"iterations": 2.5}, "whole number"),
        ({"l2": -1}, "0 or more"),
        ({"l1": -1}, "l1"),
        ({"solver": "sgd"}, "one of descent"),
        ({"batch_size": 0}, "1 or more"),
        ({"seed": 0.5}, "whole"),
    ],
)
def test_invalid_argument_raises_a_specific_error(arguments, message):
    with pytest.raises(ValueError, match=message):
        gradient_descent(**{"X": [[1], [2]], "y": [0, 1]} | arguments)


@pytest.mark.parametrize("function", [fit_exact, gradient_descent, partial(cost, w=[0], b=0)])
@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan], [1, np.inf], ["a", 1]])
def test_invalid_weights_are_rejected(function, weights):
    with pytest.raises(ValueError, match="weights must"):
        function([[1], [2]], [0, 1], weights=weights)
