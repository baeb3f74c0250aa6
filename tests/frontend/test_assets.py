"""Packaging the ES modules as one script, and as a web page."""

import json
import re
from pathlib import Path

import pytest

from logreg_lab import frontend
from logreg_lab.frontend.assets import build_script, build_stylesheet, collect_modules, read_frontend_file
from logreg_lab.frontend.standalone_page import build_standalone_page

ENTRY_PATHS = ["shell/components.js", "player/standalone.js", "site/main.js"]


@pytest.mark.parametrize("entry_path", ENTRY_PATHS)
def test_each_module_comes_after_its_imports(entry_path):
    earlier_paths = set()
    for module in collect_modules(entry_path):
        assert set(module["imports"].values()) <= earlier_paths
        earlier_paths.add(module["path"])


@pytest.mark.parametrize("entry_path", ENTRY_PATHS)
def test_entry_module_comes_last(entry_path):
    assert collect_modules(entry_path)[-1]["path"] == entry_path


@pytest.mark.parametrize("entry_path", ENTRY_PATHS)
def test_every_import_has_the_form_that_the_loader_rewrites(entry_path):
    for module in collect_modules(entry_path):
        import_keywords = re.findall(r"^import\b|\bimport\(", module["source"], re.MULTILINE)
        assert len(import_keywords) == len(module["imports"]), module["path"]


def test_every_module_with_code_is_reachable_from_an_entry():
    directory = Path(frontend.__file__).parent
    files = set(directory.glob("*/*.js")) - {directory / "shell" / "press.js"}
    expected = {file.relative_to(directory).as_posix() for file in files if file.name != "types.js"}
    assert {module["path"] for entry_path in ENTRY_PATHS for module in collect_modules(entry_path)} == expected


def test_removing_jsdoc_keeps_each_line_of_code_at_its_line_number():
    for module in collect_modules("player/component.js"):
        lines = zip(read_frontend_file(module["path"]).splitlines(), module["source"].splitlines(), strict=True)
        removed_lines = [original for original, packaged in lines if packaged != original]
        assert all(line.lstrip().startswith(("/**", "*")) for line in removed_lines), module["path"]


def test_script_cannot_close_an_html_script_element():
    assert not re.search("</|<!--", build_script("player/standalone.js"))


def test_standalone_page_escapes_its_title():
    assert b"<h1>&lt;b&gt; $data</h1>" in build_standalone_page("<b> $data", "{}", "{}")


def test_standalone_page_keeps_markup_in_the_payload_inside_its_data_element():
    payload = json.dumps({"title": "</script><b>"})
    page = build_standalone_page("Title", payload, '{"at": 3}').decode()
    data = re.search(r'<script id="player-data"[^>]*>(.*?)</script>', page)[1]
    assert json.loads(data) == {"payload": payload, "view": {"at": 3}}


def list_selectors():
    """Return each selector in the app's style sheets, with the arguments of its pseudo-classes removed."""
    css = build_stylesheet("shell", "player", "lessons")
    while (simplified := re.sub(r"\([^()]*\)", "", css)) != css:
        css = simplified
    return [selector.strip() for prelude in re.findall(r"([^{};]+)\{", css) for selector in prelude.split(",")]


def test_no_selector_makes_every_change_restyle_the_page():
    """What `:has()` is attached to, and what follows it or a match on part of a class name, must be specific."""
    slow_pattern = re.compile(r"(^|[ >]|div|body):has|(:has|\[class\*=[^]]*\])\S*[ >]+(?!\.|>| )")
    assert [selector for selector in list_selectors() if slow_pattern.search(selector)] == []
