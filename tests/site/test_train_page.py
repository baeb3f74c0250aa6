"""What the data files of a Train page publish about a user's own table."""

import base64
import gzip
import json

import pytest

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.source import File, Source
from logreg_lab.site import run_grid
from logreg_lab.site.data import SiteData
from logreg_lab.site.train_page import build_scaling_data
from tests.helpers import make_patients, read_dataset, to_bytes

pytestmark = pytest.mark.slow

PATIENTS = make_patients().assign(name=lambda frame: [f"Secret Person {index}" for index in frame.index])


@pytest.fixture(autouse=True)
def use_few_stops(monkeypatch):
    monkeypatch.setattr(run_grid, "_ITERATION_STOPS", (2,))
    monkeypatch.setattr(run_grid, "_RATE_STOP_STRIDE", 100)


def export_data_files(**config):
    """Return the JSON text of each data file for the `ColumnConfig` fields in `config`. The index is the last."""
    source = Source(File("patients.csv", to_bytes(PATIENTS)), column_config=ColumnConfig(**config))
    resources = build_scaling_data(SiteData(source, read_dataset(PATIENTS, **config)), "standard").resources
    return [gzip.decompress(base64.b64decode(script.split(b'"')[1])).decode() for script in resources.values()]


@pytest.mark.parametrize("setting_name", ["drop", "missing"])
def test_value_that_a_choice_quotes_from_an_unused_column_is_not_published(setting_name):
    texts = export_data_files(**{setting_name: (("name", "Secret Person 3"),)})
    assert "Secret" not in "".join(texts)


def test_choice_about_a_feature_is_published():
    index = json.loads(export_data_files(reference=(("Clinic", "west"),))[-1])
    assert json.loads(index["automatic_run"]["parameters"])["choices"]["reference"] == [["Clinic", "west"]]
