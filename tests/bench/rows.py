"""The kernel rows: one piece of work each, as Burnish and as each peer spells it."""

import math
from dataclasses import dataclass
from fnmatch import fnmatch

import numpy as np
from pictures import Pixels


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    work: str  # what the peers and the judges go by
    chain: str
    radius: int = 0
    weights: Pixels | None = None
    sigma: float = 0
    ffmpeg: str | None = None  # FFmpeg's filter for the same work
    published_us: float | None = None  # the best time in print, for 3840x2160 on a GPU

    @property
    def side(self) -> int:
        return 2 * self.radius + 1

    def matches(self, pattern: str) -> bool:
        names = self.name, self.work, self.chain, self.chain.split("=")[0]
        return any(fnmatch(name, pattern) for name in names)


def square(radius: int) -> str:
    return f"{2 * radius + 1}x{2 * radius + 1}"


def median(radius: int, published_us: float | None = None) -> Row:
    chain = f"median={radius}"
    name = f"median {square(radius)}"
    return Row(name, "median", chain, radius, ffmpeg=chain, published_us=published_us)


def box(radius: int) -> Row:
    chain = f"avgblur={radius}"
    return Row(f"box {square(radius)}", "box", chain, radius, ffmpeg=chain)


def gaussian(sigma: int) -> Row:
    """The peers stop at three sigmas, which is OpenCV's choice for 8 bits; Burnish goes further."""
    radius = math.ceil(3 * sigma)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    chain = f"gblur={sigma}"
    return Row(
        f"Gaussian, sigma {sigma}", "gaussian", chain, radius, weights / weights.sum(), sigma, chain
    )


def dense(radius: int, decimal: bool = False) -> Row:
    generator = np.random.default_rng(radius)
    shape = (2 * radius + 1,) * 2
    weights = (
        generator.integers(100, 900, shape) / 100 if decimal else generator.integers(1, 10, shape)
    )
    assert np.linalg.matrix_rank(weights) > 1, "a separable matrix would be less work"
    chain = "convolution='" + " ".join(f"{weight:g}" for weight in weights.flat) + "'"
    name = f"dense {square(radius)}" + (", decimal" if decimal else "")
    ffmpeg_takes_it = radius <= 3 and not decimal
    return Row(name, "dense", chain, radius, weights, ffmpeg=chain if ffmpeg_takes_it else None)


COPY = Row("copy", "copy", "median=planes=0")

ROWS = [
    COPY,
    *map(median, [1, 2, 3]),
    # Every peer is far behind Adams's networks and the wavelet matrix, both on an RTX 3090.
    median(7, published_us=1800),
    median(15, published_us=9400),
    *map(box, [2, 7, 31]),
    *map(gaussian, [1, 3, 10, 30]),
    *map(dense, [1, 2, 3, 7]),
    dense(2, decimal=True),
    Row("unsharp", "unsharp", "unsharp", 2, ffmpeg="unsharp"),
    Row("sobel", "sobel", "sobel", 1, ffmpeg="sobel"),
    Row("count 256 bins", "count", "showhist", ffmpeg="histogram"),
    Row("equalise", "equalize", "equalize"),
    Row("CLAHE 8x8", "clahe", "clahe"),
]
