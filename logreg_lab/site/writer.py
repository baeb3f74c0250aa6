"""Write a site to a directory or to a ZIP file. In a directory, only unchanged files of earlier exports are touched."""

import io
import os
import shutil
import stat
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from logreg_core.naming import format_list
from logreg_lab.api.files import write_file
from logreg_lab.errors import InputError
from logreg_lab.site.manifest import (
    MANIFEST_NAME,
    Manifest,
    SiteFiles,
    build_manifest,
    compute_digest,
    merge_manifests,
    parse_manifest,
    serialize_manifest,
)

_MAX_LISTED_CONFLICTS = 5
# `ZipFile.writestr` defaults to 0o600, which `unzip` keeps, so a web server could not read the extracted files.
_ARCHIVED_FILE_MODE = stat.S_IFREG | 0o644


def build_site_archive(files: SiteFiles) -> bytes:
    """Return `files` as a ZIP file. It includes the manifest, so that `write_site` can update the extracted site."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in {**files, MANIFEST_NAME: serialize_manifest(build_manifest(files))}.items():
            archive.writestr(path, content)
            archive.getinfo(path).external_attr = _ARCHIVED_FILE_MODE << 16
    return buffer.getvalue()


def check_site_directory(directory: Path, paths: Iterable[str]) -> None:
    """Raise `InputError` if writing `paths` in `directory` would replace anything but an earlier export's files."""
    nearest_existing = next(path for path in (directory, *directory.absolute().parents) if os.path.lexists(path))
    if not nearest_existing.is_dir():
        raise InputError(f"{nearest_existing} is not a directory.")
    if not os.access(nearest_existing, os.W_OK):
        raise InputError(f"{nearest_existing} is not writable.")
    manifest = _read_manifest(directory)
    if conflicts := {conflict for path in paths if (conflict := _find_conflict(directory, path, manifest))}:
        raise _build_conflict_error(directory, sorted(conflicts))


def write_site(files: SiteFiles, directory: Path) -> None:
    """Write `files` to `directory`, and remove the obsolete files of an earlier export.

    An exception restores the earlier site. If the process is killed instead, each page is either the earlier or the new
    one, and the files that it loads are present. That requires `files` to list a page after the files that it loads.
    """
    check_site_directory(directory, files)
    old_manifest = _read_manifest(directory)
    new_manifest = build_manifest(files)
    # The first file lets the export after a killed one recognize the files of both.
    contents = {MANIFEST_NAME: serialize_manifest(merge_manifests(old_manifest, new_manifest)), **files}
    with ExitStack() as cleanup, ExitStack() as rollback:
        for path, content in contents.items():
            _create_directory((directory / path).parent, rollback)
            _replace_file(directory / path, content, rollback, cleanup)
        rollback.pop_all()
    for path in old_manifest.keys() - files.keys():
        if not _find_conflict(directory, path, old_manifest):
            (directory / path).unlink(missing_ok=True)
    write_file(serialize_manifest(new_manifest), directory / MANIFEST_NAME)


def _read_manifest(directory: Path) -> Manifest:
    """Return the manifest in `directory`, or an empty one. Raise `InputError` if another file has its name."""
    path = directory / MANIFEST_NAME
    if not os.path.lexists(path):
        return {}
    if _is_regular_file(path):
        with suppress(ValueError):
            return parse_manifest(path.read_bytes())
    raise _build_conflict_error(directory, [MANIFEST_NAME])


def _is_regular_file(path: Path) -> bool:
    return path.is_file(follow_symlinks=False)


def _find_conflict(directory: Path, path: str, manifest: Manifest) -> str | None:
    """Return `path`, or its subdirectory, if something that no export wrote is there. A link always counts as such."""
    target = directory / path
    parent = target.parent
    is_real_directory = parent.is_dir(follow_symlinks=False) and not parent.is_junction()
    if parent != directory and os.path.lexists(parent) and not is_real_directory:
        return parent.name
    if not os.path.lexists(target):
        return None
    is_exported = _is_regular_file(target) and compute_digest(target.read_bytes()) in manifest.get(path, [])
    return None if is_exported else path


def _build_conflict_error(directory: Path, paths: list[str]) -> InputError:
    names = format_list(paths, max_items=_MAX_LISTED_CONFLICTS)
    return InputError(
        f"Nothing was written: {directory} has {names}, which no export wrote or which changed afterwards. "
        "Move or delete what is in the way, or choose another directory."
    )


def _create_directory(directory: Path, rollback: ExitStack) -> None:
    """Create `directory` and its parents if they are missing, and register their removal with `rollback`."""
    if not directory.is_dir():
        _create_directory(directory.parent, rollback)
        directory.mkdir(exist_ok=True)
        rollback.callback(directory.rmdir)


def _replace_file(path: Path, content: bytes, rollback: ExitStack, cleanup: ExitStack) -> None:
    """Write `content` to `path` atomically. `rollback` restores a backup, which `cleanup` otherwise removes."""
    if not path.exists():
        rollback.callback(path.unlink, missing_ok=True)
    elif path.read_bytes() == content:
        return
    else:
        backup_path = path.with_name(f".logreg-lab-{os.urandom(8).hex()}.backup")
        cleanup.callback(backup_path.unlink, missing_ok=True)
        shutil.copy2(path, backup_path)
        rollback.callback(backup_path.replace, path)
    write_file(content, path)
