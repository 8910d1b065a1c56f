#!/usr/bin/env python3
"""Looks for slow corners: times every filter and preset at each size and layout.

It names each case of 720p or above that costs over twice as much for a byte as on 4K 8-bit 4:2:0,
after 10 us a launch. It checks no pixels: run the unit tests on the same device.
"""

import argparse
import copy
import json
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from host import CORES, ROOT, Failure, Host, Word, add_machine_options, complaint, in_parallel
from report import Report, number

SECTIONS = ["builds", "kernels", "command"]
SMALL, ODD, UHD, PHOTOGRAPH = SIZES = ["320x240", "1279x719", "3840x2160", "7360x4832"]
LAYOUTS = {
    "420": "yuv420p",
    "420i": "yuv420p:i",
    "420-10": "yuv420p10le",
    "444": "yuv444p",
    "444-10": "yuv444p10le",
    "NV12": "nv12",
    "P010": "p010le",
    "YUYV": "yuyv422",
    "RGB": "rgb24",
    "RGB-10": "gbrp10le",
}
CPU_PHOTOGRAPH_LAYOUTS = ["420", "RGB"]
BASELINE = f"{UHD}:yuv420p"
LIMIT = 2
LAUNCH_US = 10

# Beside each filter's example: the other methods that its options choose, and the player's step.
OTHER_CHAINS = ["median=1", "median=7", "avgblur=2", "gblur=10", "display"]
COMMAND_CHAIN = "median=1"
FIRST_FRAMES = 3
COMMAND_FRAMES = 12  # the first ones fill the pools


class Cost(NamedTuple):
    us: float
    launches: int
    size: int  # of the input frame, in bytes

    def times(self, baseline: "Cost") -> float:
        """Its cost for a byte, after the allowance, in that of the baseline."""
        return (self.us - LAUNCH_US * self.launches) / self.size / (baseline.us / baseline.size)


def shape_of(size: str, layout: str) -> str:
    return f"{size}:{LAYOUTS[layout]}"


def filter_of(chain: str) -> str:
    return chain.split("=")[0]


def run_traced(
    host: Host, source: Path, chain: str, frames: int, *words: Word
) -> tuple[float, dict[str, list[float]]]:
    """The seconds that the command takes, and the microseconds of its spans by name."""
    trace = Path(tempfile.mkdtemp(dir=host.folder)) / "trace.json"
    start = time.perf_counter()
    host.convert(
        source, chain, *words, "-frames:v", frames, "--trace", trace, "-f", "null", "-o", "-"
    )
    seconds = time.perf_counter() - start
    spans = defaultdict(list)
    for span in json.loads(trace.read_text()):
        if span["ph"] == "X":
            spans[span["name"]].append(span["dur"])
    return seconds, spans


def all_chains(host: Host) -> list[str]:
    reference = host.run(host.burnish, "filters", "--markdown").stdout.decode()
    examples = re.findall(r"^(?:Example|The default is medium): `-vf (.*)`$", reference, re.M)
    # The examples name files from the project's root, and one would write there.
    chains = [re.sub(r"^showhist=.*", "showhist", chain) for chain in examples]
    return sorted(chains + OTHER_CHAINS)


