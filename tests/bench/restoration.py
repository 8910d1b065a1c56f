"""The restoration filters on whole frames of moving, noisy and dusty footage."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from ablation import PHOTOGRAPH
from host import in_parallel
from peers import ffmpeg_seconds
from pictures import Pictures, Pixels, Size
from report import Report, number

FRAMES = 8
SPECKS = 100  # in each frame, up to a 200th of its height in radius


class Case(NamedTuple):
    name: str
    chain: str
    ffmpeg_has_it: bool = False


def plain(chain: str, ffmpeg_has_it: bool = False) -> Case:
    return Case(f"`{chain}`", chain, ffmpeg_has_it)


def double_pole(pole: float) -> Case:
    """A 3x3 feedback that forgets more slowly as the pole nears 1."""
    line = np.array([1, -2 * pole, pole**2])
    rows = "|".join(" ".join(f"{weight:.12g}" for weight in row) for row in np.outer(line, line))
    return Case(f"`iir`, 3x3, poles at {pole}", f"iir=b={(1 - pole) ** 4:.12g}:a='{rows}'")


CASES = [
    Case("copy", "median=planes=0"),
    plain("retouch"),
    plain("retouch=temporal=0"),
    plain("retouch=3:temporal=0"),
    plain("retouch=31:temporal=0"),
    plain("denoise"),
    plain("deblur=1.5"),
    double_pole(0.6),
    double_pole(0.97),
    double_pole(0.995),
    plain("deshade"),
    plain("whitebalance"),
    plain("descreen"),
    plain("deflicker", True),
    plain("eq=1.3:0.05:1.2:1.4", True),
    plain("bilateral=3:0.1", True),
    plain("nlmeans", True),
    plain("webcam"),
]


def add_dust(planes: list[Pixels], random: np.random.Generator) -> None:
    height, width = planes[0].shape
    for _ in range(SPECKS):
        radius = max(height / 200, 2) ** random.random()
        reach = int(radius) + 1
        y, x = random.integers(reach, height - reach), random.integers(reach, width - reach)
        disc = np.hypot(*np.mgrid[-reach:reach, -reach:reach]) <= radius
        level = random.choice([20, 230])
        for plane in planes:
            plane[y - reach : y + reach, x - reach : x + reach][disc] = level


def make_footage(pictures: Pictures, size: Size, layout: str, frames: int) -> Path:
    host = pictures.host
    grain = f"scale={size.width}:{size.height},format={layout},noise=alls=6:allf=t"
    source = ["-i", str(pictures.source), "-frames:v", str(frames), "-vf", grain]
    raw = np.frombuffer(host.ffmpeg(*source, "-f", "rawvideo", "-"), np.uint8)
    data, random = raw.reshape(frames, -1).copy(), np.random.default_rng(1)
    for frame in data:
        count = 3 if layout == "gbrp" else 1
        planes = frame[: count * size.width * size.height].reshape(count, size.height, -1)
        add_dust(list(planes), random)
    bare, path = host.folder / f"{layout}.raw", host.folder / f"{layout}.nut"
    data.tofile(bare)
    described = ["-f", "rawvideo", "-pix_fmt", layout, "-s", str(size), "-i", str(bare)]
    host.ffmpeg(*described, "-c", "copy", path)
    return path


def run_restoration(report: Report, pictures: Pictures, size: Size, with_peer: bool) -> None:
    host = pictures.host
    video, scan = in_parallel(
        lambda shape: make_footage(pictures, *shape),
        [(size, "yuv420p", FRAMES), (PHOTOGRAPH, "gbrp", 1)],
    )
    rows = [(video, case) for case in CASES]
    rows.append((scan, Case(f"`retouch`, a {PHOTOGRAPH} RGB scan", "retouch=temporal=0")))
    discard = ["-frames:v", "2", "-f", "null", "-o", "-"]
    in_parallel(lambda row: host.convert(row[0], row[1].chain, *discard), rows)  # compiles
    report.table(
        "restoration",
        f"Microseconds for a {size} 4:2:0 frame on the device.",
        ["work", "Burnish", "FFmpeg", "speed-up"],
    )
    for source, case in rows:
        with report.attempt(case.name):
            ours = host.bench(source, case.chain, "--fields", "progressive")["kernel_us"]
            is_compared = with_peer and case.ffmpeg_has_it
            theirs = ffmpeg_seconds(host, source, case.chain) * 1e6 if is_compared else None
            cells = [case.name, number(ours), number(theirs), number(theirs and theirs / ours)]
            report.row(cells, burnish_us=ours, ffmpeg_us=theirs)
