"""`python -m benchmarks [NAME...]` prints the tables of docs/benchmarks.md. Run it on an idle machine."""

import sys

from benchmarks import (
    analysis,
    classroom,
    command,
    features,
    interfaces,
    large_upload,
    playback,
    python_api,
    reading,
    responsiveness,
    solvers,
    static_site,
)
from benchmarks.timing import print_table_header

# These print rows of one shared table of ratios.
RATIO_BENCHMARKS = {
    "responsiveness": responsiveness.main,
    "solvers": solvers.main,
    "analysis": analysis.main,
    "data": reading.main,
    "command": command.main,
    "api": python_api.main,
    "playback": playback.main,
    "large": large_upload.main,
    "site": static_site.main,
}
# These print a table each.
TABLE_BENCHMARKS = {"interfaces": interfaces.main, "features": features.main, "classroom": classroom.main}
BENCHMARKS = RATIO_BENCHMARKS | TABLE_BENCHMARKS

selected_names = sys.argv[1:] or list(BENCHMARKS)
if unknown_names := set(selected_names) - set(BENCHMARKS):
    sys.exit(f"Unknown benchmark: {', '.join(unknown_names)}. The choices are {', '.join(BENCHMARKS)}.")
if RATIO_BENCHMARKS.keys() & selected_names:
    print_table_header()
for name, run_benchmark in BENCHMARKS.items():
    if name in selected_names:
        if name in TABLE_BENCHMARKS:
            print()
        run_benchmark()
