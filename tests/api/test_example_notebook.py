"""docs/example.ipynb, executed in a real kernel."""

import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

PROJECT_ROOT = Path(__file__).parents[2]
NOTEBOOK_PATH = PROJECT_ROOT / "docs" / "example.ipynb"
TIMEOUT_SECONDS = 300  # generous, because it only delays a failure and the machine may be busy
# A last cell that lists the modules which the others have imported.
MODULES_CELL = "import sys; print(*sys.modules)"


def test_notebook_is_stored_without_outputs():
    cells = nbformat.read(NOTEBOOK_PATH, as_version=4).cells
    assert [cell.id for cell in cells if cell.get("outputs") or cell.get("execution_count")] == []


@pytest.mark.slow
def test_notebook_runs_and_displays_its_results(tmp_path):
    notebook = nbformat.read(NOTEBOOK_PATH, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(MODULES_CELL, id="modules"))
    client = NotebookClient(
        notebook,
        timeout=TIMEOUT_SECONDS,
        startup_timeout=TIMEOUT_SECONDS,
        config=Config({"KernelManager": {"ip": "127.0.0.1"}}),
    )
    environment = os.environ | {"PYTHONPATH": str(PROJECT_ROOT), "IPYTHONDIR": str(tmp_path / "ipython")}
    client.execute(cwd=tmp_path, env=environment)

    outputs = {cell.id: cell.get("outputs", []) for cell in notebook.cells}
    results = {cell_id: items[-1].get("data") for cell_id, items in outputs.items() if items}
    assert [item.text for items in outputs.values() for item in items if item.get("name") == "stderr"] == []
    assert "Mean area" in results["fit"]["text/html"]
    assert "malignant" in results["load"]["text/plain"]
    assert "✗ gradient" in results["check"]["text/plain"]
    assert "status='converged'" in results["descent"]["text/plain"]
    assert "your loop changes b" in results["history"]["text/plain"]
    assert "<iframe" in results["history"]["text/html"][:100]
    assert "streamlit" not in "".join(item.text for item in outputs["modules"]).split()
