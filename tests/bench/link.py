"""Frames a second from host memory to host memory, beside what the link itself can carry."""

from host import Failure, complaint, timings
from pictures import Pictures, Size
from report import Report, number

CHAIN = "median=1"
CEILING_QUEUES = 3


def run_link(report: Report, pictures: Pictures, sizes: list[Size]) -> None:
    host = pictures.host
    # A CPU works in the frames' own memory: there is no link to measure.
    ceiling_columns = ["ceiling: no kernel", "share"] if host.is_gpu else []
    report.table(
        "link",
        f"Frames a second through `{CHAIN}`, 4:2:0, from host memory to host memory.",
        ["size", "`--queues 1`", "default queues", "gain", *ceiling_columns],
    )
    for size in sizes:
        source = pictures.yuv420(size, frames=4)
        single = host.bench(source, CHAIN, "--queues", 1)["ring_fps"]
        ring = host.bench(source, CHAIN)["ring_fps"]
        cells = [str(size), number(single), number(ring), f"{ring / single:.2f}"]
        ceiling = None
        if host.is_gpu:
            with report.attempt("the link's ceiling"):
                result = host.experiment("link", source, CEILING_QUEUES, "")
                if result.returncode:
                    raise Failure(complaint(result))
                ceiling = 1e6 / timings(result.stdout)["ceiling"]
                cells += [number(ceiling), f"{ring / ceiling:.0%}"]
        report.row(cells, one_queue_fps=single, ring_fps=ring, ceiling_fps=ceiling)