class Sweep:
    def __init__(self, host: Host, arguments: argparse.Namespace) -> None:
        self.host, self.source = host, arguments.source
        self.report = Report(host.describe(), arguments.json)
        self.clock = "cpu_us" if arguments.cpu_time else "us"
        known = all_chains(host)
        asked = [[c for c in known if filter_of(c) == word] or [word] for word in arguments.chains]
        self.chains = [chain for chains in asked for chain in chains] or known
        self.sizes, self.layouts = arguments.sizes, arguments.layouts
        is_whole = host.is_gpu or arguments.whole
        shapes = [
            shape_of(size, layout)
            for size in self.sizes
            for layout in self.layouts
            if is_whole or size != PHOTOGRAPH or layout in CPU_PHOTOGRAPH_LAYOUTS
        ]
        self.shapes = list(dict.fromkeys([BASELINE, *shapes]))
        self.slow: list[list[str]] = []

    def host_with(self, environment: dict[str, str]) -> Host:
        host = copy.copy(self.host)
        host.environment = host.environment | environment
        return host

    def time_builds(self) -> None:
        def compile_afresh(chain: str) -> tuple[Host, float]:
            cache = tempfile.mkdtemp(dir=self.host.folder)
            places = ["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"]
            host = self.host_with(dict.fromkeys(places, cache))
            _, spans = run_traced(host, self.source, chain, FIRST_FRAMES)
            return host, sum(spans["kernel build"]) / 1e6

        chains = [chain for chain in self.chains if chain != "display"]
        builds = in_parallel(compile_afresh, chains)
        self.report.table(
            "builds",
            f"Seconds for `burnish convert` on {FIRST_FRAMES} frames. {CORES} compile at a time.",
            ["chain", "compiling, in the first run", "a whole later run"],
        )
        for chain, (host, compiling) in zip(chains, builds, strict=True):
            later, _ = run_traced(host, self.source, chain, FIRST_FRAMES)
            self.report.row([f"`{chain}`", f"{compiling:.2f}", f"{later:.2f}"])

    def time_kernels(self) -> None:
        def warm(chain: str) -> None:
            shapes = ",".join(shape_of(SMALL, layout) for layout in self.layouts)
            self.host.experiment("warm", self.source, shapes, chain)

        in_parallel(warm, self.chains)
        # Each case takes over the last one's pages, as fresh ones would double the sweep's time.
        host = self.host_with({"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40)})
        result = host.experiment("sweep", self.source, ",".join(self.shapes), *self.chains)
        if result.returncode:
            self.report.fail(complaint(result))
        costs: dict[str, dict[str, Cost]] = {chain: {} for chain in self.chains}
        for case in map(json.loads, result.stdout.splitlines()):
            cost = Cost(case[self.clock], case["launches"], case["bytes"])
            costs[self.chains[case["chain"]]][case["shape"]] = cost
        for size in self.sizes:
            self.report.table(size, f"Microseconds for a {size} frame.", ["chain", *self.layouts])
            for chain in self.chains:
                self.add_row(f"`{chain}`", f"`{chain}`", size, costs[chain])

    def run_command(self, shape: str) -> tuple[float, Cost]:
        """Its seconds, and the quickest time of its steps other than the kernels."""
        size, layout, *fields = shape.split(":")
        words = ["--input-format", "rawvideo", "--fields", "tff" if fields else "progressive"]
        words += ["--demux", f"video_size={size}", "--demux", f"pixel_format={layout}"]
        source = self.host.folder / "black.raw"
        seconds, spans = run_traced(self.host, source, COMMAND_CHAIN, COMMAND_FRAMES, *words)
        steps = [min(spans[name]) for name in spans.keys() - {"kernel build", "unpack", "median"}]
        blank = ["-f", "lavfi", "-i", f"nullsrc={size},format={layout}", "-frames:v", "1"]
        listed = self.host.ffmpeg(*blank, "-f", "framecrc", "-").splitlines()[-1]
        return seconds, Cost(sum(steps), len(steps), int(listed.split(b",")[4]))

    def time_command(self) -> None:
        with (self.host.folder / "black.raw").open("wb") as black:
            black.truncate(1 << 32)
        with ThreadPoolExecutor(max(CORES // 4, 1)) as pool:
            runs = dict(zip(self.shapes, pool.map(self.run_command, self.shapes), strict=True))
        what = f"`burnish convert -vf {COMMAND_CHAIN}` on {COMMAND_FRAMES} raw frames"
        self.report.table("command", f"Seconds for {what}.", ["size", *self.layouts])
        for size in self.sizes:
            row = [runs.get(shape_of(size, layout)) for layout in self.layouts]
            self.report.row([size, *(f"{run[0]:.2f}" if run else "" for run in row)])
        self.report.table(
            "steps",
            "Microseconds in which it reads, copies and transfers a frame.",
            ["size", *self.layouts],
        )
        for size in self.sizes:
            self.add_row(size, "the command", size, {shape: run[1] for shape, run in runs.items()})

    def add_row(self, label: str, name: str, size: str, costs: dict[str, Cost]) -> None:
        row = {layout: costs.get(shape_of(size, layout)) for layout in self.layouts}
        cells, slow = [label], []
        for layout, cost in row.items():
            times = cost.times(costs[BASELINE]) if cost and BASELINE in costs else 0
            is_slow = size != SMALL and times > LIMIT
            slow += [f"{layout} {times:.1f}"] * is_slow
            cells.append("**" * is_slow + number(cost.us if cost else None) + "**" * is_slow)
        self.report.row(cells, us_launches_bytes=row)
        self.slow += [[f"{name}, {size}", ", ".join(slow)]] * bool(slow)

    def name_slow_cases(self) -> None:
        self.report.table(
            "slow",
            f"Cases that cost over {LIMIT} times as much for a byte as {UHD} 8-bit 4:2:0.",
            ["work", "layouts, and how many times"],
        )
        for cells in sorted(self.slow):
            self.report.row(cells)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("chains", nargs="*", metavar="CHAIN", help="a filter's name stands for its usual chains")
    add_machine_options(parser)
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    add("--sizes", nargs="+", default=SIZES, metavar="WxH")
    add("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    add("--whole", action="store_true", help=f"on a CPU too, every layout at {PHOTOGRAPH}")
    add("--cpu-time", action="store_true", help="of all threads: for a CPU that has other work")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    for name in "burnish", "source", "json":
        path = getattr(arguments, name)
        setattr(arguments, name, path and path.resolve())
    os.chdir(ROOT)
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")  # as the command does
    with tempfile.TemporaryDirectory(prefix="burnish-sweep-") as folder:
        host = Host(arguments.burnish, str(arguments.device), arguments.library_path, Path(folder))
        host.timeout *= 4
        sweep = Sweep(host, arguments)
        sections = sweep.time_builds, sweep.time_kernels, sweep.time_command
        for name, section in zip(SECTIONS, sections, strict=True):
            if name in arguments.only:
                with sweep.report.section(name):
                    section()
        sweep.name_slow_cases()
    return 1 if sweep.report.saved["failures"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
