"""Measure how often the import checks catch a seeded defect, and how often they ask about a clean table.

Usage: python -m benchmarks.import_checks DIRECTORY [--seed N] [--verbose]

Each CSV file in DIRECTORY must have numeric columns and a last column of 0s and 1s. The columns are renamed to
meaningless words. A defect is harmful if, read as it is written, it moves a weight by two standard errors.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from logreg_core import CollinearityError, Fit, SeparationError, fit_exact, sigmoid
from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.errors import AmbiguousInputError, InputError
from logreg_lab.readers.reader import read_table

HARMFUL_SHIFT = 2  # standard errors
LABEL = "zib"
FEATURE_NAMES = ("wug", "dax", "blick", "toma", "fep", "koba", "zav", "lorp")

type Defect = Callable[[pd.DataFrame, Fit, np.random.Generator], pd.DataFrame]


def corrupt_cells(choices: tuple[float, ...], shares: tuple[float, float], is_factor: bool) -> Defect:
    """Return a defect that multiplies, or replaces, a share of one column's cells by one of `choices`."""

    def apply(frame: pd.DataFrame, _: Fit, rng: np.random.Generator) -> pd.DataFrame:
        name, number = rng.choice(frame.columns[:-1]), rng.choice(choices)
        rows = rng.choice(len(frame), max(1, round(rng.uniform(*shares) * len(frame))), replace=False)
        values = frame[name].to_numpy(float, copy=True)
        values[rows] = np.round(values[rows] * number, 10) if is_factor else number
        return frame.assign(**{name: values})

    return apply


def add_probability(frame: pd.DataFrame, fit: Fit, rng: np.random.Generator) -> pd.DataFrame:
    probability = sigmoid(frame.iloc[:, :-1].to_numpy(float) @ fit.w + fit.b)
    return frame.assign(extra=probability.round(rng.choice([3, 5, 12])))


def add_label_source(frame: pd.DataFrame, _: Fit, rng: np.random.Generator) -> pd.DataFrame:
    """Add a measurement from which the label was cut."""
    distance = np.abs(rng.normal(0, 15, len(frame))) + 0.1
    return frame.assign(extra=(100 + np.where(frame[LABEL] == 1, distance, -distance)).round(1))


DEFECTS: dict[str, Defect] = {
    "missing-value code": corrupt_cells((999, 9999, 99999, 888888, 12345, -99, -999, 99, -1), (0.01, 0.1), False),
    "typo in one cell": corrupt_cells((10, 100, 1000), (0, 0), True),
    "other unit": corrupt_cells((10, 12, 60, 100, 1000, 0.01, 0.001), (0.02, 0.2), True),
    "saved probability": add_probability,
    "label cut from a column": add_label_source,
}


def fit_frame(frame: pd.DataFrame) -> Fit | None:
    try:
        return fit_exact(frame.drop(columns=LABEL).to_numpy(float), frame[LABEL])
    except SeparationError, CollinearityError:
        return None


def find_question(frame: pd.DataFrame) -> str | None:
    """Return the question that `frame` raises, if any."""
    try:
        build_dataset(read_table(frame.to_csv(index=False).encode()), ColumnConfig(label=LABEL))
    except AmbiguousInputError as question:
        return str(question)
    except InputError:
        return None
    return None


def is_harmful(clean_fit: Fit, frame: pd.DataFrame) -> bool:
    fit = fit_frame(frame)
    if fit is None:
        return True
    shifts = np.abs(fit.w[: len(clean_fit.w)] - clean_fit.w) / clean_fit.standard_errors[:-1]
    return bool(shifts.max() > HARMFUL_SHIFT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the questions about clean tables, and the misses")
    args = parser.parse_args()
    paths, rng = sorted(args.directory.glob("*.csv")), np.random.default_rng(args.seed)
    asked_count, harmful, caught = 0, Counter[str](), Counter[str]()
    for path in paths:
        frame = pd.read_csv(path)
        frame.columns = [*FEATURE_NAMES[: frame.shape[1] - 1], LABEL]
        if question := find_question(frame):
            asked_count += 1
            if args.verbose:
                print(f"asked: {path.name}: {question}")
            continue  # any defect would count as caught
        clean_fit = fit_frame(frame)
        if clean_fit is None or clean_fit.standard_errors is None:
            continue
        for kind, add_defect in DEFECTS.items():
            damaged = add_defect(frame, clean_fit, rng)
            if is_harmful(clean_fit, damaged):
                name = next(name for name in damaged if name not in frame or (damaged[name] != frame[name]).any())
                is_caught = f"“{name}”" in (find_question(damaged) or "")
                harmful[kind] += 1
                caught[kind] += is_caught
                if args.verbose and not is_caught:
                    changed = damaged[name][damaged[name] != frame.get(name)]
                    print(f"missed: {path.name}: {kind}, {len(changed)} cells from {changed.min()} to {changed.max()}")
    print(f"Clean tables that raise a question: {asked_count} of {len(paths)} ({asked_count / len(paths):.1%})")
    for kind, count in harmful.items():
        print(f"  {kind}: {caught[kind]} of {count}")
    share = caught.total() / harmful.total()
    print(f"Harmful defects whose column is asked about: {caught.total()} of {harmful.total()} ({share:.1%})")


if __name__ == "__main__":
    main()
