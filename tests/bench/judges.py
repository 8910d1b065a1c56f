"""Checks Burnish's output for a row against an independent result."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import opencv
from host import Failure, Host
from peers import Frame
from pictures import Pixels, Size, first_plane
from rows import Row

ndimage: Any = import_module("scipy.ndimage") if find_spec("scipy") else None


class Expected(NamedTuple):
    judge: str
    pixels: Pixels
    tolerance: int = 0
    margin: int = 0  # left out, where the judge has other edges


def size_of(pixels: Pixels) -> Size:
    return Size(*reversed(pixels.shape))


def box_mean(pixels: Pixels, radius: int) -> Pixels:
    side = 2 * radius + 1
    padded = np.pad(pixels, (radius + 1, radius), "edge").astype(np.int64)
    table = padded.cumsum(0).cumsum(1)
    sums = table[side:, side:] - table[side:, :-side] - table[:-side, side:] + table[:-side, :-side]
    return np.asarray((sums + side * side // 2) // (side * side))


def expect(host: Host, row: Row, frame: Frame) -> Expected | None:
    """None if the judge is not installed."""
    pixels = frame.pixels
    if row.work == "copy":
        return Expected("its input", pixels)
    if row.work == "box":
        return Expected("NumPy", box_mean(pixels, row.radius))
    if row.work == "count":
        return Expected("NumPy", np.bincount(pixels.ravel(), minlength=256))
    if row.work in ("equalize", "clahe"):
        if not opencv.cv2:
            return None
        (call,) = opencv.calls(row, pixels).values()
        return Expected("OpenCV", call(), int(row.work == "clahe"))
    if row.ffmpeg and row.work != "gaussian":
        raw = host.ffmpeg("-i", frame.for_ffmpeg(row), "-vf", row.ffmpeg, "-f", "rawvideo", "-")
        tolerance = int(row.work in ("unsharp", "sobel"))
        margin = 0 if row.work == "median" else row.radius
        return Expected("FFmpeg", first_plane(raw, size_of(pixels)), tolerance, margin)
    if not ndimage or row.weights is None:
        return None
    if row.work == "gaussian":
        exact = ndimage.gaussian_filter(pixels, row.sigma, output=float, mode="nearest", truncate=5)
    else:
        exact = ndimage.correlate(pixels, row.weights / row.weights.sum(), float, "nearest")
    return Expected("SciPy", np.rint(exact), 1)


def burnish_result(host: Host, row: Row, frame: Frame) -> Pixels:
    if row.work != "count":
        raw = host.convert(frame.gray, row.chain, "-f", "rawvideo", "-o", "-")
        return first_plane(raw, size_of(frame.pixels))
    table = host.folder / "counts.csv"
    host.convert(frame.gray, f"showhist=csv='{table}'", "-f", "null", "-o", "-")
    return np.array(table.read_text().splitlines()[1].split(",")[3:], int)


def check(host: Host, row: Row, frame: Frame) -> str:
    """Says how the output compares, or raises Failure if it is wrong."""
    result = burnish_result(host, row, frame)
    expected = expect(host, row, frame)
    if not expected:
        return "no judge here"
    difference = np.abs(result.astype(np.int32) - expected.pixels)
    if margin := expected.margin:
        difference = difference[margin:-margin, margin:-margin]
    largest = int(difference.max())
    if largest > expected.tolerance:
        wrong = np.argwhere(difference > expected.tolerance) + expected.margin
        raise Failure(
            f"wrong output: up to {largest} from {expected.judge} in {len(wrong)} places, "
            f"first at {wrong[0].tolist()}"
        )
    return f"within {largest} of {expected.judge}" if largest else f"equals {expected.judge}"
