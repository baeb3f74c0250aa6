"""Reads the frontend's files, and packages ES modules as one script that needs no build step and no request."""

import json
import posixpath
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

_FRONTEND_DIRECTORY = Path(__file__).parent
# A static import of a relative path, as the formatter writes it. It is the only kind that the modules may use.
_IMPORT_PATTERN = re.compile(r' from "(\.[^"]+)";')
# A JSDoc comment that has its lines to itself.
_JSDOC_PATTERN = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/$", re.DOTALL | re.MULTILINE)
_CSS_COMMENT_PATTERN = re.compile(r"/\*.*?\*/", re.DOTALL)


@cache
def read_frontend_file(path: str) -> str:
    """Return the text of the file at `path`, which is relative to this package."""
    return (_FRONTEND_DIRECTORY / path).read_text("utf-8")


@cache
def build_stylesheet(*directories: str) -> str:
    """Return the CSS files of each of `directories` as one style sheet, in alphabetical order within a directory."""
    paths = [path for directory in directories for path in sorted((_FRONTEND_DIRECTORY / directory).glob("*.css"))]
    return _CSS_COMMENT_PATTERN.sub("", "".join(path.read_text("utf-8") for path in paths))


@cache
def build_script(entry_path: str) -> str:
    """Return an ES module that contains and imports the module at `entry_path`, with all of its dependencies.

    It saves the app a request for each module, and an exported page has no URL to resolve a relative import against.
    The script's default export forwards to that of the entry module.
    """
    return (
        f"{read_frontend_file('module_loader.js')}\n"
        f"const entryModule = importModules({encode_script_json(collect_modules(entry_path))});\n"
        "export default async (args) => (await entryModule).default(args);\n"
    )


def build_classic_script(entry_path: str) -> str:
    """Return a classic script that runs the module at `entry_path`, with all of its dependencies.

    Unlike a module, it can be loaded by a page that is opened from a disk or in a sandboxed frame.
    """
    loader = read_frontend_file("module_loader.js").replace("export async function", "async function")
    return f"{loader}\nimportModules({encode_script_json(collect_modules(entry_path))});\n"


def collect_modules(entry_path: str) -> list[dict[str, Any]]:
    """Return the argument of `importModules` in module_loader.js: each module after those that it imports.

    Raises `graphlib.CycleError` if the imports form a cycle.
    """
    modules: dict[str, dict[str, Any]] = {}
    pending_paths = [entry_path]
    while pending_paths:
        path = pending_paths.pop()
        if path not in modules:
            modules[path] = _read_module(path)
            pending_paths.extend(modules[path]["imports"].values())
    sorter = TopologicalSorter({path: module["imports"].values() for path, module in modules.items()})
    return [modules[path] for path in sorter.static_order()]


def encode_script_json(value: object) -> str:
    """Return `value` as JSON that is safe inside an HTML script element."""
    return json.dumps(value).replace("<", "\\u003c")


def _read_module(path: str) -> dict[str, Any]:
    """Return a module's path, its source, and the path that each of its import specifiers refers to."""
    # JSDoc is a third of the source. The line numbers are preserved.
    source = _JSDOC_PATTERN.sub(lambda comment: "\n" * comment[0].count("\n"), read_frontend_file(path))
    directory = posixpath.dirname(path)
    imports = {
        specifier: posixpath.normpath(posixpath.join(directory, specifier))
        for specifier in _IMPORT_PATTERN.findall(source)
    }
    return {"path": path, "source": source, "imports": imports}
