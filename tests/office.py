"""LibreOffice as a real office program, to save files, evaluate formulas and open documents."""

import os
import shutil
import subprocess

import pytest


def require_program(*names):
    """Return the path of the first of `names` on PATH. Without one, skip the test, or fail it in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No {names[0]} on PATH.")
    return path


def convert_files(extension, *files):
    """Recalculate `files` and save them as `extension`. Start-up takes seconds, so pass many files at once."""
    soffice = require_program("soffice", "libreoffice")
    output_directory = files[0].parent / "saved"
    profile = f"-env:UserInstallation={(files[0].parent / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", extension, "--outdir", output_directory, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=180)
    return [output_directory / f"{file.stem}.{extension.partition(':')[0]}" for file in files]
