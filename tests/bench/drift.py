#!/usr/bin/env python3
"""drift.py [SECONDS]: how far a recording's sound is from its picture when the microphone's clock
is fast or slow. The camera and the microphone are the tests' own; both know the true time."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "command"))
import live  # type: ignore[import-not-found]

CASES = [(0, "mkv"), (200, "mp4"), (-200, "mkv"), (3000, "mkv"), (-3000, "mp4")]


def measure(seconds: int, parts_per_million: int, extension: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        path = f"take.{extension}"
        words = live.command(f"convert cam --mic default --quiet -t {seconds} -o {path}")
        devices = live.camera("YUYV 256x48@30") | live.microphone(parts_per_million)
        subprocess.run(words, env=devices, check=True)
        delays = live.sound_delays(path) * 1000
    print(
        f"{parts_per_million:+} ppm, {extension}: {len(delays)} clicks, "
        f"{delays.min():+.1f} to {delays.max():+.1f} ms; "
        f"uncorrected it would end at {parts_per_million * seconds / 1000:+.0f} ms",
        flush=True,
    )


if __name__ == "__main__":
    for case in CASES:
        measure(int(sys.argv[1]) if len(sys.argv) > 1 else 120, *case)
