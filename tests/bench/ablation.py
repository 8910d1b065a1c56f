"""What each technique buys: untuned variants, timed and compared with their reference."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from host import Failure, Host, complaint, in_parallel, timings
from pictures import Pictures, Size
from report import Report, number

PHOTOGRAPH = Size(7360, 4832)
MEGABYTE = Size(1000, 1000)
TINY = Size(64, 64)
GAIN = 64  # of the difference pictures: one level is plain to see


class Case(NamedTuple):
    name: str
    size: Size
    number: int  # see experiments/experiments.h
    black: bool = False


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    variants: dict[str, str]  # their names in C, and their columns; the reference is first
    cases: list[Case]
    tolerance: int = 0


def experiments(size: Size, largest: Size) -> list[Experiment]:
    """`size` is the kernel table's. A smaller `largest` makes a quick trial."""
    smaller = [Size(256, 256), Size(640, 480), Size(1920, 1080), Size(3840, 2160)]
    sizes = [*(each for each in smaller if each.width < largest.width), largest]
    megabytes = [1, 10, 100, 400] if largest == PHOTOGRAPH else [1]
    return [
        Experiment(
            "gaussian",
            "Microseconds for a Gaussian of sigma 1, applied ten times.",
            {
                "c": "plain C, one core",
                "global": "global memory",
                "local": "local memory",
                "several": "8 pixels a work-item",
                "burnish": "Burnish",
            },
            [Case(str(each), each, 10) for each in sizes],
            tolerance=1,  # sums of floats, in other orders
        ),
        Experiment(
            "sums",
            f"Microseconds for the mean of a window, on {size}.",
            {
                "c-direct": "C, direct",
                "c-recurrent": "C, recurrent",
                "direct": "device, direct",
                "recurrent": "device, recurrent",
                "burnish": "Burnish",
            },
            [Case(f"{side}x{side}", size, side) for side in (5, 9, 15)],
        ),
        Experiment(
            "transfers",
            "Microseconds for a trip to the device and back, taking turns on two queues.",
            {
                "pageable-blocking": "pageable, blocking",
                "pageable": "pageable, not blocking",
                "pinned-blocking": "pinned, blocking",
                "pinned": "pinned, not blocking",
            },
            [Case(f"{count} MB", MEGABYTE, count) for count in megabytes],
        ),
        Experiment(
            "queues",
            "Microseconds a picture for a set of 32 through `gblur=3`, host memory to host memory.",
            {str(count): f"{count} queue{'s' * (count > 1)}" for count in range(1, 9)},
            [Case(str(largest), largest, 8)],
        ),
        Experiment(
            "unrolling",
            f"Microseconds for a dense convolution, on {size}.",
            {"c": "plain C", "rolled": "rolled", "unrolled": "unrolled", "burnish": "Burnish"},
            [Case(f"{side}x{side}", size, side) for side in (3, 7)],
        ),
        Experiment(
            "atomics",
            f"Microseconds for a histogram of {size}. Its counts are compared, as bytes.",
            {"c": "plain C", "global": "global atomics", "local": "local atomics"},
            [Case("picture", size, 32), Case("black", size, 32, black=True)],
        ),
    ]


def largest_difference(host: Host, reference: Path, result: Path, picture: Path) -> float:
    drawing = ["-o", str(picture), "-y", "--gain", str(GAIN)]
    compared = host.run(
        host.burnish, "diff", reference, result, *drawing, "--tolerance", 255, "--json"
    )
    return float(json.loads(compared.stdout)["planes"][0]["largest"])


class Ablation:
    def __init__(self, report: Report, pictures: Pictures, folder: Path) -> None:
        self.host, self.report, self.pictures, self.folder = pictures.host, report, pictures, folder
        self.sources: dict[Size, Path] = {}

    def run(self, chosen: list[Experiment]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        sizes = sorted({TINY, *(case.size for each in chosen for case in each.cases)}, reverse=True)
        self.sources = dict(zip(sizes, in_parallel(self.pictures.gray, sizes), strict=True))
        builds = {(each.name, case.number) for each in chosen for case in each.cases}
        in_parallel(self.compile, [build for build in builds if build[0] != "transfers"])
        for experiment in chosen:
            columns = ["", *experiment.variants.values(), "largest difference"]
            self.report.table(f"ablation: {experiment.name}", experiment.title, columns)
            for case in experiment.cases:
                with self.report.attempt(f"{experiment.name}, {case.name}"):
                    self.measure(experiment, case)

    def compile(self, build: tuple[str, int]) -> None:
        name, parameter = build
        prefix = self.host.folder / f"tiny-{name}-{parameter}-"
        self.host.experiment(name, self.sources[TINY], 1 if name == "queues" else parameter, prefix)

    def measure(self, experiment: Experiment, case: Case) -> None:
        source = self.pictures.black(case.size) if case.black else self.sources[case.size]
        prefix = f"{experiment.name}-{case.name.replace(' ', '')}-"
        result = self.host.experiment(
            experiment.name, source, case.number, self.host.folder / prefix
        )
        times = timings(result.stdout)
        if result.returncode:
            self.report.fail(f"{experiment.name}, {case.name}: {complaint(result)}")
        differences = self.compare(prefix, list(times))
        largest = max(differences.values(), default=None)
        cells = [number(times.get(variant)) for variant in experiment.variants]
        self.report.row(
            [case.name, *cells, "" if largest is None else f"{largest:g}"],
            us=times,
            differences=differences,
        )
        if largest and largest > experiment.tolerance:
            raise Failure(f"the variants disagree: {differences}")

    def compare(self, prefix: str, variants: list[str]) -> dict[str, float]:
        results = {variant: self.host.folder / f"{prefix}{variant}.pgm" for variant in variants}

        def difference(variant: str) -> float:
            picture = self.folder / f"{prefix}{variant}.png"
            return largest_difference(self.host, results[variants[0]], results[variant], picture)

        return dict(zip(variants[1:], in_parallel(difference, variants[1:]), strict=True))
