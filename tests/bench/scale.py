#!/usr/bin/env python3
"""Past one decoder's speed: one long file in jobs, and many streams in one process."""

import argparse
import os
import re
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from host import FFMPEG, ROOT, Failure, Host, Word, in_parallel
from pictures import Pictures, Size
from programs import LOOP_FRAMES, make_clip

JOB_CHAIN = "median=2,gblur=3,unsharp"
STREAM_CHAIN = "retouch,denoise"
RATE = 30
DISCARD = ["-f", "null", "-o", "-"]
X264 = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "23"]
RAW = ["-c:v", "rawvideo", "-y", "-o"]


class Run(NamedTuple):
    seconds: float
    cores: float
    gigabytes: float
    said: str

    def describe(self, frames: int) -> str:
        return f"{frames / self.seconds:.1f} fps, {self.cores:.1f} cores, {self.gigabytes:.2f} GB"


def start(host: Host, *words: Word) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [str(word) for word in words],
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=host.environment,
        text=True,
    )


def finish(process: subprocess.Popen[str], began: float) -> Run:
    said = process.stderr.read() if process.stderr else ""
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status:
        raise Failure(said[-600:])
    return Run(seconds, (usage.ru_utime + usage.ru_stime) / seconds, usage.ru_maxrss / 1e6, said)


def convert(host: Host, frames: int, *words: Word) -> Run:
    began = time.perf_counter()
    run = finish(start(host, host.burnish, "convert", *words), began)
    if f"\n{frames} frames in" not in f"\n{run.said}" or "warning" in run.said:
        raise Failure(f"{frames} frames were expected, and no warning:\n{run.said[-600:]}")
    return run


def check_same(host: Host, reference: Path, result: Path) -> None:
    host.run(host.burnish, "diff", reference, result)
    result.unlink()


def check_jobs(host: Host, clip: Path) -> None:
    """Timed runs discard their pixels, so the same chain and decoders are checked on their own."""
    frames = 2 * LOOP_FRAMES
    job: list[Word] = [clip, "-vf", JOB_CHAIN, "-frames:v", frames]
    whole, joined = host.folder / "whole.nut", host.folder / "joined.nut"
    convert(host, frames, *job, *RAW, whole)
    convert(host, frames, *job, "--jobs", 2, "--hwdec", "auto", *RAW, joined)
    check_same(host, whole, joined)
    whole.unlink()
    print(f"{frames} frames in two jobs with --hwdec auto equal one job in software")


def time_jobs(host: Host, clip: Path, options: argparse.Namespace) -> None:
    frames, more = options.frames, options.options.split()
    for jobs in options.null:
        run = convert(host, frames, clip, "-vf", JOB_CHAIN, "--jobs", jobs, *more, *DISCARD)
        print(f"-f null, --jobs {jobs}: {run.describe(frames)}")
    output, frames = host.folder / "out.mp4", options.encoded
    encoding = [*X264, "-frames:v", frames]
    for jobs in options.x264:
        if jobs:
            words = [clip, "-vf", JOB_CHAIN, "--jobs", jobs, *more, *encoding, "-y", "-o", output]
            run = convert(host, frames, *words)
        else:
            began = time.perf_counter()
            run = finish(start(host, *FFMPEG, "-v", "error", "-i", clip, *encoding, output), began)
        name = f"--jobs {jobs}" if jobs else "FFmpeg, with no filter"
        print(f"x264, {name}: {run.describe(frames)}, {output.stat().st_size / 1e6:.0f} MB")


def check_streams(host: Host, copies: list[Path]) -> None:
    frames = RATE // 2
    job: list[Word] = ["-vf", STREAM_CHAIN, "-frames:v", frames]
    alone, together = host.folder / "alone.nut", host.folder / "together"
    convert(host, frames, copies[0], *job, *RAW, alone)
    count = len(copies)
    convert(host, frames * count, *copies, *job, "--jobs", count, *RAW, f"{together}/", "-f", "nut")
    in_parallel(lambda result: check_same(host, alone, result), list(together.iterdir()))
    print(f"each of {count} streams equals one alone, over {frames} frames")


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


