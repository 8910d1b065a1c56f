#!/usr/bin/env python3
"""Times 32 JPEGs of 7360x4832 through gblur=3 into a folder: Burnish, FFmpeg and OpenCV.

Usage: stills.py BURNISH PHOTO_OR_CLIP [--count N] [--rounds N] [--python-env NAME=VALUE]
"""

import argparse
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
JPEG = ["-q:v", "1", "-qmin", "1", "-huffman", "default"]  # as Burnish's default
OPENCV = """
import os, sys, cv2
from concurrent.futures import ThreadPoolExecutor
cv2.setNumThreads(1)
def blur(name):
    picture = cv2.imread(f"in/{name}")
    picture = cv2.GaussianBlur(picture, (0, 0), 3, dst=picture, borderType=cv2.BORDER_REPLICATE)
    assert cv2.imwrite(f"out/{name}", picture)
with ThreadPoolExecutor(int(sys.argv[1])) as pool:
    list(pool.map(blur, os.listdir("in")))
"""


def run(*words: str, env: dict[str, str] | None = None) -> None:
    subprocess.run(words, check=True, env=env)


def on_all_cores(work: Callable[[str], None], names: list[str]) -> None:
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(work, names))


def make_inputs(source: str, names: list[str]) -> None:
    """Each has grain of its own, as a camera's picture has."""

    def make(name: str) -> None:
        chain = f"scale=7360:4832,format=yuvj420p,noise=alls=6:all_seed={names.index(name)}"
        run(*FFMPEG, "-i", source, "-frames:v", "1", "-vf", chain, "-q:v", "2", f"in/{name}")

    os.mkdir("in")
    on_all_cores(make, names)


def measure(label: str, work: Callable[[], None], rounds: int) -> float:
    seconds = []
    for _ in range(rounds):
        shutil.rmtree("out", ignore_errors=True)
        os.mkdir("out")
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    megabytes = sum(path.stat().st_size for path in Path("out").iterdir()) / 1e6
    median = statistics.median(seconds)
    print(f"{label:34}{median:7.2f} s  (least {min(seconds):.2f}; {megabytes:.0f} MB)", flush=True)
    return median


def check(names: list[str]) -> None:
    """FFmpeg's gblur comes close to a true Gaussian when it takes six steps."""
    assert sorted(os.listdir("out")) == names
    for name in (names[0], names[-1]):
        words = ["ffmpeg", "-nostdin", "-i", f"in/{name}", "-i", f"out/{name}", "-lavfi"]
        words += ["[0]gblur=3:steps=6[a];[a][1]psnr", "-f", "null", "-"]
        found = re.search(rb"average:(\S+)", subprocess.run(words, capture_output=True).stderr)
        psnr = float(found[1]) if found else math.nan
        print(f"  {name} is at {psnr:.1f} dB against FFmpeg's blur")
        assert psnr >= 45


def measure_peers(names: list[str], rounds: int, python_env: dict[str, str]) -> float:
    blur = ["-vf", "gblur=3", *JPEG]

    def one_file(name: str) -> None:
        single = ["-threads", "1"]
        source = ["-filter_threads", "1", *single, "-i", f"in/{name}"]
        run(*FFMPEG, *source, *blur, *single, f"out/{name}")

    def opencv() -> None:
        run(sys.executable, "-c", OPENCV, str(CORES), env=python_env)

    whole = [*FFMPEG, "-i", "in/p%03d.jpg", *blur, "out/p%03d.jpg"]
    seconds = [
        measure("FFmpeg, a process a core", lambda: on_all_cores(one_file, names), rounds),
        measure("FFmpeg, one process", lambda: run(*whole), 1),
    ]
    trial = subprocess.run([sys.executable, "-c", "import cv2"], env=python_env, check=False)
    if trial.returncode == 0:
        seconds.append(measure("OpenCV, a thread a core", opencv, rounds))
    return min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("burnish", type=os.path.abspath)
    parser.add_argument("source", type=os.path.abspath)
    parser.add_argument("--count", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--python-env", action="append", default=[], help="for OpenCV's Python")
    options = parser.parse_args()
    python_env = os.environ | dict(pair.split("=", 1) for pair in options.python_env)
    names = [f"p{number + 1:03}.jpg" for number in range(options.count)]

    def burnish(*more: str) -> None:
        words = [options.burnish, "convert", "in", "-o", "out/", "--quiet", *more]
        said = subprocess.run(words, check=True, capture_output=True, text=True).stderr
        if "--stats" in more:
            print(said, end="")

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs(options.source, names)
        print(f"{len(names)} JPEGs of 7360x4832 on {CORES} cores; medians of {options.rounds}")
        burnish("-vf", "gblur=3")  # fills the kernel cache
        check(names)
        burnish("-vf", "gblur=3", "-y", "--stats")
        ours = measure("Burnish, gblur=3", lambda: burnish("-vf", "gblur=3"), options.rounds)
        plain = measure("Burnish, no filter", burnish, options.rounds)
        # The whole trip through the device, with the same pictures to encode as without a filter.
        trip = measure("Burnish, gblur=0", lambda: burnish("-vf", "gblur=0"), options.rounds)
        peer = measure_peers(names, options.rounds, python_env)
    print(f"Burnish takes {ours / peer:.2f} of the fastest peer's time.")
    print(f"Filtering adds {trip / plain - 1:+.1%} to JPEG coding alone.")


if __name__ == "__main__":
    main()
