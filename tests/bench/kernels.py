"""Kernel times for one gray plane: every row beside its peers, and the median at every radius."""

import json
from pathlib import Path

import judges
from host import CORES, Host, complaint, in_parallel, timings
from peers import Frame, Peer
from pictures import Pictures, Size
from report import Report, number
from rows import COPY, Row

GOAL = 2  # times the fastest peer's speed
COPIES = 1.5  # on a CPU, a row that takes no more than this many copies also meets the goal
MEDIAN_RADII = [*range(1, 9), 11, 15, 31, 63, 127]
MEDIAN_DEPTHS = [8, 10, 16]

Job = tuple[Path, str]


def time_chains(host: Host, report: Report, jobs: list[Job]) -> dict[Job, float]:
    """All in one process, as starting a driver takes longer than timing a chain."""
    shares = [jobs[first::CORES] for first in range(min(CORES, len(jobs)))]
    in_parallel(lambda share: host.experiment("compile", *sum(share, ())), shares)
    result = host.experiment("chains", *sum(jobs, ()))
    if result.returncode:
        report.fail(complaint(result))
    return {jobs[int(index)]: time for index, time in timings(result.stdout).items()}


def time_counting(host: Host, source: Path) -> float:
    return float(json.loads(host.run(host.helper("count_bench"), source).stdout)["kernel_us"])


class KernelTable:
    def __init__(self, report: Report, pictures: Pictures, size: Size, peers: list[Peer]) -> None:
        self.host, self.report, self.size, self.peers = pictures.host, report, size, peers
        self.frame = Frame(pictures.pixels(size), pictures.gray(size), pictures.yuv420(size))
        self.others = {"16 bits": pictures.gray(size, 16), "black": pictures.black(size)}
        self.other_times: dict[Job, float] = {}
        self.copy_us: float | None = None

    def run(self, rows: list[Row]) -> None:
        rows = rows if COPY in rows or self.host.is_gpu else [COPY, *rows]
        checks = in_parallel(self.check, rows)
        chains = [row.chain for row in rows if row.work != "count"]
        jobs = [(source, chain) for source in self.others.values() for chain in chains]
        self.other_times = time_chains(self.host, self.report, jobs)
        peers = [peer.name for peer in self.peers]
        self.report.table(
            "kernels",
            f"Microseconds for one {self.size} 8-bit plane on the device, launched back to back.",
            ["work", "Burnish", *peers, "speed-up", "goal", *self.others, "output"],
        )
        for row, checked in zip(rows, checks, strict=True):
            with self.report.attempt(row.name):
                self.measure(row, checked)

    def check(self, row: Row) -> str:
        with self.report.attempt(row.name):
            return judges.check(self.host, row, self.frame)
        return "**failed**"

    def time_burnish(self, row: Row) -> tuple[float, dict[str, float | None]]:
        if row.work == "count":
            others = {name: time_counting(self.host, path) for name, path in self.others.items()}
            return time_counting(self.host, self.frame.gray), dict(others)
        return self.host.bench(self.frame.gray, row.chain)["kernel_us"], {
            name: self.other_times.get((path, row.chain)) for name, path in self.others.items()
        }

    def measure(self, row: Row, checked: str) -> None:
        ours, others = self.time_burnish(row)
        if row is COPY:
            self.copy_us = ours
        calls: dict[str, dict[str, float]] = {peer.name: {} for peer in self.peers}
        for peer in self.peers:
            with self.report.attempt(f"{row.name}, {peer.name}"):
                calls[peer.name] = peer.time(row, self.frame)
        best = [min(times.values(), default=None) for times in calls.values()]
        fastest = min(filter(None, best), default=None)
        speed_up = fastest / ours if fastest else None
        met, verdict = self.judge_speed(row, ours, speed_up)
        cells = [row.name, number(ours), *map(number, best), number(speed_up), verdict]
        # A black frame, and twice the bits, should each cost at most twice as much.
        cells += [
            f"**{number(time)}**" if time and time > 2 * ours else number(time)
            for time in others.values()
        ]
        self.report.row(
            [*cells, checked],
            chain=row.chain,
            burnish_us=ours,
            other_frames_us=others,
            peers_us=calls,
            speed_up=speed_up,
            met=met,
        )

    def judge_speed(self, row: Row, ours: float, speed_up: float | None) -> tuple[bool, str]:
        if speed_up is None:
            return True, ""
        published = row.published_us if self.host.is_gpu and self.size == (3840, 2160) else None
        if published and published < GOAL * ours:
            return False, f"**short**: {number(published)} is published"
        if speed_up >= GOAL:
            return True, "met"
        if not self.host.is_gpu and self.copy_us and ours <= COPIES * self.copy_us:
            return True, f"met: {ours / self.copy_us:.1f} copies"
        return False, "**short**"


def run_medians(report: Report, pictures: Pictures, size: Size) -> None:
    sources = [pictures.gray(size, depth) for depth in MEDIAN_DEPTHS]
    jobs = [(source, f"median={radius}") for source in sources for radius in MEDIAN_RADII]
    times = time_chains(pictures.host, report, jobs)
    report.table(
        "medians",
        f"Microseconds for Burnish's median on one {size} plane.",
        ["radius", *(f"{depth} bits" for depth in MEDIAN_DEPTHS)],
    )
    for radius in MEDIAN_RADII:
        figures = [times.get((source, f"median={radius}")) for source in sources]
        report.row([str(radius), *map(number, figures)], us=figures)