def time_live(host: Host, clip: Path, count: int, options: argparse.Namespace) -> None:
    """Each sender keeps the clip's pace over UDP, and waits for nobody."""
    addresses = [f"udp://127.0.0.1:{port}" for port in free_ports(count)]
    frames = options.seconds * RATE
    job = [*addresses, "-vf", STREAM_CHAIN, "-frames:v", frames, *options.options.split()]
    receiver = start(host, host.burnish, "convert", *job, *DISCARD)
    time.sleep(2)
    sending: list[Word] = [
        *FFMPEG,
        "-v",
        "error",
        "-re",
        "-stream_loop",
        -1,
        "-i",
        clip,
        "-c",
        "copy",
    ]
    began = time.perf_counter()
    senders = [
        start(host, *sending, "-f", "mpegts", f"{address}?pkt_size=13160&bitrate=40000000")
        for address in addresses
    ]
    try:
        run = finish(receiver, began)
    finally:
        for sender in senders:
            sender.kill()
            sender.wait()
    warnings = re.findall("warning: .*", run.said)
    print(
        f"{count} live streams of {options.seconds} s: ended after {run.seconds:.1f} s, "
        f"{run.cores:.1f} cores, {run.gigabytes:.2f} GB; {run.said.splitlines()[-1]}; "
        f"{len(warnings)} warnings of dropped or damaged frames {warnings[:1]}"
    )


def time_streams(pictures: Pictures, options: argparse.Namespace) -> None:
    host, frames = pictures.host, options.seconds * RATE
    clip = make_clip(pictures, Size(1920, 1080), frames, is_capped=True)
    copies = [host.folder / f"copy{i}.mp4" for i in range(max([2, *options.files, *options.live]))]
    for copy in copies:
        copy.symlink_to(clip)
    print(f"1080p at {clip.stat().st_size * 8e-6 / options.seconds:.0f} Mb/s")
    check_streams(host, copies[: max([2, *options.live])])
    for count in options.files:
        job = ["-vf", STREAM_CHAIN, "--jobs", count, *options.options.split()]
        run = convert(host, count * frames, *copies[:count], *job, *DISCARD)
        print(f"{count} files at once: {run.describe(count * frames)}")
    for count in options.live:
        time_live(host, clip, count, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a short clip of real footage")
    parser.add_argument("--burnish", type=Path, default=ROOT / "build/burnish")
    parser.add_argument("--library-path", help="for Burnish and FFmpeg")
    parser.add_argument("--frames", type=int, default=3600, help="of 4K, for the jobs")
    parser.add_argument("--capped", action="store_true", help="hold that to 45 Mb/s")
    parser.add_argument("--encoded", type=int, default=2400, help="of those, with x264")
    parser.add_argument("--seconds", type=int, default=20, help="of each 1080p stream")
    parser.add_argument("--options", default="", help="for each timed run of Burnish")
    for name, meaning in [
        ("null", "numbers of jobs, with the output discarded"),
        ("x264", "numbers of jobs that encode; 0 is FFmpeg"),
        ("files", "numbers of files at once"),
        ("live", "numbers of live streams"),
    ]:
        parser.add_argument(f"--{name}", type=int, nargs="*", default=[], help=meaning)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        host = Host(options.burnish, "0", options.library_path, Path(folder))
        print(host.describe())
        pictures = Pictures(host, options.source)
        if options.files or options.live:
            time_streams(pictures, options)
        if options.null or options.x264:
            clip = make_clip(pictures, Size(3840, 2160), options.frames, options.capped)
            print(f"4K at {clip.stat().st_size * 8e-6 * RATE / options.frames:.0f} Mb/s")
            check_jobs(host, clip)
            time_jobs(host, clip, options)


if __name__ == "__main__":
    main()
