"""`make bench` runs them all; `make bench ARGS="peers live"` runs some."""

import importlib
import os
import platform
import sys

SECTIONS = (
    "peers",
    "filters",
    "accuracy",
    "leaves",
    "signals",
    "signal_verdicts",
    "echo",
    "sweeps",
    "scaling",
    "live",
    "classroom",
    "memory",
)

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for section in sys.argv[1:] or SECTIONS:
    if section not in SECTIONS:
        sys.exit(f"Choose from {', '.join(SECTIONS)}.")
    print(f"\n## {section}", flush=True)
    importlib.import_module(f"benchmarks.{section}").main()
