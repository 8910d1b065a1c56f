"""A virtual X display whose pixels can be read at any moment. The player's tests use it too."""

import os
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def capture_age(picture: NDArray[np.uint8]) -> float:
    """Seconds since tests/camera/fake_camera.c took a picture that is shown at full size."""
    bits = picture[4, 4:256:8, 1] > 128
    return (time.monotonic_ns() // 1000 - int(bits @ (1 << np.arange(32)))) % (1 << 32) / 1e6


class Screen:
    def __init__(self, width: int, height: int, folder: Path) -> None:
        words = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-noreset"]
        words += ["-nolisten", "tcp", "-nocursor", "-r", "-fbdir", str(folder)]
        self.server = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self.server.stdout
        self.environment = {
            **os.environ,
            "DISPLAY": f":{int(self.server.stdout.readline())}",
            "SDL_VIDEODRIVER": "x11",
            "SDL_AUDIODRIVER": "dummy",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",  # or SDL would launch one
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
        }
        # An XWD file: a header, a table of colours, and the server's own BGR0 pixels.
        path = folder / "Xvfb_screen0"
        header = struct.unpack(">20I", path.read_bytes()[:80])
        memory = np.memmap(path, np.uint8, "r", header[0] + 12 * header[19], (height, width, 4))
        self.rgb: NDArray[np.uint8] = memory[:, :, 2::-1]

    def xdotool(self, *words: object) -> str:
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self.environment, text=True, timeout=60)

    def close(self) -> None:
        self.server.terminate()
        self.server.communicate()
