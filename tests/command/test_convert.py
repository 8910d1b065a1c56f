import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest
from tools import (
    PICTURE,
    SAMPLE,
    TONE,
    burnish,
    command,
    ffmpeg,
    frames,
    largest_difference,
    pixels,
    probe,
    refused,
    samples,
    streams,
    times,
)


@pytest.mark.parametrize(
    ("encoding", "layout"),
    [
        ("-c:v libx264 -pix_fmt yuv420p", "yuv420p"),
        ("-c:v libx264 -pix_fmt yuv422p10le", "yuv422p10le"),
        ("-c:v libx264 -bsf:v h264_metadata=crop_left=6:crop_top=2", "yuv420p"),
        ("-c:v mpeg4", "yuv420p"),
        ("-c:v ffv1 -vf scale=161:121 -pix_fmt yuva420p", "yuva420p"),
        ("-c:v rawvideo -pix_fmt nv12", "yuv420p"),
        ("-c:v png -pix_fmt rgb48be", "gbrp16le"),
        ("-c:v png -pix_fmt rgb24", "gbrp"),
    ],
)
def test_median_equals_ffmpegs(encoding, layout):
    ffmpeg(f"{PICTURE} -frames:v 6 {encoding} in.nut")
    burnish("convert in.nut -vf median=2 -c:v ffv1 -o out.mkv")
    expected = ffmpeg(f"-flags unaligned -i in.nut -vf format={layout},median=2 -f rawvideo -")
    assert pixels("out.mkv", layout=layout) == expected


@pytest.mark.threads
def test_the_number_of_queues_changes_nothing():
    outputs = {
        hashlib.md5(
            burnish(f"convert {SAMPLE} -vf median=2,gblur=3,gblur=30 --queues {n} -o -").stdout
        ).digest()
        for n in (1, 2, 8)
    }
    assert len(outputs) == 1


def test_without_a_chain_frames_pass_and_no_driver_is_needed(clip):
    burnish(f"convert {clip} -c:v ffv1 -o out.mkv", env={**os.environ, "OCL_ICD_VENDORS": "."})
    assert pixels("out.mkv") == pixels(clip)


def test_sound_is_copied_and_times_are_kept():
    ffmpeg(f"{PICTURE} {TONE} -vf \"select='lt(n,9)+not(mod(n,4))'\" -fps_mode vfr in.mp4")
    burnish("convert in.mp4 -vf median -o out.mp4")
    assert times("out.mp4") == times("in.mp4")
    assert times("out.mp4", "a") == times("in.mp4", "a")
    assert ffmpeg("-i out.mp4 -vn -c copy -f adts -") == ffmpeg("-i in.mp4 -vn -c copy -f adts -")


@pytest.mark.threads
def test_a_frame_limit_ends_the_sound_too(clip):
    burnish(f"convert {clip} -vf median -frames:v 10 -o out.mp4")
    assert len(frames("out.mp4")) == 10
    assert float(streams("out.mp4", "audio")[0]["duration"]) == pytest.approx(0.4, abs=0.03)


def test_tags_and_colour_are_kept():
    colour = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=pc"
    ffmpeg(f"{PICTURE} -vf setsar=32/27,{colour} -metadata title=Reel in.mp4")
    burnish("convert in.mp4 -vf median -o out.mkv")
    for key in ("color_space", "color_primaries", "color_range", "sample_aspect_ratio"):
        assert streams("out.mkv")[0][key] == streams("in.mp4")[0][key]
    assert probe("out.mkv")["format"]["tags"]["title"] == "Reel"


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_frames_are_turned_upright_once(clip, angle):
    ffmpeg(f"-i {clip} -c copy -metadata:s:v rotate={angle} turned.mp4")
    burnish("convert turned.mp4 -vf median=2 -crf 0 -o out.mp4")
    assert pixels("out.mp4") == pixels("turned.mp4", "median=2")


