#!/usr/bin/env python3
"""Scores deflicker, whitebalance, deshade and descreen: the percentage of an added error that each
removes.

Usage: light.py BURNISH CLIP...   (a still counts as a clip of one frame)
"""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.float32]  # frame, plane, row, column; RGB from 0 to 255 unless named otherwise
WIDTH, HEIGHT, LENGTH = 320, 240, 100
LUMA = np.array([0.299, 0.587, 0.114])
TO_YUV = np.array([219 * LUMA, 224 / 1.772 * ([0, 0, 1] - LUMA), 224 / 1.402 * ([1, 0, 0] - LUMA)])
BLACK = np.array([16, 128, 128])[:, None, None]
CASTS = {"warm": (1.15, 1, 0.8), "cold": (0.85, 1, 1.15), "magenta": (1.1, 0.9, 1.1)}
PATTERNS = {"fine": 2.3, "medium": 6.7, "coarse": 41}  # their periods, in pixels
PATTERN_LEVELS = 12


def load(path: str) -> Frames:
    shape = f"scale={WIDTH}:{HEIGHT},format=rgb24"
    command = ["ffmpeg", "-v", "error", "-i", path, "-frames:v", str(LENGTH), "-vf", shape]
    data = subprocess.check_output([*command, "-f", "rawvideo", "-"])
    frames = np.frombuffer(data, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)
    return frames.transpose(0, 3, 1, 2).astype(np.float32)


def through(burnish: str, chain: str, frames: Frames) -> Frames:
    yuv = np.rint(np.einsum("ij,njyx->niyx", TO_YUV / 255, frames) + BLACK).astype(np.uint8)
    header = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip C444\n".encode()
    data = header + b"".join(b"FRAME\n" + frame.tobytes() for frame in yuv)
    command = [burnish, "convert", "-", "-vf", chain, "-o", "-", "--quiet"]
    data = subprocess.check_output(command, input=data).split(b"\n", 1)[1]
    yuv = np.frombuffer(data, np.uint8).reshape(len(yuv), -1)[:, 6:].reshape(yuv.shape)
    rgb = np.einsum("ij,njyx->niyx", np.linalg.inv(TO_YUV / 255), yuv - BLACK)
    return np.asarray(rgb.clip(0, 255), np.float32)


def framed(frames: Frames) -> Frames:
    result = np.zeros_like(frames)
    result[..., 24:-24, 8:-8] = frames[..., 24:-24, 8:-8]
    return result


def page() -> Frames:
    ink = np.random.default_rng(1).random((HEIGHT, WIDTH)) < 0.4
    lines = np.zeros((HEIGHT, WIDTH), bool)
    lines[30:-30, 30:-30] = (np.arange(HEIGHT - 60) % 9 < 5)[:, None]
    return np.tile(np.where(ink & lines, 30, 215), (1, 3, 1, 1)).astype(np.float32)


def squared(error: Frames) -> float:
    return float((error**2).mean())


def unsteadiness(error: Frames) -> float:
    return float(error.mean((1, 2, 3)).var())


def report(burnish: str, name: str, clean: Frames) -> None:
    def score(
        chain: str, case: str, gains: object, measure: Callable[[Frames], float], added: object = 0
    ) -> None:
        shares = []
        for truth in clean, framed(clean):
            damaged = truth * np.asarray(gains, np.float32) + np.asarray(added, np.float32)
            damaged = damaged.clip(0, 255)
            left = measure(through(burnish, chain, damaged) - truth) / measure(damaged - truth)
            shares.append(f"{100 - 100 * left:6.1f}")
        print(f"{name:24} {chain:13} {case:9}", *shares)

    for case, cast in CASTS.items():
        score("whitebalance", case, (cast / (cast @ LUMA))[:, None, None], squared)
    slant = np.add.outer(0.6 * np.arange(HEIGHT), 0.8 * np.arange(WIDTH))
    for case, period in PATTERNS.items():
        score("descreen", case, 1, squared, PATTERN_LEVELS * np.sin(2 * np.pi * slant / period))
    if name == "page":
        radius = np.add.outer(np.linspace(-1, 1, HEIGHT) ** 2, np.linspace(-1, 1, WIDTH) ** 2) / 2
        score("deshade", "parabola", 1 - radius / 2, squared)
        score("deshade", "cos^4", (1 + radius) ** -2, squared)
    if len(clean) > 1:
        time = np.arange(len(clean))[:, None, None, None]
        score(
            "deflicker",
            "random",
            np.random.default_rng(1).normal(1, 0.06, time.shape),
            unsteadiness,
        )
        score("deflicker", "periodic", 1 + 0.1 * np.sin(time * 1.3), unsteadiness)


if __name__ == "__main__":
    print(f"{'':48}  plain framed")
    report(sys.argv[1], "page", page())
    for clip in sys.argv[2:]:
        report(sys.argv[1], Path(clip).name, load(clip))
