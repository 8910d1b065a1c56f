#!/usr/bin/env python3
"""Measures the player on a virtual display: its sound against its picture, its use of the processor
while paused, a camera's delay, what a grid costs, and what --preview costs an encode.

It needs Xvfb, xdotool and PulseAudio.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from select import select

import numpy as np
from host import ROOT, Failure, Host, Word
from pictures import Pictures, Size
from programs import cost_of, make_clip
from report import Report
from screen import Screen, capture_age

RATE = 48000
WIDTH, HEIGHT = 1280, 720  # of the display
# Each second begins with a flash and a beep.
FLASHES = "color=s=640x360:r=30:d=60,negate=enable='lt(mod(n,30),6)'"
BEEPS = f"aevalsrc='lt(mod(t,1),0.2)*cos(2*PI*1000*t)/2':s={RATE}:d=60"
SECTIONS = ["sync", "idle", "live", "grid", "preview"]


@contextmanager
def running(screen: Screen, *words: Word) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        [str(word) for word in words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=screen.environment,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def sound_server(screen: Screen, folder: Path) -> Iterator[None]:
    """One of our own, whose only output can be recorded as it plays."""
    socket = folder / "pulse"
    screen.environment |= {"PULSE_SERVER": f"unix:{socket}", "SDL_AUDIODRIVER": "pulseaudio"}
    screen.environment |= {"PULSE_RUNTIME_PATH": str(folder), "PULSE_STATE_PATH": str(folder)}
    output = f"module-null-sink rate={RATE} norewinds=1"
    protocol = f"module-native-protocol-unix socket={socket} auth-anonymous=1"
    options = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", "-L", output, "-L", protocol]
    with running(screen, "pulseaudio", *options) as server:
        while not socket.exists():
            if server.poll() is not None:
                raise Failure("PulseAudio does not start")
            time.sleep(0.05)
        yield


@contextmanager
def playing(host: Host, screen: Screen, *words: Word) -> Iterator[subprocess.Popen[bytes]]:
    with running(screen, host.burnish, "play", "--device", host.device, *words) as player:
        while not screen.rgb[HEIGHT // 2].any():
            if player.poll() is not None:
                raise Failure("the player does not start")
            time.sleep(0.01)
        screen.xdotool("mousemove", WIDTH // 2, HEIGHT // 2)
        yield player


def sound_delays(screen: Screen, count: int) -> list[float]:
    """Milliseconds from each flash on the screen to its beep at the sound server's output."""
    flashes: list[float] = []
    beeps: list[float] = []
    was_lit, last_loud = True, time.monotonic() + 0.5
    record = ["--device=null.monitor", "--format=s16le", f"--rate={RATE}", "--channels=1"]
    with running(screen, "parec", *record, "--latency-msec=2") as recorder:
        assert recorder.stdout
        deadline = time.monotonic() + 2 * count + 60
        while min(len(flashes), len(beeps)) <= count and time.monotonic() < deadline:
            has_sound = select([recorder.stdout], [], [], 0.001)[0]
            now = time.monotonic()
            is_lit = bool(screen.rgb[HEIGHT // 2, WIDTH // 3, 1] > 128)
            flashes += [now] * (is_lit and not was_lit)
            was_lit = is_lit
            data = os.read(recorder.stdout.fileno(), 1 << 16) if has_sound else b""
            loud = np.flatnonzero(np.abs(np.frombuffer(data, np.int16)) > 4000)
            if loud.size and now > last_loud + 0.3:
                beeps.append(now - (len(data) // 2 - int(loud[0])) / RATE)
            last_loud = max(now, last_loud) if loud.size else last_loud
    if len(beeps) < count or not flashes:
        raise Failure(f"only {len(beeps)} beeps and {len(flashes)} flashes came")
    return [1000 * min((beep - flash for flash in flashes), key=abs) for beep in beeps[:count]]


def measure_sync(report: Report, host: Host, screen: Screen, clip: Path, count: int) -> None:
    columns = ["case", "flashes", "earliest", "median", "latest"]
    report.table("sync", "Milliseconds by which the sound follows the picture.", columns)
    with playing(host, screen, clip, "-vf", "median=1,unsharp", "--loop"):
        cases = {"playing": [], "after a seek": ["Right"], "after a pause": ["space", "space"]}
        for case, keys in cases.items():
            for key in keys:
                screen.xdotool("key", key, "sleep", 1.7)
            delays = sorted(sound_delays(screen, count))
            figures = [delays[0], statistics.median(delays), delays[-1]]
            report.row([case, str(count), *(f"{delay:+.0f}" for delay in figures)], delays=delays)


def cpu_seconds(pid: int, thread_id: int | str = "*") -> float:
    threads = Path(f"/proc/{pid}/task").glob(f"{thread_id}/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def measure_idle(report: Report, host: Host, screen: Screen, clip: Path) -> None:
    seconds = 5
    report.table("idle", f"A paused player, over {seconds} s.", ["chain", "of one core"])
    for chain in "median=1,unsharp", f"opencl={ROOT / 'examples/despot.cl'}":
        with playing(host, screen, clip, "-vf", chain) as player:
            while screen.rgb[HEIGHT // 2, WIDTH // 3, 1] == 14:  # no picture yet
                time.sleep(0.01)
            screen.xdotool("key", "s", "h", "i", "sleep", 1, "key", "space", "sleep", 3)
            share = loads(player.pid, seconds)[1]
        report.row([chain.replace(f"{ROOT}/", ""), f"{share:.2%}"], share=share)


def measure_live(report: Report, host: Host, screen: Screen) -> None:
    title = "Milliseconds from a 640x360 camera's frame to the screen, at 30 fps."
    report.table("live", title, ["chain", "median", "most"])
    fake = {"LD_PRELOAD": str(host.burnish.parent / "tests/libfake_camera.so")}
    screen.environment |= fake | {"CAMERA_MODES": "YUYV 640x360@30"}
    slow = "setpts=N/15/TB,realtime"  # it sleeps
    for name, chain in ("`median=1,unsharp`", "median=1,unsharp"), ("67 ms a frame", slow):
        with playing(host, screen, "/dev/zero", "-vf", chain):
            time.sleep(3)
            picture = screen.rgb[(HEIGHT - 412) // 2 :, (WIDTH - 940) // 2 :]
            ages: list[float] = []
            shown = picture[4].tobytes()
            while len(ages) < 100:
                time.sleep(0.001)
                if picture[4].tobytes() != shown:
                    time.sleep(0.001)  # or it may be half drawn
                    shown = picture[4].tobytes()
                    ages.append(1000 * capture_age(picture))
        report.row([name, f"{statistics.median(ages):.0f}", f"{max(ages):.0f}"], ages=ages)
    del screen.environment["LD_PRELOAD"]


def loads(pid: int, seconds: float) -> tuple[float, float]:
    """The shares of a core that the main thread and the whole process take."""
    before = cpu_seconds(pid, pid), cpu_seconds(pid)
    time.sleep(seconds)
    return (cpu_seconds(pid, pid) - before[0]) / seconds, (cpu_seconds(pid) - before[1]) / seconds


def measure_grid(report: Report, host: Host, screen: Screen) -> None:
    clip = host.folder / "slow.mp4"
    source = "testsrc2=s=1920x1080:r=1:d=40"
    host.ffmpeg("-f", "lavfi", "-i", source, "-preset", "ultrafast", "-crf", 35, clip)
    title = "Inputs of 1080p at 1 fps, with no chain: shares of one core, and peak memory."
    report.table("grid", title, ["inputs", "window's thread", "all threads", "paused", "MiB"])
    for count in 16, 32:
        with playing(host, screen, *[clip] * count) as player:
            time.sleep(8)
            own, whole = loads(player.pid, 10)
            screen.xdotool("key", "space", "sleep", 6)
            paused = loads(player.pid, 3)[1]
            status = Path(f"/proc/{player.pid}/status").read_text()
        memory = int(status.split("VmHWM:")[1].split()[0]) // 1024
        shares = [own, whole, paused]
        report.row([str(count), *(f"{share:.1%}" for share in shares), str(memory)], shares=shares)


def measure_preview(report: Report, host: Host, screen: Screen, frames: int, runs: int) -> None:
    clip = make_clip(Pictures(host, ROOT / "media/sample.mp4"), Size(1920, 1080), frames)
    host.environment |= screen.environment
    words: list[Word] = ["-preset", "veryfast", "-y", "-o", host.folder / "out.mp4"]
    host.convert(clip, "median=1,unsharp", *words, "--preview", "-frames:v", 5)

    def cost(*more: str) -> tuple[float, float]:
        before = cpu_seconds(screen.server.pid)
        own = cost_of(lambda: host.convert(clip, "median=1,unsharp", *words, *more))
        return own.seconds, own.cpu_seconds + cpu_seconds(screen.server.pid) - before

    title = f"{frames} frames of 1080p to x264; medians of {runs}, with the X server's work."
    report.table("preview", title, ["encode", "seconds", "CPU seconds"])
    pairs = [(cost(), cost("--preview")) for _ in range(runs)]
    for name, costs in zip(["alone", "with `--preview`"], zip(*pairs, strict=True), strict=True):
        medians = [statistics.median(values) for values in zip(*costs, strict=True)]
        report.row([name, *(f"{seconds:.2f}" for seconds in medians)], costs=costs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--burnish", type=Path, default=ROOT / "build/burnish", metavar="PATH")
    add("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    add("--flashes", type=int, default=15, metavar="N", help="for each case of sync")
    add("--frames", type=int, default=300, metavar="N", help="of each encode")
    add("--runs", type=int, default=5, metavar="N", help="of each encode")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="burnish-bench-")))
        host = Host(arguments.burnish, "0", None, folder)
        report = Report(host.describe(), None)
        screen = Screen(WIDTH, HEIGHT, folder)
        stack.callback(screen.close)
        clip = folder / "flashes.mp4"
        quick = ["-preset", "ultrafast"]
        if {"sync", "idle"} & set(arguments.only):
            stack.enter_context(sound_server(screen, folder))
            host.ffmpeg("-f", "lavfi", "-i", FLASHES, "-f", "lavfi", "-i", BEEPS, *quick, clip)
        if "sync" in arguments.only:
            measure_sync(report, host, screen, clip, arguments.flashes)
        if "idle" in arguments.only:
            measure_idle(report, host, screen, clip)
        if "live" in arguments.only:
            measure_live(report, host, screen)
        if "grid" in arguments.only:
            measure_grid(report, host, screen)
        if "preview" in arguments.only:
            measure_preview(report, host, screen, arguments.frames, arguments.runs)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
