"""Runs the `logreg-lab` command of an installed wheel."""

import sys

_PROGRAM = "import os, logreg_lab.cli as cli; assert cli.__file__.startswith(os.getcwd()); cli.run()"
# It fails unless its working directory is the one from the `installed_wheel` fixture.
WHEEL_COMMAND = (sys.executable, "-c", _PROGRAM)
