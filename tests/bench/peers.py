"""The peers that this machine has. Each times all its calls for a row; the best one counts."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import opencv
from host import FFMPEG, Failure, Host, complaint, timings
from pictures import Pixels
from rows import Row

NPP_WORK = {"median", "box", "gaussian", "dense", "count", "unsharp", "sobel"}


@dataclass(frozen=True)
class Frame:
    """The same pixels in the form that each program takes."""

    pixels: Pixels
    gray: Path
    yuv420: Path

    def for_ffmpeg(self, row: Row) -> Path:
        return self.yuv420 if row.work == "unsharp" else self.gray  # that one takes no gray


@dataclass(frozen=True)
class Peer:
    name: str
    version: str
    time: Callable[[Row, Frame], dict[str, float]]


@cache
def seconds_each(host: Host, source: Path, chain: str) -> float:
    def seconds(frames: int) -> float:
        graph = ["-vf", f"loop={frames - 1}:1,setpts=N,{chain}", "-fps_mode", "passthrough"]
        words = [
            "-benchmark",
            "-i",
            str(source),
            *graph,
            "-frames:v",
            str(frames),
            "-f",
            "null",
            "-",
        ]
        return float(re.findall(rb"rtime=([\d.]+)s", host.run(*FFMPEG, *words).stderr)[-1])

    # The first frames pay for threads and buffers, so only those after them count. Noise only
    # adds time, and in what is subtracted it would mislead: each figure is its runs' least.
    first, runs = 3, 2 if host.is_gpu else 4
    start = min(seconds(first) for _ in range(runs))
    more = max(first, int(0.3 * first / max(start, 0.001)))
    return (min(seconds(first + more) for _ in range(runs)) - start) / more


def ffmpeg_seconds(host: Host, source: Path, chain: str) -> float:
    """What the chain adds to FFmpeg's time for the source's first frame."""
    return seconds_each(host, source, chain) - max(seconds_each(host, source, "null"), 0)


def ffmpeg_peer(host: Host) -> Peer:
    def time(row: Row, frame: Frame) -> dict[str, float]:
        if not row.ffmpeg:
            return {}
        cost = ffmpeg_seconds(host, frame.for_ffmpeg(row), row.ffmpeg)
        return {row.ffmpeg.split("=")[0]: cost * 1e6} if cost > 0 else {}

    return Peer("FFmpeg", "", time)


def npp_peer(host: Host) -> Peer | None:
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        return None
    program = host.folder / "npp"
    source = Path(__file__).with_name("npp.c")
    libraries = ["-lnppif", "-lnppist", "-lnppc", "-lm"]
    built = subprocess.run(
        [nvcc, "-O2", str(source), "-o", str(program), *libraries],
        capture_output=True,
    )
    if built.returncode:
        print(f"warning: NPP is left out: {complaint(built)}", file=sys.stderr)
        return None

    def time(row: Row, frame: Frame) -> dict[str, float]:
        if row.work not in NPP_WORK:
            return {}
        raw = host.folder / "npp.raw"
        frame.pixels.tofile(raw)
        height, width = frame.pixels.shape
        numbers = [row.side] if row.weights is None else row.weights.ravel().tolist()
        result = host.run(program, raw, width, height, row.work, *numbers, check=False)
        if result.returncode or result.stderr:
            print(f"warning: {row.name}: {complaint(result)}", file=sys.stderr)
        if not result.stdout:
            raise Failure("none of its calls worked")
        return timings(result.stdout)

    return Peer("NPP", host.run(program).stdout.decode().strip(), time)


def opencv_peers(host: Host) -> list[Peer]:
    if not opencv.cv2:
        return []
    version = opencv.cv2.__version__
    threads = f"{version}, {opencv.cv2.getNumThreads()} threads"
    on_cpu = Peer("OpenCV CPU", threads, lambda row, frame: opencv.time_on_cpu(row, frame.pixels))
    # Its OpenCL kernels are written for GPUs; on a CPU they would be no fair peer.
    device = opencv.opencl_device() if host.is_gpu else None
    if not device:
        return [on_cpu]
    on_gpu = Peer(
        "OpenCV OpenCL",
        f"{version}, on {device}",
        lambda row, frame: opencv.time_on_opencl(row, frame.pixels),
    )
    return [on_gpu, on_cpu]


def find_peers(host: Host) -> list[Peer]:
    npp = npp_peer(host) if host.is_gpu else None
    return [*([npp] if npp else []), *opencv_peers(host), ffmpeg_peer(host)]
