#!/usr/bin/env python3
"""Renders sample.mp4, a boat at sunset on worn film, with grain, dust and the sound of surf; and
print.jpg, the scan of a soft, yellowed and dusty print of it.

Needs NumPy and ffmpeg.
"""

import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT, RATE, SECONDS = 640, 360, 24, 4
HORIZON = 228
Field = NDArray[np.float64]
Colour = tuple[float, float, float]
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float64)


def paint(picture: Field, depth: Field, colour: Colour | Field) -> None:
    """Paints where `depth`, in pixels inside a shape, is positive, with a smooth edge."""
    cover = np.clip(depth + 0.5, 0, 1)[..., None]
    picture += cover * (np.asarray(colour) - picture)


def polygon(corners: list[tuple[float, float]], x: Field, y: Field) -> Field:
    """Depth inside a convex polygon whose corners run clockwise."""
    sides = [
        ((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)) / np.hypot(x1 - x0, y1 - y0)
        for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True)
    ]
    depth: Field = np.min(sides, axis=0)
    return depth


def landscape(time: float) -> Field:
    heights = [0, 120, HORIZON]
    shades = [(40, 62, 128), (196, 116, 124), (252, 186, 104)]
    sky = np.stack([np.interp(Y, heights, channel) for channel in zip(*shades, strict=True)], -1)
    paint(sky, 30 - np.hypot(X - 430, Y - 150), (255, 240, 196))
    ranges = [(52, 5, (138, 92, 124)), (30, 11, (88, 64, 104)), (12, 20, (48, 44, 76))]
    for height, speed, colour in ranges:
        along = X + speed * time + 17 * height
        ridge = sum(np.sin(along * 2.1**k / 90 + k) / 1.9**k for k in range(5))
        paint(sky, Y - HORIZON + height * (1 + 0.45 * ridge), colour)
    below = np.maximum(Y - HORIZON, 0)
    ripple = np.sin(70 * np.log(below + 14) - 4 * time + 1.5 * np.sin(X / 37 + time))
    mirrored = np.clip(HORIZON - 1.3 * below + 0.07 * below * ripple, 0, HORIZON).astype(int)
    paint(sky, Y - HORIZON, 0.62 * sky[mirrored, X.astype(int)] + (4, 14, 30))
    return sky


def draw_boat(picture: Field, time: float) -> None:
    tilt = 0.05 * np.sin(2.2 * time)
    right, down = X - 150 - 42 * time, Y - 288 - 2 * np.sin(1.7 * time)
    x, y = right + tilt * down, down - tilt * right
    paint(picture, polygon([(-3, -132), (-3, -12), (-62, -12)], x, y), (244, 226, 200))
    paint(picture, polygon([(4, -118), (54, -12), (4, -16)], x, y), (206, 74, 58))
    paint(picture, polygon([(-3, -140), (3, -140), (3, 0), (-3, 0)], x, y), (42, 30, 34))
    paint(picture, polygon([(-66, -4), (72, -7), (48, 17), (-54, 17)], x, y), (34, 28, 44))


def wear(picture: Field, random: np.random.Generator) -> None:
    picture += random.normal(0, 4.5, (HEIGHT, WIDTH, 1))
    for _ in range(random.integers(35, 60)):
        distance = np.hypot(X - random.uniform(0, WIDTH), Y - random.uniform(0, HEIGHT))
        shade = 240.0 if random.random() < 0.6 else 14.0
        paint(picture, random.uniform(0.6, 1.7) - distance, (shade, shade, shade))


def render_print() -> None:
    random = np.random.default_rng(2)
    picture = landscape(2)
    draw_boat(picture, 2)
    paint(picture, np.maximum(np.abs(X - 320) - 298, np.abs(Y - 180) - 160), (232, 232, 232))
    taps = np.exp(-0.5 * (np.arange(-5, 6) / 1.2) ** 2)
    for axis in (0, 1):
        picture = np.sum([tap * np.roll(picture, i - 5, axis) for i, tap in enumerate(taps)], 0)
        picture /= taps.sum()
    picture = picture * (1, 0.93, 0.76) + random.normal(0, 1, (HEIGHT, WIDTH, 1))
    for _ in range(70):
        distance = np.hypot(X - random.uniform(0, WIDTH), Y - random.uniform(0, HEIGHT))
        shade = 245.0 if random.random() < 0.6 else 20.0
        paint(picture, np.exp(random.uniform(0, 1.3)) - distance, (shade, shade, shade))
    command = f"""ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -i -
        -pix_fmt yuvj444p -qmin 1 -q:v 1"""
    pixels = np.clip(picture + 0.5, 0, 255).astype(np.uint8).tobytes()
    output = Path(__file__).with_name("print.jpg")
    subprocess.run([*command.split(), output], input=pixels, check=True)


def render_film() -> None:
    random = np.random.default_rng(1)
    frames = bytearray()
    for number in range(RATE * SECONDS):
        picture = landscape(number / RATE)
        draw_boat(picture, number / RATE)
        wear(picture, random)
        frames += np.clip(picture + 0.5, 0, 255).astype(np.uint8).tobytes()
    command = f"""ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {RATE} -i -
        -f lavfi -i anoisesrc=c=brown:d={SECONDS}:a=0.4:seed=1,tremolo=f=0.4:d=0.7
        -vf scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709 -color_primaries bt709
        -color_trc bt709 -c:v libx264 -preset veryslow -tune grain -b:v 1650k -b:a 48k"""
    output = Path(__file__).with_name("sample.mp4")
    subprocess.run([*command.split(), output], input=frames, check=True)


if __name__ == "__main__":
    render_film()
    render_print()
