"""OpenCV as a peer, on the CPU and through its OpenCL path."""

import statistics
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from pictures import Pixels
from rows import Row

cv2: Any = import_module("cv2") if find_spec("cv2") else None

Calls = dict[str, Callable[[], Any]]


def calls(row: Row, pixels: Pixels, place: Callable[[Pixels], Any] = np.asarray) -> Calls:
    """Each way that OpenCV has to do the row's work, with its outputs allocated beforehand."""

    def blank(kind: type) -> object:
        return place(np.zeros(pixels.shape, kind))

    source, target = place(pixels), blank(np.uint8)
    edges = {"borderType": cv2.BORDER_REPLICATE}
    window = (row.side, row.side)
    weights = np.asarray(1 if row.weights is None else row.weights)
    shares = (weights / weights.sum()).astype(np.float32)
    match row.work:
        case "median":
            return {"medianBlur": lambda: cv2.medianBlur(source, row.side, target)}
        case "box":
            return {"blur": lambda: cv2.blur(source, window, target, **edges)}
        case "gaussian":
            return {
                "GaussianBlur": lambda: cv2.GaussianBlur(
                    source, window, row.sigma, target, **edges
                ),
                "sepFilter2D": lambda: cv2.sepFilter2D(source, -1, shares, shares, target, **edges),
            }
        case "dense":
            return {"filter2D": lambda: cv2.filter2D(source, -1, shares, target, **edges)}
        case "unsharp":
            soft = blank(np.uint8)
            binomial = cv2.getGaussianKernel(row.side, 0)
            mask = 2 * np.pad([[1]], row.radius) - binomial @ binomial.T
            return {
                "GaussianBlur, addWeighted": lambda: cv2.addWeighted(
                    source, 2, cv2.GaussianBlur(source, window, 0, soft, **edges), -1, 0, target
                ),
                "filter2D": lambda: cv2.filter2D(source, -1, mask, target, **edges),
            }
        case "sobel":
            across, down, length = (blank(np.float32) for _ in range(3))

            def sobel() -> object:
                cv2.Sobel(source, cv2.CV_32F, 1, 0, across, **edges)
                cv2.Sobel(source, cv2.CV_32F, 0, 1, down, **edges)
                return cv2.convertScaleAbs(cv2.magnitude(across, down, length), target)

            return {"Sobel, magnitude": sobel}
        case "count":
            bins = place(np.zeros((256, 1), np.float32))
            return {"calcHist": lambda: cv2.calcHist([source], [0], None, [256], [0, 256], bins)}
        case "equalize":
            return {"equalizeHist": lambda: cv2.equalizeHist(source, target)}
        case "clahe":
            clahe = cv2.createCLAHE(2, (8, 8))
            return {"CLAHE": lambda: clahe.apply(source, target)}
    return {}


def microseconds(call: Callable[[], Any], finish: Callable[[], None]) -> float:
    def each(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        finish()
        return (time.perf_counter() - start) / repeats

    each(1)
    seconds = each(1)
    if seconds < 0.05:
        seconds = statistics.median(each(1 + int(0.02 / seconds)) for _ in range(5))
    return seconds * 1e6


def time_on_cpu(row: Row, pixels: Pixels) -> dict[str, float]:
    return {name: microseconds(call, lambda: None) for name, call in calls(row, pixels).items()}


def time_on_opencl(row: Row, pixels: Pixels) -> dict[str, float]:
    if row.work == "median" and row.radius > 2:
        return {}  # it would fall back to the CPU
    found = calls(row, pixels, cv2.UMat)
    return {name: microseconds(call, cv2.ocl.finish) for name, call in found.items()}


def opencl_device() -> str | None:
    cv2.ocl.setUseOpenCL(True)
    return str(cv2.ocl.Device.getDefault().name()) if cv2.ocl.useOpenCL() else None
