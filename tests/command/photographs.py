"""Small photographs with a camera's records, written by Pillow."""

import struct

import numpy as np
from PIL import Image

MAKE, ORIENTATION, EXIF, TAKEN = 271, 274, 34665, 36867


def photograph():
    ramp = np.add.outer(np.arange(48) * 2, np.arange(64) * 2).astype(np.uint8)
    return Image.fromarray(np.dstack([ramp, ramp[::-1], np.zeros_like(ramp)]))


def camera_record(orientation):
    """Big-endian, as many cameras write it."""
    first = struct.pack(">HHHI4s", 3, MAKE, 2, 4, b"Cam\0")
    first += struct.pack(">HHIHHHHII", ORIENTATION, 3, 1, orientation, 0, EXIF, 4, 1, 50)
    inner = struct.pack(">HHHIII", 1, TAKEN, 2, 20, 68, 0) + b"2001:02:03 04:05:06\0"
    return b"Exif\0\0MM\0*\0\0\0\x08" + first + bytes(4) + inner


def save_photograph(name, orientation, **options):
    exif = Image.Exif()
    exif.load(camera_record(orientation))
    exif[EXIF] = exif.get_ifd(EXIF)
    record = exif if name.endswith("tif") else camera_record(orientation)
    photograph().save(name, exif=record, quality=100, subsampling=1, **options)
