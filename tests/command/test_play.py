"""The player, in a real window on a virtual display."""

import os
import subprocess
import time

import pytest
from tools import PICTURE, burnish, command, ffmpeg, refused


@pytest.fixture(scope="module")
def display():
    words = ["Xvfb", "-displayfd", "1", "-screen", "0", "400x300x24", "-nolisten", "tcp"]
    server = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    yield {
        **os.environ,
        "DISPLAY": f":{int(server.stdout.readline())}",
        "SDL_VIDEODRIVER": "x11",
        "SDL_RENDER_DRIVER": "software",
        "SDL_FRAMEBUFFER_ACCELERATION": "0",
        "LSAN_OPTIONS": "detect_leaks=0",  # Xlib's and D-Bus's
    }
    server.terminate()
    server.wait()


def middle_row(display):
    grab = f"-f x11grab -draw_mouse 0 -i {display['DISPLAY']} -frames:v 1"
    row = ffmpeg(f"{grab} -vf format=rgb24,crop=400:1:0:150 -f rawvideo -")
    return [tuple(row[i : i + 3]) for i in range(0, len(row), 3)]


def test_a_picture_has_its_colour_and_shape_and_stays_until_q(display):
    shape = "scale=out_color_matrix=bt709:out_range=pc,format=yuv420p10,setsar=2"
    ffmpeg(
        f"-f lavfi -i color=0x20c040:s=100x80,format=rgb24 -vf {shape} -frames:v 1 "
        "-colorspace bt709 -color_range pc -c:v ffv1 in.mkv"
    )
    player = subprocess.Popen(command("play in.mkv -vf median"), env=display)
    try:
        while not (shown := [colour for colour in middle_row(display) if any(colour)]):
            assert player.poll() is None
        assert len(shown) == 200
        assert shown[100] == pytest.approx((0x20, 0xC0, 0x40), abs=2)
        subprocess.run(["xdotool", "mousemove", "200", "150", "key", "q"], env=display, check=True)
        assert player.wait(60) == 0
    finally:
        player.kill()


def test_a_video_is_not_hurried(display):
    ffmpeg(f"{PICTURE} in.mkv")
    start = time.monotonic()
    burnish("play in.mkv -vf median", env=display)
    assert time.monotonic() - start >= 1


def test_no_display_is_an_error(clip):
    unset = {"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR"}
    environment = {key: value for key, value in os.environ.items() if key not in unset}
    said = burnish(f"play {clip}", 1, env={**environment, "LSAN_OPTIONS": "detect_leaks=0"}).said
    assert "error: cannot show a window" in said


def test_a_missing_file_opens_no_window(display):
    refused("play missing.mp4", 1, "missing.mp4", env=display)
