#!/usr/bin/env python3
"""Runs Burnish beside NPP, OpenCV and FFmpeg, whichever are here, and prints Markdown tables.

The exit status is 1 if Burnish's output is wrong or a measurement fails. Speed never fails it.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import ablation
import chart
from host import ROOT, Failure, Host, add_machine_options
from link import run_link
from peers import Peer, find_peers
from pictures import Pictures, Size
from programs import run_programs, run_startup
from report import Report, load, print_saved
from restoration import run_restoration
from rows import ROWS

from kernels import KernelTable, run_medians

SECTIONS = ["kernels", "medians", "restoration", "link", "programs", "startup"]
CAMERA, HD, UHD = Size(1280, 720), Size(1920, 1080), Size(3840, 2160)
EXPERIMENTS = [experiment.name for experiment in ablation.experiments(HD, HD)]


def picture_size(text: str) -> Size:
    width, height = map(int, text.split("x"))
    if min(width, height) < 64 or width % 2 or height % 2:
        raise argparse.ArgumentTypeError("the sides must be even, and 64 or more")
    return Size(width, height)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add_machine_options(parser)
    add(
        "--only",
        nargs="+",
        metavar="NAME",
        help=f"sections ({', '.join(SECTIONS)}) or kernel rows (median=3, gblur, 'dense 5x5*'); "
        f"with --ablate: {', '.join(EXPERIMENTS)}",
    )
    add("--no-peers", action="store_true", help="time only Burnish's kernels")
    add("--size", type=picture_size, metavar="WxH", help="instead of the full sizes")
    add("--frames", type=int, default=600, metavar="N", help="of the whole programs' clip")
    add("--ablate", action="store_true", help="show instead what each technique buys")
    add(
        "--differences",
        type=Path,
        default=ROOT / "build/differences",
        metavar="DIR",
        help="where --ablate puts its difference pictures",
    )
    add("--chart", type=Path, metavar="FILE", help="draw the speed-ups, as SVG")
    add(
        "--load",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="print and chart saved figures instead of measuring; later rows replace earlier ones",
    )
    arguments = parser.parse_args()
    sections = EXPERIMENTS if arguments.ablate else SECTIONS
    arguments.only = arguments.only or sections
    for name in arguments.only:
        if name not in sections and (arguments.ablate or not any(r.matches(name) for r in ROWS)):
            parser.error(f"--only: there is no section or row '{name}'")
    return arguments


def measure(arguments: argparse.Namespace, host: Host) -> Report:
    only = arguments.only
    size = arguments.size or (UHD if host.is_gpu else HD)
    pictures = Pictures(host, arguments.source)
    rows = [row for row in ROWS if "kernels" in only or any(map(row.matches, only))]
    peers: list[Peer] = []
    if rows and not arguments.no_peers and not arguments.ablate:
        peers = find_peers(host)
    versions = {peer.name: peer.version for peer in peers if peer.version}
    report = Report(host.describe() | versions, arguments.json)

    def ablate() -> None:
        known = ablation.experiments(size, arguments.size or ablation.PHOTOGRAPH)
        chosen = [experiment for experiment in known if experiment.name in only]
        ablation.Ablation(report, pictures, arguments.differences).run(chosen)

    sections: dict[str, Callable[[], None]] = {
        "ablation": ablate,
        "kernels": lambda: KernelTable(report, pictures, size, peers).run(rows),
        "medians": lambda: run_medians(report, pictures, size),
        "restoration": lambda: run_restoration(
            report,
            pictures,
            arguments.size or (UHD if host.is_gpu else CAMERA),
            not arguments.no_peers,
        ),
        "link": lambda: run_link(report, pictures, [size] if arguments.size else [HD, UHD]),
        "programs": lambda: run_programs(report, pictures, size, arguments.frames),
        "startup": lambda: run_startup(report, pictures),
    }
    wanted = ["ablation"] if arguments.ablate else [*only, *["kernels"] * bool(rows)]
    for name in (name for name in sections if name in wanted):
        with report.section(name):
            sections[name]()
    return report


def main() -> int:
    arguments = parse_arguments()
    failures = []
    if arguments.load:
        results = load(arguments.load)
        for saved in results:
            print_saved(saved)
    else:
        with tempfile.TemporaryDirectory(prefix="burnish-bench-") as folder:
            device = str(arguments.device)
            host = Host(arguments.burnish, device, arguments.library_path, Path(folder))
            results = [measure(arguments, host).saved]
        failures = results[0]["failures"]
    if arguments.chart:
        arguments.chart.write_text(chart.draw(results))
    if failures:
        print(f"error: {len(failures)} checks or measurements failed; see above", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
