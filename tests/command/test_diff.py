import json
from pathlib import Path

import numpy as np
import pytest
from tools import PICTURE, burnish, ffmpeg, pixels, probe, refused, times

WIDTH, HEIGHT = 37, 22


def write(name, samples, layout):
    Path("raw").write_bytes(samples.tobytes())
    ffmpeg(f"-f rawvideo -pix_fmt {layout} -s {WIDTH}x{HEIGHT} -i raw -c:v rawvideo {name}")


def compare(arguments, status=0):
    result = json.loads(burnish(f"diff {arguments} --json", status).stdout)
    return result["format"], {plane["name"]: plane for plane in result["planes"]}


def random_pair(layout, depth, planes):
    """Writes a.nut and b.nut, and returns their absolute difference by frame, plane, row."""
    generator = np.random.default_rng(depth)
    a = generator.integers(0, 1 << depth, (3, planes, HEIGHT, WIDTH))
    reach = np.arange(1, planes + 1).reshape(-1, 1, 1) << (depth - 4)
    b = np.clip(a + generator.integers(-reach, reach, a.shape), 0, (1 << depth) - 1)
    for name, samples in ("a.nut", a), ("b.nut", b):
        write(name, samples.astype("<u2" if depth > 8 else "u1"), layout)
    return abs(a - b)


@pytest.mark.parametrize(
    ("layout", "depth", "names"),
    [
        ("gray", 8, "Y"),
        ("yuv444p10le", 10, "YUV"),
        ("gbrap16le", 16, "GBRA"),
        ("yuva444p", 8, "YUVA"),
    ],
)
def test_figures_agree_with_numpy(layout, depth, names):
    differences = random_pair(layout, depth, len(names)) / ((1 << depth) - 1)
    compared_as, planes = compare("a.nut b.nut", 1)
    assert compared_as == layout and set(planes) == set(names)
    for index, name in enumerate(names):
        plane = differences[:, index]
        assert planes[name]["largest"] == pytest.approx(255 * plane.max())
        assert planes[name]["psnr"] == pytest.approx(-10 * np.log10(np.mean(plane**2)), abs=1e-3)


def test_the_tolerance_is_in_8_bit_levels():
    samples = np.full((HEIGHT, WIDTH), 500, "<u2")
    write("a.nut", samples, "gray10le")
    samples[-1, -1] += 1
    write("b.nut", samples, "gray10le")
    assert "difference 0.2493 (1 of 1023)" in burnish("diff a.nut b.nut", 1).stdout.decode()
    burnish("diff a.nut b.nut --tolerance 0.24", 1)
    burnish("diff a.nut b.nut --tolerance 0.25")
    largest = random_pair("gray", 8, 1).max()
    burnish(f"diff a.nut b.nut --tolerance {largest - 1}", 1)
    burnish(f"diff a.nut b.nut --tolerance {largest}")


@pytest.mark.parametrize(
    ("first", "second", "common"),
    [
        ("yuv420p", "nv12", "yuv420p"),
        ("yuv420p", "yuv420p10le", "yuv420p10le"),
        ("yuv420p", "yuv444p", "yuv444p"),
        ("yuv422p", "yuyv422", "yuv422p"),
        ("yuv420p", "yuva420p", "yuva420p"),
        ("rgb24", "bgra", "gbrap"),
        ("gray", "rgb24", "gbrp"),
        ("gray", "ya8", "gbrap"),
        ("gray", "gray16be", "gray16le"),
        ("pal8", "rgba", "gbrap"),
    ],
)
def test_the_same_picture_in_two_layouts_is_equal(first, second, common):
    ffmpeg(f"{PICTURE} -frames:v 2 -pix_fmt {first} -c:v rawvideo a.nut")
    ffmpeg(f"-i a.nut -sws_flags neighbor -pix_fmt {second} -c:v rawvideo b.nut")
    for order in "a.nut b.nut", "b.nut a.nut":
        compared_as, planes = compare(order)
        assert compared_as == common
        assert all(plane["psnr"] is None for plane in planes.values())


def test_a_difference_below_8_bits_is_seen():
    write("a.nut", np.full((HEIGHT, WIDTH), 100, "u1"), "gray")
    write("b.nut", np.full((HEIGHT, WIDTH), 100 * 257 + 1, "<u2"), "gray16le")
    assert compare("a.nut b.nut", 1)[1]["Y"]["largest"] == pytest.approx(1 / 257)


@pytest.mark.parametrize("other", ["-pix_fmt rgb24 b.png", "-pix_fmt yuvj444p b.y4m"])
def test_other_codes_for_the_same_colours_are_close(other):
    ffmpeg("-f lavfi -i gradients=s=64x48:seed=1 -frames:v 1 -pix_fmt yuv444p a.y4m")
    ffmpeg(f"-i a.y4m -sws_flags accurate_rnd {other}")
    assert compare(f"a.y4m {other.split()[-1]} --tolerance 1.5")[0] == "yuv444p16le"


def test_the_picture_is_the_difference_times_the_gain():
    differences = random_pair("gbrap", 8, 4)
    burnish("diff a.nut b.nut -o d.nut -c:v rawvideo --gain 8", 1)
    drawn = np.frombuffer(pixels("d.nut", layout="gbrap"), "u1").reshape(differences.shape)
    assert np.array_equal(drawn[:, :3], np.minimum(8 * differences[:, :3], 255))
    assert (drawn[:, 3] == 255).all()


def test_no_difference_is_black_and_keeps_its_times(clip):
    burnish(f"diff {clip} {clip} -o d.mkv -c:v ffv1")
    assert set(pixels("d.mkv", layout="rgb24")) == {0}
    assert times("d.mkv") == times(clip) and len(probe("d.mkv")["streams"]) == 1
    burnish(f"diff {clip} {clip} -o d.png -frames:v 1")
    assert set(pixels("d.png", layout="rgb24")) == {0}


def test_other_sizes_and_lengths_are_named(clip):
    ffmpeg(f"-i {clip} -vf scale=80:60 small.y4m")
    ffmpeg(f"-i {clip} -frames:v 7 short.y4m")
    refused(f"diff {clip} small.y4m -o d.mkv", 1, "160x120", "80x60")
    refused(f"diff {clip} short.y4m", 1, "in.mp4 has 25", "short.y4m has 7")
    refused(f"diff short.y4m {clip}", 1, "in.mp4 has 25", "short.y4m has 7")
    burnish(f"diff {clip} short.y4m -frames:v 7")


def test_no_file_is_harmed():
    random_pair("gray", 8, 1)
    Path("old.nut").write_text("precious")
    refused("diff a.nut b.nut -o a.nut -y", 1, "same file")
    refused("diff a.nut b.nut -o ./b.nut -y", 1, "same file")
    refused("diff a.nut b.nut -o old.nut", 1, "-y")
    refused("diff a.nut missing.nut -o old.nut -y", 1, "missing.nut")


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ("a", "two inputs"),
        ("- -", "standard input"),
        ("a b -o -", "standard output"),
        ("a b --gain 0", "--gain"),
        ("a b --tolerance -1", "--tolerance"),
        ("a b --tolerance nan", "--tolerance"),
        ("a b -vf median", "-vf"),
    ],
)
def test_wrong_usage(arguments, word):
    refused(f"diff {arguments}", 2, word)
