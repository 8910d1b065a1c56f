"""Hardware decoders give software's pixels. Without one, these test the way back to software."""

import subprocess

import pytest
from tools import SAMPLE, burnish, command, ffmpeg, refused

CLIP = f"-i {SAMPLE} -an -frames:v 8 -s 320x240"
X265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none"

# Whether NVDEC is to take each; None where cards differ.
CODINGS = {
    "h264": ("-c:v libx264", True),
    "fields": ("-c:v libx264 -flags +ildct+ilme", True),
    "full range": ("-c:v libx264 -pix_fmt yuvj420p", True),
    "cropped": ("-c:v libx264 -x264-params crop-rect=6,4,2,2", True),
    "hevc, 10 bits": (f"{X265} -pix_fmt yuv420p10", True),
    "vp9": ("-c:v libvpx-vp9 -deadline realtime -cpu-used 8", True),
    "av1": ("-c:v libaom-av1 -usage realtime -cpu-used 8", None),
    "odd size": ("-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -s 321x241", False),
    "h264, 10 bits": ("-c:v libx264 -pix_fmt yuv420p10", False),
    "4:4:4": ("-c:v libx264 -pix_fmt yuv444p", False),
}


@pytest.fixture(scope="module")
def has_nvdec():
    trial = command(f"convert {SAMPLE} -frames:v 1 --hwdec cuda -f null -o -")
    return subprocess.run(trial, capture_output=True).returncode == 0


def sums(arguments):
    result = burnish(f"convert in.mkv {arguments} -c:v rawvideo -f framecrc -o - --quiet")
    return result.stdout, result.said


@pytest.mark.parametrize("coding", CODINGS)
def test_hardware_gives_the_pixels_of_software(coding, has_nvdec):
    options, is_taken = CODINGS[coding]
    if not has_nvdec and coding not in ("h264", "av1"):
        pytest.skip("without hardware all take one way")
    ffmpeg(f"{CLIP} {options} in.mkv")
    assert sums("--hwdec auto") == sums("--hwdec none")
    for chain in ["-vf median", "-vf scale=200:100"] if has_nvdec else []:
        frames, said = sums(f"{chain} --hwdec cuda")
        refusals = [line for line in said.splitlines(True) if "so software does" in line]
        assert (frames, said.replace("".join(refusals), "")) == sums(chain)
        assert is_taken in (None, not refusals)


def test_auto_leaves_to_software_what_hardware_may_round_otherwise():
    ffmpeg(f"{CLIP} -c:v mpeg2video in.mkv")
    assert sums("--hwdec auto") == sums("")


def test_hardware_that_is_not_there_is_named(clip):
    refused(f"convert {clip} --hwdec abacus -o out.mkv", 1, "abacus", "auto, none")
    refused(f"convert {clip} --hwdec vaapi:no-such-card -o out.mkv", 1, "vaapi")
