"""Whole processes, from start to exit: Burnish against FFmpeg on H.264."""

import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from host import Host
from pictures import Pictures, Size
from report import Report, number

CHAIN = "median=2,gblur=3"
DISCARD = ["-f", "null", "-"]
BITS_A_PIXEL = 45e6 / (3840 * 2160 * 30)
LOOP_FRAMES = 120  # encoded once, and then repeated
SLOW_RUN_FRAMES = 30  # FFmpeg's filters would take a minute over the whole 4K clip


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def cost_of(run: Callable[[], object]) -> Cost:
    def now() -> Cost:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Cost(time.perf_counter(), children.ru_utime + children.ru_stime)

    before = now()
    run()
    after = now()
    return Cost(after.seconds - before.seconds, after.cpu_seconds - before.cpu_seconds)


def make_clip(pictures: Pictures, size: Size, frames: int, is_capped: bool = False) -> Path:
    """Without a cap, x264 overshoots its rate several times on so short and noisy a clip."""
    host = pictures.host
    loop, clip = host.folder / "loop.mp4", host.folder / f"{size}-{frames}.mp4"
    length = min(frames, LOOP_FRAMES)
    grain = f"setpts=N/30/TB,scale={size.width}:{size.height},format=yuv420p,noise=alls=6:allf=t"
    rate = round(BITS_A_PIXEL * size.width * size.height * 30)
    x264 = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", str(rate)]
    x264 += ["-maxrate", str(rate), "-bufsize", str(rate)] * is_capped
    source = ["-stream_loop", "-1", "-i", str(pictures.source), "-an"]
    host.ffmpeg(*source, "-vf", grain, "-r", 30, "-frames:v", length, *x264, loop)
    host.ffmpeg("-stream_loop", -1, "-i", loop, "-frames:v", frames, "-c", "copy", clip)
    return clip


def burnish(host: Host, clip: Path, frames: int, chain: str = CHAIN) -> Cost:
    return cost_of(lambda: host.convert(clip, chain, "-frames:v", frames, "-f", "null", "-o", "-"))


def ffmpeg(host: Host, clip: Path, frames: int, chain: str = CHAIN) -> Cost:
    return cost_of(lambda: host.ffmpeg("-i", clip, "-vf", chain, "-frames:v", frames, *DISCARD))


def run_programs(report: Report, pictures: Pictures, size: Size, frames: int) -> None:
    host = pictures.host
    clip = make_clip(pictures, size, frames)
    chains = [CHAIN, "film"] if frames > LOOP_FRAMES else [CHAIN]  # it looks 14 frames ahead
    for chain in chains:
        burnish(host, clip, 2, chain)  # fills the kernel cache
    report.table(
        "programs",
        f"Whole processes on {size} H.264, with the output discarded.",
        ["program", "frames", "seconds", "frames a second", "CPU seconds", "of decoding's speed"],
    )

    def add(name: str, count: int, cost: Cost) -> None:
        fps = count / cost.seconds
        cells = [name, str(count), f"{cost.seconds:.2f}", number(fps), number(cost.cpu_seconds)]
        share = fps * decoding.seconds / frames
        report.row([*cells, f"{share:.0%}"], frames=count, **cost._asdict())

    decoding = ffmpeg(host, clip, frames, "null")
    add("FFmpeg, decoding only", frames, decoding)
    for chain in chains:
        add(f"Burnish, `{chain}`", frames, burnish(host, clip, frames, chain))
    fewer = min(frames, SLOW_RUN_FRAMES) if host.is_gpu else frames
    note = ", on fewer frames" if fewer < frames else ""
    add(f"FFmpeg, `{CHAIN}`{note}", fewer, ffmpeg(host, clip, fewer))


def run_startup(report: Report, pictures: Pictures) -> None:
    size, frames = Size(160, 120), 5
    clip = make_clip(pictures, size, frames)
    report.table(
        "startup",
        f"Start-up: {frames} frames of {size} through `{CHAIN}`, with a warm kernel cache.",
        ["program", "seconds", "CPU seconds"],
    )
    for name, program in ("FFmpeg", ffmpeg), ("Burnish", burnish):
        _, *costs = (program(pictures.host, clip, frames) for _ in range(4))
        cost = sorted(costs)[1]
        report.row([name, *(f"{seconds:.2f}" for seconds in cost)], **cost._asdict())
