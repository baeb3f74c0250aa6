"""The dependency rules of docs/architecture.md."""

import ast
import sys
from functools import cache
from pathlib import Path

import pytest

PROJECT_ROOT = Path(__file__).parents[1]
PUBLIC_STREAMLIT_MODULES = ("streamlit", "streamlit.typing")
# A package may import only those before it.
LAYERS = [
    "config",
    "readers",
    "data",
    "training",
    "analysis",
    "plots",
    "animation",
    "report",
    "export",
    "frontend",
    "lessons",
    "api",
    "site",
    "cli",
    "ui",
]


@cache
def find_imports(directory):
    """Return (file path, module name) for each import statement under `directory`."""
    imports = []
    for path in (PROJECT_ROOT / directory).rglob("*.py"):
        relative_path = path.relative_to(PROJECT_ROOT).as_posix()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imports += [(relative_path, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module == "logreg_lab":
                imports += [(relative_path, f"logreg_lab.{alias.name}") for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                imports.append((relative_path, node.module))
    return imports


def find_imported_layers(layer):
    """Return the other layers that `layer` imports."""
    modules = [module for _, module in find_imports(f"logreg_lab/{layer}") if module.startswith("logreg_lab.")]
    return {module.split(".")[1] for module in modules} & set(LAYERS) - {layer}


def find_streamlit_imports():
    """Return (file path, module name) for each import of Streamlit in `logreg_lab`."""
    return [(path, module) for path, module in find_imports("logreg_lab") if module.startswith("streamlit")]


def test_core_depends_only_on_numpy():
    packages = {module.split(".")[0] for _, module in find_imports("logreg_core")}
    assert packages - sys.stdlib_module_names == {"numpy", "logreg_core"}


def test_every_package_has_a_layer():
    assert {path.parent.name for path in (PROJECT_ROOT / "logreg_lab").glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_layer_imports_only_earlier_layers(layer):
    assert find_imported_layers(layer) <= set(LAYERS[: LAYERS.index(layer)])


def test_plots_import_no_other_layer():
    assert find_imported_layers("plots") == set()


def test_ui_does_not_import_the_cli():
    assert "cli" not in find_imported_layers("ui")


def test_only_the_ui_imports_streamlit():
    assert {path.split("/")[1] for path, _ in find_streamlit_imports()} == {"ui"}


def test_private_streamlit_modules_are_imported_only_by_the_compatibility_module():
    paths = {path for path, module in find_streamlit_imports() if module not in PUBLIC_STREAMLIT_MODULES}
    assert paths == {"logreg_lab/ui/streamlit_compat.py"}
