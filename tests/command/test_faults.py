"""A failure at any OpenCL call, write or allocation: see tests/faults/inject.c."""

import os
import subprocess
from pathlib import Path

import pytest
from photographs import save_photograph
from tools import BURNISH, TONE, ffmpeg

INJECT = Path(BURNISH).parent / "tests/inject"


@pytest.mark.parametrize(
    ("kind", "names", "least_calls"),
    [
        ("opencl", "gray.nut out.y4m out.y4m", 40),
        ("opencl-copying", "gray.nut out.y4m out.y4m", 50),
        ("opencl-copying", "stills out/ out/a.jpg", 40),
        ("write", "in.mkv out.mp4 out.mp4", 4),
        ("write", "gray.nut out.nut out.nut 2", 9),
        ("write", "in.mkv out.y4m out.y4m", 3),
        ("write", "in.mkv out/%d.png out/2.png", 9),
        ("write", "stills out/ out/a.jpg", 6),
        ("memory", "gray.nut out.nut out.nut 2", 100),
        ("memory", "in.mkv out.mp4 out.mp4", 80),
        ("memory", "stills out/ out/a.jpg", 60),
    ],
)
def test_each_failure_ends_cleanly(kind, names, least_calls):
    picture = "-f lavfi -i testsrc2=s=32x32:d=0.12"
    Path("s.srt").write_text("1\n00:00:00,000 --> 00:00:00,100\nhello\n")
    ffmpeg(f"{picture} {TONE} -i s.srt -t 0.12 -c:v ffv1 -c:a flac in.mkv")
    ffmpeg(f"{picture} -pix_fmt gray -c:v ffv1 gray.nut")
    os.mkdir("stills")
    os.mkdir("out")
    save_photograph("stills/a.jpg", 3)
    ffmpeg(f"{picture} -frames:v 1 -pix_fmt gray stills/b.png")
    # Some failures make PoCL compile, and it leaks when it does. Its objects are counted instead.
    compiles = kind != "write"
    Path("leaks").write_text("leak:libpocl\nleak:libLLVM\nleak:libclang\n" if compiles else "")
    environment = {**os.environ, "LSAN_OPTIONS": "suppressions=leaks"}
    words = [INJECT, kind, *names.split()]
    result = subprocess.run(words, capture_output=True, text=True, timeout=300, env=environment)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) >= least_calls
    print(f"{result.stdout.strip()} calls")
