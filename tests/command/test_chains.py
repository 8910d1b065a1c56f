"""Chains with libavfilter's filters, presets and users' kernels, from file to file."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from tools import ROOT, TONE, burnish, ffmpeg, pixels, refused, samples, streams, times


def test_a_restorers_chain_keeps_its_sound():
    tape = "-f lavfi -i testsrc2=s=180x144:r=50:d=0.4 -vf interlace,setsar=16/15"
    ffmpeg(f"{TONE} {tape} -t 0.4 -c:v ffv1 -field_order tt -c:a flac in.mkv")
    chain = "bwdif,crop=176:144,retouch,denoise,scale=-2:270"
    said = burnish(f"convert in.mkv -vf {chain} -o out.mkv -c:v ffv1 --stats").said
    video = streams("out.mkv")[0]
    assert (video["width"], video["height"], video["avg_frame_rate"]) == (330, 270, "50/1")
    assert (video["sample_aspect_ratio"], video["field_order"]) == ("16:15", "progressive")
    assert video["color_space"] == "smpte170m"
    assert times("out.mkv") == pytest.approx(np.arange(20) / 50)
    assert np.array_equal(samples("out.mkv"), samples("in.mkv"))
    on_host = [line.split()[0] for line in said.splitlines() if "(libavfilter)" in line]
    assert on_host == ["bwdif,crop", "scale"] and "warning" not in said


def test_host_stages_give_ffmpegs_pixels_in_the_field_order_asked_for(clip):
    chain = "bwdif,median,crop=120:96:6:8,hqdn3d,fps=10,scale=64:-2"
    burnish(f"convert {clip} --fields bff -vf {chain} -o out.y4m")
    assert streams("out.y4m")[0]["r_frame_rate"] == "10/1"
    assert pixels("out.y4m") == pixels(clip, f"setfield=bff,{chain}")


def test_no_filter_works_in_place_by_chance():
    ffmpeg("-f lavfi -i testsrc2=s=96x96:d=0.4 in.y4m")
    burnish("convert in.y4m -vf fftdnoiz=8 -o out.y4m")
    # The split keeps the judge from doing so.
    judge = "split[a][b];[b]fftdnoiz=8[c];[a][c]blend=all_expr=B"
    assert pixels("out.y4m") == pixels("in.y4m", judge)


def test_a_new_duration_is_a_warning_only_beside_sound(clip):
    chain = f"convert {clip} -vf setpts=2*PTS -f null -o -"
    assert "warning: setpts changes the duration" in burnish(chain).said
    assert "warning" not in burnish(f"{chain} -an").said


def test_a_chain_that_cannot_work_leaves_no_file(clip):
    refused(f"convert {clip} -vf hflip,crop=999,vflip -o out.mp4", 1, "crop", "160x120")
    refused(f"convert {clip} -vf select=0 -o out.mp4", 1, "no frame")


def test_a_filters_own_file_is_as_safe_as_the_output(clip):
    chain = f"convert {clip} -f null -o - -vf signalstats,metadata=print:file="
    burnish(f"{chain}log.txt")
    assert Path("log.txt").read_text().count("YAVG") == 25
    refused(f"{chain}log.txt", 1, "log.txt", "-y")
    refused(f"{chain}{clip} -y", 1, "metadata", clip)


def test_bench_takes_host_stages(clip):
    result = json.loads(burnish(f"bench {clip} -vf bwdif,median,scale=64:48 --json").stdout)
    assert min(result["kernel_us"], result["ring_fps"], result["latency_ms"]) > 0


def run_example(name, options, source):
    shutil.copy(ROOT / "examples" / name, name)
    assert Path(name).read_text() in (ROOT / "docs/kernels.md").read_text()
    ffmpeg(f"-f lavfi -i color=s=64x48:d=0.2,format=gray,geq={source} -c:v ffv1 in.mkv")
    burnish(f"convert in.mkv -vf opencl={name}:{options} -c:v ffv1 -o out.mkv")
    return np.frombuffer(pixels("out.mkv"), np.uint8).reshape(-1, 48, 64)


def test_the_vignette_example():
    v, u = np.meshgrid(
        (np.arange(48) + 0.5) / 24 - 1, (np.arange(64) + 0.5) / 32 - 1, indexing="ij"
    )
    expected = 200 * (1 - 0.6 * (u * u + v * v) / 2)
    assert np.abs(run_example("vignette.cl", "amount=0.6", "200") - expected).max() < 0.51


def test_the_despot_example():
    result = run_example("despot.cl", "margin=0.04", "\"'100+100*eq(N,2)*eq(X,9)'\"")
    assert list(result[:, 5, 9]) == [100, 100, 110, 100, 100]
    assert set(result[:, :, 10:].flat) == {100}


def test_host_filters_need_no_driver_and_print_their_findings(clip, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", "none")
    said = burnish(f"convert {clip} -vf pad=192:160:16:20,cropdetect=round=2 -f null -o -").said
    assert "crop=160:120:16:20" in said


def test_several_inputs_cannot_share_a_filters_file():
    ffmpeg("-f lavfi -i testsrc2=s=32x24 -frames:v 2 %d.png")
    refused("convert 1.png 2.png -vf metadata=print:file=a.txt -o out/ -y", 1, "a.txt", "several")
