"""The built-in datasets, and the files of a shared directory. Each is read like any upload."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from logreg_lab.data.canvas import CANVAS_CONTENT, CANVAS_NAME
from logreg_lab.data.edit_text import format_edits, parse_edits
from logreg_lab.data.editing import get_editable_rows
from logreg_lab.data.simulation import SimulationConfig, simulate_moons, simulate_ring, simulate_tumors
from logreg_lab.data.source import File, Source

DATA_DIRECTORY_VARIABLE = "LOGREG_LAB_DATA"  # set by `serve --data`


@dataclass(frozen=True)
class Sample:
    """A built-in dataset or a shared file. The texts of a shared file are empty."""

    content: Callable[[], bytes]  # returns the file
    description: str = ""  # one sentence on what a row is, with no row count, since rows can be edited
    lesson: str = ""
    credit: str = ""
    simulate: Callable[[SimulationConfig], bytes] | None = None  # returns the file for another noise or seed

    @classmethod
    def from_simulation(cls, simulate: Callable[[SimulationConfig], bytes], description: str, lesson: str) -> Sample:
        """Return the sample whose file `simulate` generates."""
        return cls(partial(simulate, SimulationConfig()), description, lesson, simulate=simulate)


def _get_six_points() -> bytes:
    return b"x1,x2,y\n0.5,1.5,0\n1,1,0\n1.5,0.5,0\n3,0.5,1\n2,2,1\n1,2.5,1\n"


SAMPLES = {
    "Simulated tumors": Sample.from_simulation(
        simulate_tumors,
        description="Each mark is a simulated tumor, benign or malignant, with its size and the patient's age.",
        lesson="Overlapping classes: the best line still makes mistakes.",
    ),
    "Six points": Sample(
        _get_six_points,
        description="Each mark is a made-up point of class 0 or 1, in a set small enough to work through by hand.",
        lesson="To check by hand, choose no scaling and start from zeros.",
    ),
    "Wisconsin tumors": Sample(
        Path(__file__).with_name("wisconsin.csv").read_bytes,
        description="Each mark is a real breast tumor, benign or malignant, with four measurements of its cells.",
        lesson="Real measurements in very different units: gradient descent needs them scaled.",
        credit="Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and O. L. Mangasarian (1995), "
        "UCI Machine Learning Repository, CC BY 4.0. Four of its 30 measurements, as scikit-learn ships them.",
    ),
    "Simulated ring": Sample.from_simulation(
        simulate_ring,
        description="Each mark is a simulated point, in a central disc (class 1) or in the ring around it (class 0).",
        lesson="No straight line works. Try degree 2.",
    ),
    "Simulated moons": Sample.from_simulation(
        simulate_moons,
        description="Each mark is a simulated point on one of two interlocking arcs, class 0 or class 1.",
        lesson="Degree 3 fits, and degree 6 overfits. Hold out rows to see it.",
    ),
    CANVAS_NAME: Sample(
        lambda: CANVAS_CONTENT,
        description="Each mark is a point that you drew, of class 0 or 1.",
        lesson="Draw two groups, then add an outlier.",
    ),
}


def apply_simulation(source: Source, simulation: SimulationConfig) -> Source:
    """Return the sample `source` as generated with `simulation`. Its edits are applied to the new rows."""
    simulate = SAMPLES[source.file.name].simulate
    if simulate is None or simulation == source.simulation:
        return source
    # With the same token, the settings that were chosen for this sample stay in effect.
    file = File(source.file.name, simulate(simulation), source.file.token)
    regenerated = replace(source.unedited or source, file=file, simulation=simulation, undo_stack=())
    if source.rows is None or not (edits := format_edits(get_editable_rows(source.read_file_table()), source.rows)):
        return regenerated
    table = regenerated.read_file_table()
    return regenerated.edit_rows(parse_edits(get_editable_rows(table), len(table.columns), edits), source.column_config)


def _read_content(path: Path) -> bytes:
    return File.read(path).content


def list_datasets() -> dict[str, Sample]:
    """Return the samples, then the shared directory's files, without hidden files or links to other directories."""
    directory = os.environ.get(DATA_DIRECTORY_VARIABLE)
    paths = sorted(Path(directory).resolve().glob("[!.~]*")) if directory else []
    files = (p for p in paths if p.is_file() and p.resolve().parent == p.parent and p.name.isprintable())
    return SAMPLES | {path.name: Sample(partial(_read_content, path)) for path in files if path.name not in SAMPLES}