def test_fields_are_filtered_apart():
    ffmpeg("-f lavfi -i \"color=s=64x48:d=0.1,geq='if(mod(Y,2),200,40)':128:128\" in.y4m")
    burnish("convert in.y4m --fields bff -vf gblur=3 -o out.y4m")
    assert pixels("out.y4m") == pixels("in.y4m")
    assert streams("out.y4m")[0]["field_order"] == "bb"


def test_an_odd_size_is_padded_not_cropped():
    ffmpeg(f"{PICTURE} -vf scale=161:121 -c:v ffv1 in.mkv")
    assert "padded to 162x122" in burnish("convert in.mkv -crf 0 -o out.mp4").said
    assert pixels("out.mp4", "crop=161:121:0:0:exact=1") == pixels("in.mkv")


def test_colours_survive_between_rgb_and_yuv():
    ffmpeg("-f lavfi -i color=0x20c040:s=64x48,format=rgb24 -frames:v 1 in.png")
    for source, target in [("in.png", "a.mp4"), ("a.mp4", "b.jpg"), ("b.jpg", "c.png")]:
        burnish(f"convert {source} -vf median -o {target}")
        assert largest_difference(pixels(target, layout="rgb24"), pixels("in.png")) <= 3


@pytest.mark.threads
def test_pipes():
    video = ffmpeg(f"{PICTURE} -f yuv4mpegpipe -")
    Path("in.y4m").write_bytes(video)
    Path("out.y4m").write_bytes(burnish("convert - -vf median -o -", input=video).stdout)
    assert pixels("out.y4m") == pixels("in.y4m", "median")


def test_stats_name_the_bottleneck_and_show_no_host_copy(clip):
    said = burnish(f"convert {clip} -vf median,gblur=3 -f null -o - --stats").said
    stages = [line.split()[0] for line in said.splitlines()]
    assert {"decode", "median", "gblur", "encode", "bottleneck:"} <= set(stages)
    assert "host copy" not in said


@pytest.mark.threads
def test_a_trace_has_a_track_for_each_queue(clip):
    burnish(f"convert {clip} -vf median --queues 3 -f null -o - --trace trace.json")
    events = json.loads(Path("trace.json").read_text())
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    kernels = [event for event in events if event["name"] == "median"]
    assert {tracks[event["tid"]] for event in kernels} == {"queue 0", "queue 1", "queue 2"}
    assert len(kernels) == 25 * 3
    last_write = max(event["ts"] for event in events if event["name"] == "write")
    assert all(0 < event["ts"] < last_write for event in kernels)


def test_quiet_prints_nothing(clip):
    assert "25 frames" in burnish(f"convert {clip} -f null -o -").said
    assert burnish(f"convert {clip} -f null -o - --quiet").said == ""


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer has its own allocator")
def test_memory_does_not_grow_with_the_clip(clip):
    def peak_kilobytes(frame_count):
        arguments = f"convert long.mp4 -vf median,gblur=3 -frames:v {frame_count} -f null -o -"
        process = subprocess.Popen(command(arguments))
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0
        return usage.ru_maxrss

    ffmpeg(f"-stream_loop 200 -i {clip} -c copy long.mp4")
    peak_kilobytes(1)  # compiling takes more than running
    assert peak_kilobytes(5000) < 1.05 * peak_kilobytes(500)


def test_the_frame_limit_counts_the_results_of_a_chain(clip):
    burnish(f"convert {clip} -vf fps=5 -frames:v 3 -c:a flac -o a.mkv")
    assert times("a.mkv") == pytest.approx([0, 0.2, 0.4])
    assert streams("a.mkv")[0]["avg_frame_rate"] == "5/1"
    assert len(samples("a.mkv")) / 44100 == pytest.approx(0.6, abs=0.002)
    burnish(f"convert {clip} -vf bwdif=deint=all -frames:v 1 -o a.png")


def test_a_chain_that_gives_no_frame_is_an_error(clip):
    refused(f"convert {clip} -vf select=0 -o a.mkv", 1, "no frame")


def test_a_filter_that_refuses_to_start_tells_why(clip):
    assert "No such file" in burnish(f"convert {clip} -vf lut3d=none.cube -o a.mkv", 2).said
