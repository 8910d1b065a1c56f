"""Each filter beside its outside judge, on seeded pictures of random sizes.

JUDGE_ROUNDS sets how many cases each gets; most cases compile a kernel of their own.
"""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy import ndimage
from tools import PICTURE, burnish, ffmpeg, pixels, refused


@pytest.fixture(params=range(int(os.environ.get("JUDGE_ROUNDS", "2"))))
def random(request):
    return np.random.default_rng([request.param, *request.node.originalname.encode()])


def picture(random, depth=None, least=1, colour=False):
    """Soft shapes with noise, written to in.y4m."""
    depth = depth or int(random.choice([8, 8, 10, 16]))
    height, width = random.integers(least, least + 200, 2)
    soft = ndimage.gaussian_filter(random.normal(size=(height, width)), 4) * 3
    levels = np.clip(0.5 + soft + random.normal(0, 0.04, soft.shape), 0, 1) * (2**depth - 1)
    samples = levels.astype(np.uint8 if depth == 8 else np.uint16)
    layout = "mono" if depth == 8 else f"mono{depth}"
    if colour:
        samples = np.stack([samples, samples[::-1], samples[:, ::-1]])
        layout = "444" if depth == 8 else f"444p{depth}"
    header = f"YUV4MPEG2 W{width} H{height} F25:1 Ip C{layout} XCOLORRANGE=FULL\nFRAME\n"
    Path("in.y4m").write_bytes(header.encode() + samples.tobytes())
    return samples, depth


def as_picture(data, like):
    return np.frombuffer(data[-like.nbytes :], like.dtype).reshape(like.shape).astype(int)


def ours(chain, like):
    return as_picture(burnish(f'convert in.y4m -vf "{chain}" -o -').stdout, like)


def distance_from_ffmpeg(chain, like, edge=0):
    theirs = as_picture(ffmpeg(f'-i in.y4m -vf "{chain}" -f rawvideo -'), like)
    inside = slice(edge, -edge or None)
    return np.abs(ours(chain, like) - theirs)[..., inside, inside].max()


def test_median_is_ffmpegs_and_scipys(random):
    samples, _ = picture(random, least=64)
    across, down = random.integers(1, random.choice([4, 25]), 2)
    percentile = random.integers(0, 11) / 10
    assert distance_from_ffmpeg(f"median={across}:15:{down}:{percentile}", samples) == 0
    expected = ndimage.median_filter(samples, (2 * down + 1, 2 * across + 1), mode="nearest")
    assert np.array_equal(ours(f"median={across}:radiusV={down}", samples), expected)


def test_gblur_is_scipys(random):
    samples, depth = picture(random)
    sigma = round(0.5 * 400 ** random.random(), 2)
    expected = ndimage.gaussian_filter(samples.astype(float), sigma, mode="nearest")
    assert np.abs(ours(f"gblur={sigma}", samples) - expected).max() <= 2 ** max(0, depth - 10)


def test_avgblur_is_the_rounded_mean(random):
    samples, _ = picture(random)
    across, down = random.integers(1, random.choice([8, 300]), 2)
    size = (2 * down + 1, 2 * across + 1)
    expected = np.rint(ndimage.uniform_filter(samples.astype(float), size, mode="nearest"))
    assert np.array_equal(ours(f"avgblur={across}:sizeY={down}", samples), expected)


def test_convolution_is_ffmpegs(random):
    samples, _ = picture(random, least=40)
    mode, count = [("square", 9), ("square", 25), ("square", 49), ("row", 11)][random.integers(4)]
    weights = " ".join(map(str, random.integers(-4, 12, count)))
    # No rdiv: FFmpeg 5.1 ignores it.
    chain = f"convolution={weights}:0mode={mode}:0bias={random.integers(40) / 4}"
    assert distance_from_ffmpeg(chain, samples, 16) == 0


def test_unsharp_is_within_a_level_of_ffmpegs(random):
    # Above 8 bits FFmpeg 5.1 is wrong at some sizes; the unit tests cover those depths.
    samples, _ = picture(random, 8, least=40, colour=True)
    width, height = 2 * random.integers(1, 7, 2) + 1
    amount = round(random.uniform(-2, 5), 2)
    chain = f"unsharp={width}:{height}:{amount}:{width}:{height}:{-amount / 4}"
    assert distance_from_ffmpeg(chain, samples, 7) <= 1


def test_sobel_is_within_a_level_of_ffmpegs(random):
    samples, _ = picture(random, least=40)
    chain = f"sobel=scale={random.uniform(0, 2):.2f}:delta={random.integers(30)}"
    assert distance_from_ffmpeg(chain, samples, 1) <= 1


def test_eq_is_within_two_levels_of_ffmpegs(random):
    samples, _ = picture(random, 8, colour=True)
    tint = ":".join(f"{gamma:.2f}" for gamma in random.uniform(0.8, 1.2, 3))
    for chain in "eq=1.3:0.05:1.2:1.4", f"eq=0.9:-0.1:0.8:1.1:{tint}:0.6":
        assert distance_from_ffmpeg(chain, samples) <= 2


def test_equalize_is_opencvs(random):
    samples, _ = picture(random, 8)
    assert np.array_equal(ours("equalize", samples), cv2.equalizeHist(samples))


def test_clahe_is_within_a_level_of_opencvs(random):
    samples, _ = picture(random, 8)
    clip, tiles = random.integers(0, 40) / 4, int(random.integers(1, 13))
    expected = cv2.createCLAHE(clip, (tiles, tiles)).apply(samples)
    assert np.abs(ours(f"clahe={clip}:{tiles}", samples) - expected).max() <= 1


def test_showhist_counts_as_numpy_does(random):
    samples, depth = picture(random)
    burnish("convert in.y4m -vf showhist=csv=counts.csv -f null -o -")
    row = np.loadtxt("counts.csv", delimiter=",", skiprows=1)
    expected = np.bincount(samples.ravel() >> max(0, depth - 12), minlength=2 ** min(depth, 12))
    assert row.tolist() == [0, 0, 0, *expected]


@pytest.mark.parametrize("when", ["between(t,0.2,0.6)", "not(mod(n,3))", "gt(w,h)"])
def test_enable_picks_the_frames_that_ffmpeg_picks(clip, when):
    chain = f"\"median=enable='{when}',median=2:enable='gte(n,20)'\""
    burnish(f"convert {clip} -vf {chain} -c:v ffv1 -o out.mkv")
    assert pixels("out.mkv") == pixels(clip, chain)


def test_gray_stays_gray_in_rgb():
    ffmpeg(f"{PICTURE} -frames:v 1 -vf format=gray,format=rgb24 in.png")
    chain = "convolution=0|-1|0|-1|5|-1|0|-1|0,unsharp,autolevels,clahe,equalize,showhist"
    burnish(f"convert in.png -vf {chain} -o out.png")
    result = np.frombuffer(pixels("out.png"), np.uint8).reshape(-1, 3)
    assert (result == result[:, :1]).all() and pixels("out.png") != pixels("in.png")


def test_the_counts_file_harms_no_other(clip):
    Path("counts.csv").write_text("precious")
    job = f"convert {clip} -f null -o - -vf showhist=csv="
    refused(f"{job}counts.csv", 1, "counts.csv", "exists")
    refused(f"{job}{clip} -y", 1, ".csv")
    refused(f"{job}new.csv,autolevels=roi=9x9+500+0", 1, "outside the frame")
    refused(f"{job}new.csv,showhist=csv=new.csv", 1, "two filters")
    burnish(f"{job}counts.csv -y")
    assert len(Path("counts.csv").read_text().splitlines()) == 1 + 25 * 3
