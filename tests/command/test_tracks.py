"""Everything beside the video is copied, else converted, else named."""

from pathlib import Path

import numpy as np
import pytest
from tools import (
    PICTURE,
    TONE,
    burnish,
    ffmpeg,
    frames,
    packets,
    probe,
    refused,
    samples,
    streams,
    tags,
)


def codecs(path, kind):
    return [stream["codec_name"] for stream in streams(path, kind)]


@pytest.mark.parametrize(
    ("sound", "output", "expected"),
    [
        ("pcm_s16le", "out.mp4", "aac"),
        ("pcm_s24le", "out.mov", "pcm_s24le"),
        ("flac", "out.mov", "pcm_s16le"),
        ("flac", "out.mp4", "aac"),
        ("libvorbis", "out.mp4", "aac"),
        ("libopus", "out.mov", "aac"),
        ("libvorbis", "out.ts", "aac"),
        ("libopus", "out.avi", "aac"),
        ("ac3", "out.mp4", "ac3"),
        ("aac", "out.webm", "opus"),
        ("aac", "out.mxf", "pcm_s16le"),
        ("aac", "out.mpg", "ac3"),
        ("aac", "out.mkv -c:a flac", "flac"),
        ("ac3", "out.mkv -c:a copy", "ac3"),
    ],
)
def test_sound_is_copied_or_converted(sound, output, expected):
    ffmpeg(f"{PICTURE} {TONE} -c:a {sound} in.mkv")
    burnish(f"convert in.mkv -o {output}")
    result = output.split()[0]
    assert codecs(result, "audio") == [expected]
    heard = samples(result, options="-ar 8000")
    assert len(heard) == pytest.approx(8000, abs=500)
    assert np.argmax(np.abs(np.fft.rfft(heard, 8000))) == 440


def test_surround_sound_keeps_its_channels():
    ffmpeg(f"{PICTURE} {TONE} -af 'pan=5.1(side)|SL=c0' -c:a ac3 in.mkv")
    burnish("convert in.mkv -o out.webm")
    channels = np.frombuffer(ffmpeg("-i out.webm -vn -f s16le -"), np.int16).reshape(-1, 6)
    assert list(channels.std(axis=0) > 500) == [False, False, False, False, True, False]


@pytest.mark.parametrize("choice", ["copy", "flac", "libx264"])
def test_a_sound_codec_that_cannot_work_is_refused(clip, choice):
    refused(f"convert {clip} -c:a {choice} -o out.webm", 1, choice)


@pytest.mark.parametrize(
    ("encoding", "output", "expected"),
    [
        ("srt in.mkv", "out.mp4", "mov_text"),
        ("ass in.mkv", "out.webm", "webvtt"),
        ("ass in.mkv", "out.mkv", "ass"),
        ("mov_text in.mp4", "out.mkv", "subrip"),
    ],
)
def test_subtitles_are_copied_or_converted(encoding, output, expected):
    text = "1\n00:00:00,200 --> 00:00:00,500\nhé\n\n2\n00:00:00,600 --> 00:00:00,900\n영상\n\n"
    Path("s.srt").write_text(text)
    ffmpeg(f"{PICTURE} -i s.srt -metadata:s:s language=kor -c:s {encoding}")
    burnish(f"convert {encoding.split()[1]} -o {output}")
    assert codecs(output, "subtitle") == [expected]
    assert streams(output, "subtitle")[0]["tags"]["language"] == "kor"
    assert ffmpeg(f"-i {output} -map 0:s -c:s text -f srt -").decode() == text


def blu_ray_cue(seconds, shown):
    def segment(kind, body):
        return (
            b"PG"
            + int(seconds * 90000).to_bytes(4, "big")
            + bytes([0] * 4 + [kind, 0, len(body), *body])
        )

    start = [0, 160, 0, 120, 0x10, 0, 0, 0x80, 0, 0]
    if not shown:
        return segment(0x16, [*start, 0]) + segment(0x80, [])
    rows = [0, 0x88, 1, 0, 0] * 8
    return (
        segment(0x16, [*start, 1, 0, 0, 0, 0, 0, 8, 0, 8])
        + segment(0x14, [0, 0, 1, 235, 128, 128, 255])
        + segment(0x15, [0, 0, 0, 0xC0, 0, 0, len(rows) + 4, 0, 8, 0, 8, *rows])
        + segment(0x80, [])
    )


def test_picture_subtitles_are_converted():
    Path("s.sup").write_bytes(blu_ray_cue(0.2, True) + blu_ray_cue(0.7, False))
    ffmpeg(f"-copyts {PICTURE} -i s.sup -c:s copy in.mkv")
    burnish("convert in.mkv -o out.mp4")
    assert codecs("out.mp4", "subtitle") == ["dvd_subtitle"]
    (cue,) = frames("out.mp4", "s")
    assert float(cue["pts_time"]) == 0.2 and cue["end_display_time"] == pytest.approx(500, abs=12)


def make_full_file():
    Path("s.srt").write_text("1\n00:00:00,200 --> 00:00:00,500\nhello\n")
    Path("meta").write_text(";FFMETADATA1\nreel=4\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\n")
    Path("font.ttf").write_text("letters")
    ffmpeg(f"{PICTURE} -frames:v 1 cover.jpg")
    ffmpeg(
        f"{PICTURE} {TONE} -i s.srt -i meta -map 0 -map 1 -map 2 -map_metadata 3 -c:s srt "
        "-attach font.ttf -metadata:s:t:0 mimetype=font/ttf "
        "-attach cover.jpg -metadata:s:t:1 mimetype=image/jpeg in.mkv"
    )


def test_matroska_keeps_everything():
    make_full_file()
    assert burnish("convert in.mkv -o out.mkv --quiet").said == ""
    kinds = [[s.get("codec_name") for s in probe(f)["streams"]] for f in ("in.mkv", "out.mkv")]
    assert kinds[0] == kinds[1] and tags("out.mkv")["reel"] == "4" and probe("out.mkv")["chapters"]


@pytest.mark.parametrize(
    ("output", "named"),
    [
        ("out.mp4", ["attachment", "REEL"]),
        ("out.avi", ["attachment", "REEL", "subtitle", "cover art", "chapters"]),
        ("out.y4m", ["attachment", "REEL", "subtitle", "cover art", "chapters", "audio"]),
    ],
)
def test_only_what_cannot_be_held_is_named(output, named):
    make_full_file()
    said = burnish(f"convert in.mkv -o {output} --quiet").said
    assert all(word in said for word in named) and len(said.splitlines()) == len(named)


@pytest.mark.parametrize("output", ["out.mov", "out.mp4", "out.mkv"])
def test_a_phones_tags_and_timecode_are_kept(output):
    place = "com.apple.quicktime.location.ISO6709"
    ffmpeg(
        f"{PICTURE} -metadata {place}=+48.85+002.29/ -metadata creation_time=2020-01-02T03:04:05Z "
        "-timecode 10:00:00:05 -movflags use_metadata_tags in.mov"
    )
    assert burnish(f"convert in.mov -o {output} --quiet").said == ""
    assert tags(output)[place.lower()] == "+48.85+002.29/"
    assert tags(output)["creation_time"].startswith("2020-01-02T03:04:05")
    assert "10:00:00:05" in str(probe(output))


def test_mp4_goes_into_a_pipe(clip):
    Path("out.mp4").write_bytes(burnish(f"convert {clip} -f mp4 -o -").stdout)
    assert len(packets("out.mp4", "v")) == 25 and codecs("out.mp4", "audio") == ["aac"]
