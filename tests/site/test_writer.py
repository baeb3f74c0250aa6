"""An export changes only its own files, and one that fails leaves the earlier site as it was."""

import errno
import io
import json
import stat
import zipfile
from contextlib import ExitStack

import pytest

from logreg_lab.errors import InputError
from logreg_lab.site import writer
from logreg_lab.site.manifest import MANIFEST_NAME, compute_digest
from logreg_lab.site.writer import build_site_archive, write_site

OLD_FILES = {"data/old.js": b"old rows", "old-page.html": b"obsolete", "index.html": b"old index"}
NEW_FILES = {"data/new.js": b"new rows", "assets/new.js": b"script", "index.html": b"new index", "new.html": b"new"}
WRITE_COUNT = len(NEW_FILES) + 1  # with the manifest


def read_tree(directory):
    """Return the content of every file under `directory`, by its relative path."""
    paths = [path for path in directory.rglob("*") if path.is_file()]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def read_site(directory):
    return {path: content for path, content in read_tree(directory).items() if path != MANIFEST_NAME}


def fail_on_write(monkeypatch, index, error):
    """Make the write with this `index` raise `error`."""
    write_file = writer.write_file
    indices = iter(range(100))

    def write_or_fail(content, path):
        if next(indices) == index:
            raise error
        write_file(content, path)

    monkeypatch.setattr(writer, "write_file", write_or_fail)


@pytest.fixture
def directory(tmp_path):
    """A directory that holds an earlier export."""
    write_site(OLD_FILES, tmp_path / "course" / "site")
    return tmp_path / "course" / "site"


def test_export_replaces_the_earlier_site(directory):
    write_site(NEW_FILES, directory)
    assert read_site(directory) == NEW_FILES


@pytest.mark.parametrize("path", ["syllabus.pdf", "data/notes.txt", "old-page.html"])
def test_added_or_edited_file_survives_later_exports(directory, path):
    (directory / path).write_bytes(b"mine")
    write_site(NEW_FILES, directory)
    write_site(NEW_FILES, directory)
    assert read_site(directory) == NEW_FILES | {path: b"mine"}


@pytest.mark.parametrize("path", ["index.html", "new.html", "assets", MANIFEST_NAME])
def test_conflicting_file_stops_the_export_before_any_change(directory, path):
    (directory / path).write_bytes(b"mine")
    expected = read_tree(directory)
    with pytest.raises(InputError, match=path):
        write_site(NEW_FILES, directory)
    assert read_tree(directory) == expected


@pytest.mark.parametrize("path", ["index.html", "data", MANIFEST_NAME])
def test_symbolic_link_is_not_followed(directory, tmp_path, path):
    (directory / path).symlink_to((directory / path).rename(tmp_path / "moved"))
    expected = read_tree(tmp_path)
    with pytest.raises(InputError, match=path):
        write_site(NEW_FILES, directory)
    assert read_tree(tmp_path) == expected


def test_obsolete_file_behind_a_symbolic_link_is_kept(directory, tmp_path):
    (directory / "data").symlink_to((directory / "data").rename(tmp_path / "moved"))
    write_site({"index.html": b"new index"}, directory)
    assert (tmp_path / "moved" / "old.js").exists()


def test_manifest_cannot_name_a_file_outside_the_directory(directory):
    (directory.parent / "notes.txt").write_bytes(b"mine")
    manifest = {"exported_files": {"../notes.txt": [compute_digest(b"mine")]}}
    (directory / MANIFEST_NAME).write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=MANIFEST_NAME):
        write_site(NEW_FILES, directory)


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("index", range(WRITE_COUNT))
def test_failed_export_restores_the_earlier_site(directory, monkeypatch, index, error):
    expected = read_tree(directory)
    fail_on_write(monkeypatch, index, error)
    with pytest.raises(type(error)):
        write_site(NEW_FILES, directory)
    assert read_tree(directory) == expected


def test_failed_first_export_leaves_no_directory(tmp_path, monkeypatch):
    fail_on_write(monkeypatch, WRITE_COUNT - 1, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write_site(NEW_FILES, tmp_path / "course" / "site")
    assert list(tmp_path.iterdir()) == []


def test_export_succeeds_after_one_that_was_killed(directory, monkeypatch):
    with monkeypatch.context() as patches, pytest.raises(KeyboardInterrupt):
        patches.setattr(ExitStack, "__exit__", lambda *_: False)  # a killed process runs no rollback
        fail_on_write(patches, WRITE_COUNT - 1, KeyboardInterrupt())
        write_site(NEW_FILES, directory)
    write_site(OLD_FILES, directory)
    assert {path: content for path, content in read_tree(directory).items() if path[0] != "."} == OLD_FILES


def test_extracted_archive_can_be_updated(tmp_path):
    zipfile.ZipFile(io.BytesIO(build_site_archive(OLD_FILES))).extractall(tmp_path)
    write_site(NEW_FILES, tmp_path)
    assert read_site(tmp_path) == NEW_FILES


def test_archived_files_are_readable_by_a_web_server():
    members = zipfile.ZipFile(io.BytesIO(build_site_archive(NEW_FILES))).infolist()
    assert {stat.filemode(member.external_attr >> 16) for member in members} == {"-rw-r--r--"}
