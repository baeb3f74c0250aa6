"""How an output file is written."""

import os
from pathlib import Path

import pytest

from logreg_lab.cli.streams import write_output

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and file modes")


def test_new_output_has_the_default_mode(tmp_path):
    (tmp_path / "ordinary").write_bytes(b"")
    write_output(b"content", tmp_path / "output")
    assert (tmp_path / "output").stat().st_mode == (tmp_path / "ordinary").stat().st_mode


@requires_posix
class TestOutputThroughSymlink:
    @pytest.fixture(autouse=True)
    def write_through_symlink(self, tmp_path):
        (tmp_path / "private").touch(0o600)
        (tmp_path / "link").symlink_to("private")
        write_output(b"content", tmp_path / "link")

    def test_link_is_kept(self, tmp_path):
        assert (tmp_path / "link").is_symlink()

    def test_target_is_replaced(self, tmp_path):
        assert (tmp_path / "private").read_bytes() == b"content"

    def test_target_keeps_its_mode(self, tmp_path):
        assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


def test_temporary_file_is_in_the_output_directory(tmp_path, monkeypatch):
    """On Windows, the output file then inherits that directory's ACL."""
    source_directories = []
    monkeypatch.setattr(os, "replace", lambda source, _: source_directories.append(Path(source).parent))
    write_output(b"content", tmp_path / "output")
    assert source_directories == [tmp_path.resolve()]


def test_interrupted_write_leaves_no_temporary_file(tmp_path, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_output(b"content", tmp_path / "output")
    assert list(tmp_path.iterdir()) == []
