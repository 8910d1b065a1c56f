"""Drives burnish in a real window, which fills a virtual display, and reads its pixels."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from tools import ROOT, command

sys.path.append(str(ROOT / "tests/bench"))
from screen import Screen, capture_age  # noqa: F401

# The picture's area is at the top left, with the panel to its right and the bar below.
WIDTH, HEIGHT, PANEL, BAR = 640, 360, 300, 52
HEADING, OPTION = 38, 24
SLIDER = range(WIDTH + 122, WIDTH + 231)
TIMELINE, TIMELINE_Y = range(14, WIDTH + PANEL - 13), HEIGHT + 12
LIVE_LAMP = (44, HEIGHT + BAR // 2)
ACCENT, ALARM = (0xEB, 0x9B, 0x4B), (0xFF, 0x7B, 0x72)


def open_screen(folder):
    return Screen(WIDTH + PANEL, HEIGHT + BAR + 40, folder)


def option_y(index):
    return HEADING + OPTION * index + OPTION // 2


class Window:
    def __init__(self, screen, process, log):
        self.screen, self.process, self.log = screen, process, log
        self.left = self.top = 0

    def said(self):
        return self.log.read_text(errors="replace")

    def until(self, look, wanted=True):
        deadline = time.monotonic() + 60
        while (seen := look()) != wanted:
            assert self.process.poll() is None, f"it ended at {seen}: {self.said()}"
            assert time.monotonic() < deadline, f"{seen} is not {wanted}: {self.said()}"
            time.sleep(0.004)

    def find(self):
        self.until(lambda: bool(self.screen.rgb[HEIGHT // 2].any()))
        self.screen.xdotool("mousemove", WIDTH // 2, HEIGHT // 2)
        found = self.screen.xdotool("search", "--name", "Burnish", "getwindowgeometry", "--shell")
        self.geometry = {k: int(v) for k, v in (line.split("=") for line in found.split())}
        self.left, self.top = self.geometry["X"], self.geometry["Y"]

    def picture(self):
        return self.screen.rgb[self.top : self.top + HEIGHT, self.left : self.left + WIDTH]

    def colour(self, x=WIDTH // 2, y=HEIGHT // 3):
        return tuple(int(level) for level in self.screen.rgb[self.top + y, self.left + x])

    def level(self, x=WIDTH // 2, y=HEIGHT // 3):
        return self.colour(x, y)[1]

    def has_ink(self, ink):
        """Whether there is text of that colour in the lower part of the picture."""
        distance = np.abs(self.picture()[HEIGHT // 2 :].astype(int) - ink).max(axis=2)
        return bool((distance < 24).any())

    def keys(self, *names):
        # SDL takes a key that comes again within 2 ms for one that is held down.
        self.screen.xdotool("key", "--delay", 10, *names)

    def mouse(self, x, y, *more):
        self.screen.xdotool("mousemove", self.left + x, self.top + y, *more)

    def end(self, status=0):
        """Returns standard output."""
        output = self.process.communicate(timeout=90)[0].decode(errors="replace")
        said = self.said()
        assert self.process.returncode == status, said
        assert "Sanitizer" not in said and "runtime error" not in said, said
        return output

    def quit(self):
        self.keys("q")
        return self.end()


@contextmanager
def window(screen, arguments, **environment):
    while screen.rgb[HEIGHT // 2].any():  # the last test's
        time.sleep(0.004)
    log = Path("said.log").absolute()
    with log.open("wb") as errors:
        process = subprocess.Popen(
            command(arguments),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=screen.environment | environment,
        )
    try:
        opened = Window(screen, process, log)
        opened.find()
        yield opened
        if process.returncode is None:
            opened.quit()
    finally:
        process.kill()
        process.wait()
