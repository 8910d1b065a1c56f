"""Runs burnish, with ffmpeg and ffprobe as judges. Each test has an empty folder of its own."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BURNISH = os.path.abspath(os.environ.get("BURNISH", ROOT / "build/burnish"))
SAMPLE = shlex.quote(str(ROOT / "media/sample.mp4"))
PICTURE = "-f lavfi -i testsrc2=s=160x120:r=25:d=1"
TONE = "-f lavfi -i sine=d=1"


def command(arguments):
    return [BURNISH, *shlex.split(arguments)]


def burnish(arguments, status=0, **options):
    """Returns the finished process; its `said` is standard error as text."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(command(arguments), capture_output=True, timeout=120, **options)
    result.said = result.stderr.decode(errors="replace")
    assert result.returncode == status, result.said
    assert "Sanitizer" not in result.said and "runtime error" not in result.said, result.said
    return result


def refused(arguments, status, *words, **options):
    """Expects one error that has all the words, and no file made or changed."""
    before = folder_contents()
    said = burnish(arguments, status, **options).said
    errors = [line for line in said.splitlines() if line.startswith("error: ")]
    assert len(errors) == 1 and all(word in errors[0] for word in words), said
    assert folder_contents() == before


def folder_contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def ffmpeg(arguments):
    words = ["ffmpeg", "-nostdin", "-v", "error", "-y", *shlex.split(arguments)]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout


def probe(path, options="-show_streams -show_format -show_chapters"):
    words = ["ffprobe", "-v", "error", "-of", "json", *options.split(), f"file:{path}"]
    return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)


def streams(path, kind="video"):
    return [stream for stream in probe(path)["streams"] if stream["codec_type"] == kind]


def frames(path, stream="V:0"):
    return probe(path, f"-select_streams {stream} -show_frames")["frames"]


def times(path, stream="V:0"):
    return [float(frame["best_effort_timestamp_time"]) for frame in frames(path, stream)]


def pixels(path, chain="null", layout=None):
    """Every frame as a player shows it."""
    conversion = f"-pix_fmt {layout}" if layout else ""
    source = shlex.quote(f"file:{path}")
    return ffmpeg(
        f"-i {source} -map 0:V:0 -vf {chain} -fps_mode passthrough {conversion} -f rawvideo -"
    )


def samples(path, stream="a:0", options=""):
    """The sound as a player gives it, as 16-bit mono."""
    data = ffmpeg(f"-i {path} -map 0:{stream} {options} -ac 1 -f s16le -")
    return np.frombuffer(data, np.int16)


def packets(path, stream):
    return probe(path, f"-select_streams {stream} -show_packets")["packets"]


def tags(path):
    return {key.lower(): value for key, value in probe(path)["format"].get("tags", {}).items()}


def largest_difference(a, b):
    return np.abs(np.frombuffer(a, np.uint8).astype(int) - np.frombuffer(b, np.uint8)).max()


def join(target, *parts):
    Path(target).write_bytes(b"".join(Path(part).read_bytes() for part in parts))
