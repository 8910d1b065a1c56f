"""The pixels that everything is timed on: a frame of a clip, scaled up, with seeded noise."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from host import Host
from numpy.typing import NDArray

Pixels = NDArray[Any]

NOISE_LEVELS = 3  # scaling up leaves a picture smoother than any camera's


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


def first_plane(data: bytes, size: Size, kind: str = "u1") -> Pixels:
    return np.frombuffer(data, kind, size.width * size.height).reshape(size.height, size.width)


class Pictures:
    """Makes each picture once. The files are y4m, in the host's scratch folder."""

    def __init__(self, host: Host, source: Path) -> None:
        self.host = host
        self.source = source
        self.brightness = cache(self._brightness)

    def _brightness(self, size: Size) -> Pixels:
        scale = ["-vf", f"scale={size.width}:{size.height}", "-pix_fmt", "gray16le"]
        raw = self.host.ffmpeg("-i", self.source, *scale, "-frames:v", 1, "-f", "rawvideo", "-")
        smooth = first_plane(raw, size, "<u2") / np.float32(65535)
        noise = np.random.default_rng(1).standard_normal(smooth.shape, np.float32)
        return np.clip(smooth + noise * np.float32(NOISE_LEVELS / 255), 0, 1)

    def pixels(self, size: Size, depth: int = 8) -> Pixels:
        codes: Pixels = np.rint(self.brightness(size) * ((1 << depth) - 1))
        return codes.astype("<u2" if depth > 8 else "u1")

    def gray(self, size: Size, depth: int = 8) -> Path:
        layout = f"mono{depth}" if depth > 8 else "mono"
        return self._write(layout, size, layout, self.pixels(size, depth).tobytes())

    def black(self, size: Size) -> Path:
        return self._write("black", size, "mono", bytes(size.width * size.height))

    def yuv420(self, size: Size, frames: int = 1) -> Path:
        luma = self.pixels(size)
        chroma = luma[::2, ::2].tobytes()
        return self._write(f"yuv{frames}", size, "420jpeg", luma.tobytes() + 2 * chroma, frames)

    def _write(self, name: str, size: Size, layout: str, frame: bytes, frames: int = 1) -> Path:
        path = self.host.folder / f"{name}-{size}.y4m"
        header = (
            f"YUV4MPEG2 W{size.width} H{size.height} F30:1 Ip A1:1 C{layout} XCOLORRANGE=FULL\n"
        )
        path.write_bytes(header.encode() + (b"FRAME\n" + frame) * frames)
        return path
