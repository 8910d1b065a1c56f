"""Damaged and cut-off input gives what it has and says so, and never a crash or a hang."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from photographs import save_photograph
from tools import PICTURE, TONE, burnish, command, ffmpeg, frames, packets

CORRUPTIONS = int(os.environ.get("BURNISH_CORRUPTIONS", "28"))
SMALL = "-f lavfi -i testsrc2=s=64x48:r=25:d=1"
CLIPS = {
    "a.mp4": f"{SMALL} {TONE} -movflags faststart",
    "b.mkv": f"{SMALL} {TONE} -c:v ffv1 -c:a flac",
    "c.ts": f"{SMALL} {TONE} -c:v libx264 -c:a aac",
    "d.avi": f"{SMALL} {TONE} -c:v huffyuv -c:a pcm_s16le",
    "e.avi": f"{SMALL} -c:v mjpeg",
    "f.y4m": SMALL,
    "g.mov": f"{SMALL} {TONE} -c:v prores -c:a pcm_s24le -timecode 1:00:00:00 -movflags faststart",
    "h.webm": f"{SMALL} {TONE}",
    "i.dv": f"{SMALL} {TONE} -s 720x576 -ar 48000 -ac 2 -t 0.12",
}
STILLS = ["j.jpg", "k.png", "l.tif", "m.dpx", "n.gif"]


@pytest.mark.parametrize("name", [name for name in CLIPS if name != "c.ts"])
def test_a_cut_off_file_gives_what_it_has(name):
    ffmpeg(f"{CLIPS[name]} {name}")
    burnish(f"convert {name} --strict -f null -o -")
    os.truncate(name, Path(name).stat().st_size * 5 // 6 - 7)
    said = burnish(f"convert {name} -o out.mkv").said
    count = len(frames("out.mkv"))
    assert "damaged or cut off" in said and f"{count} decoded" in said
    assert count >= len(frames(name))
    assert "error: " in burnish(f"convert {name} --strict -o strict.mkv", 1).said
    assert not Path("strict.mkv").exists()


def test_matroska_that_is_cut_off_tells_how_much_is_missing():
    ffmpeg("-f lavfi -i color=s=64x48:r=25:d=4 -c:v ffv1 in.mkv")
    os.truncate("in.mkv", int(packets("in.mkv", "v")[50]["pos"]))
    assert "ends 2.0 s early" in burnish("convert in.mkv -f null -o -").said


@pytest.mark.parametrize(
    "encoding", ["libx264 -g 5 in.ts", "ffv1 -level 3 in.mkv", "mjpeg in.avi", "mpeg2video in.mkv"]
)
@pytest.mark.threads
def test_frames_after_a_damaged_stretch_are_kept(encoding):
    name = encoding.split()[-1]
    ffmpeg(f"{PICTURE} -c:v {encoding}")
    data = bytearray(Path(name).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 600] = bytes(600)
    Path(name).write_bytes(data)
    assert "damaged or cut off" in burnish(f"convert {name} -o out.mkv").said
    assert len(frames("out.mkv")) >= len(frames(name)) >= 13
    burnish(f"convert {name} --strict -f null -o -", 1)


@pytest.mark.parametrize("name", ["in.mkv", "in.mp4", "in.flv"])
def test_a_whole_file_with_long_pauses_is_not_called_damaged(name):
    ffmpeg(f"{SMALL} -vf \"setpts='PTS+max(N-20,0)*9/TB'\" -fps_mode vfr -c:v libx264 {name}")
    burnish(f"convert {name} --strict -f null -o -")


def corrupt(data, dice):
    data = bytearray(data)
    for _ in range(dice.choice([1, 3, 10, 40])):
        reach = dice.choice([min(len(data), 300), min(len(data), 3000), len(data)])
        at, length = dice.randrange(reach), dice.choice([1, 1, 2, 4, 50])
        replacement = [dice.randbytes(length), b"\xff" * length, bytes(length), b""]
        data[at : at + length] = dice.choices(replacement, [6, 3, 3, 1])[0]
    return data[: dice.randrange(len(data))] if dice.random() < 0.15 else data


def make_originals():
    for name, recipe in CLIPS.items():
        ffmpeg(f"{recipe} {name}")
    for name in STILLS[:3]:
        save_photograph(name, 6)
    for name in STILLS[3:]:
        ffmpeg(f"{SMALL} -frames:v 1 {name}")
    return [*CLIPS, *STILLS]


def test_seeded_corruptions_end_cleanly():
    names = make_originals()
    faults = []
    for seed in range(CORRUPTIONS):
        dice, name = random.Random(seed), names[seed % len(names)]
        Path(f"bad_{name}").write_bytes(corrupt(Path(name).read_bytes(), dice))
        output = "out." + dice.choice(["jpg", "png", "tif"] if name in STILLS else ["mkv", "mp4"])
        options = dice.choice(["", "-vf median", "-ss 0.04 -t 0.5" if name in CLIPS else ""])
        words = command(f"convert bad_{name} {options} -o {output}")
        result = subprocess.run(words, capture_output=True, stdin=subprocess.DEVNULL, timeout=120)
        said = result.stderr.decode(errors="replace")
        ending = (result.returncode, "error: " in said, Path(output).exists())
        if ending not in [(0, False, True), (1, True, False)] or "Sanitizer" in said:
            faults.append((seed, name, options, output, ending, said[-1500:]))
        for leftover in Path().glob("out.*"):
            leftover.unlink()
    assert not faults
