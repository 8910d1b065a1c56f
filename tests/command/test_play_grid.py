"""Several inputs in the player's window. Each is one flat gray, by which its tile is found."""

import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from live import server
from tools import burnish, ffmpeg, pixels
from window import ACCENT, ALARM, SLIDER, WIDTH, option_y, window

pytestmark = pytest.mark.threads

LIFT = """PARAMETER(lift, 0, 0, 16, "levels to add")
float4 filter(Frame frame, int x, int y)
{
    return pixel(frame, x, y) + frame.lift / 255;
}
"""


def gray_clip(name, level, size="160x90", seconds=8, sound=None):
    """At 5 frames a second; `level` may depend on the frame's number, N."""
    picture = f"-f lavfi -i color=s={size}:r=5:d={seconds},format=gray,geq=lum={level}"
    tone = f"-f lavfi -i aevalsrc={sound}|{sound}:s=48000:d={seconds}" if sound else ""
    lossless = "-c:v libx264 -qp 0 -preset ultrafast -pix_fmt yuvj420p"
    ffmpeg(f"{picture} {tone} {lossless} -c:a pcm_f32le {name}")


def stalled_stream(level, count):
    frame = b"FRAME\n" + bytes([level]) * 64 * 36
    return b"YUV4MPEG2 W64 H36 F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n" + frame * count


def boxes(player):
    """For each level that fills a patch: its left, top, width and height in the window."""
    area = np.array(player.screen.rgb[player.top :, player.left : player.left + WIDTH])
    gray = np.where(area[..., 0] == area[..., 2], area[..., 1], 0)
    found = {}
    for level in np.flatnonzero(np.bincount(gray.ravel())[48:] > 4000) + 48:
        x, y = (np.flatnonzero((gray == level).sum(axis) > 40) for axis in (0, 1))
        if x.size and y.size:
            found[int(level)] = int(x[0]), int(y[0]), int(x[-1] - x[0]) + 1, int(y[-1] - y[0]) + 1
    return found


def shows(player, *levels):
    """Waits for just those levels, in a window that is not half drawn, and gives their boxes."""
    seen = []

    def look():
        seen.append(boxes(player))
        return sorted(seen[-1]) if len(seen) > 1 and seen[-1] == seen[-2] else None

    player.until(look, sorted(levels))
    return [seen[-1][level] for level in levels]


def click(player, box, *more):
    player.mouse(box[0] + box[2] // 4, box[1] + box[3] // 2, "click", *more, 1)


def has_ink(player, ink, left, top, width, height):
    area = player.screen.rgb[player.top + top :, player.left + left :][:height, :width]
    return bool((np.abs(area.astype(int) - ink).max(axis=2) < 24).any())


def test_tiles_keep_their_shape_and_move_together(screen):
    gray_clip("wide.mkv", "50+N")
    gray_clip("square.mkv", "100+N", "90x90")
    gray_clip("large.mkv", "150+N", "1600x900", 0.4)
    arguments = "play wide.mkv square.mkv large.mkv --paused -vf lutyuv=y=val+5"
    with window(screen, arguments) as player:
        wide, square, large = shows(player, 55, 105, 155)
        assert wide[1] == square[1] and wide[0] + wide[2] < square[0]
        assert wide[0] == large[0] and wide[1] + wide[3] < large[1]
        for box, aspect in (wide, 16 / 9), (square, 1), (large, 16 / 9):
            assert box[2] == pytest.approx(box[3] * aspect, abs=2) and box[3] > 150
        player.keys("period")
        shows(player, 56, 106, 156)
        player.keys("Right", "s")
        shows(player, 76, 81, 126, 131, 151, 156)
        player.keys("d")
        player.until(lambda: [player.level(x + 9, y + 90) for x, y, *_ in (wide, large)], [40, 40])
        player.keys("d", "Home")
        shows(player, 55, 105, 155)

        # However far it is zoomed, a picture stays in its tile.
        player.mouse(square[0] + 20, square[1] + 20, "click", "--repeat", 12, "--delay", 1, 4)
        player.until(lambda: boxes(player).get(105, square)[2] > square[2])
        assert shows(player, 55, 105, 155)[::2] == [wide, large]
        click(player, square, "--repeat", 2, "--delay", 10)
        assert shows(player, 105)[0][3] > 2 * square[3]
        player.keys("bracketright")
        shows(player, 155)
        player.keys("Escape")
        assert shows(player, 55, 105, 155) == [wide, square, large]


def test_broken_and_stalled_inputs_say_so_while_another_plays(screen):
    gray_clip("good.mkv", "60+N", seconds=1)
    os.mkfifo("silent")
    os.mkfifo("stalls")
    with (
        open("stalls", "r+b", buffering=0) as pipe,
        server(lambda connection, stop: None) as address,
    ):
        pipe.write(stalled_stream(200, 5))
        broken = f"http://user:secret@{address}/"
        with window(screen, f"play good.mkv {broken} stalls silent --loop") as player:
            player.until(lambda: 200 in boxes(player))
            player.until(lambda: has_ink(player, ACCENT, *boxes(player).get(200, (0, 0, 1, 1))))
            player.until(lambda: has_ink(player, ALARM, 470, 0, 470, 150))
            for level in 60, 64, 60:
                player.until(lambda level=level: level in boxes(player))
            pipe.write(stalled_stream(210, 5).partition(b"\n")[2])
            player.until(lambda: 210 in boxes(player))
            player.keys("q")
            assert "secret" not in player.end(1) + player.said()
            assert "error: 1 of 4 inputs failed" in player.said()


def test_a_slider_acts_on_all_and_on_an_input_that_opens_later(screen):
    Path("lift.cl").write_text(LIFT)
    gray_clip("a.mkv", 60, seconds=0.4)
    gray_clip("b.mkv", 120, seconds=0.4)
    os.mkfifo("late.y4m")
    with window(screen, "play a.mkv b.mkv late.y4m --paused -vf opencl=lift.cl") as player:
        shows(player, 60, 120)
        player.mouse(SLIDER[len(SLIDER) // 2], option_y(1), "click", 1)
        shows(player, 68, 128)
        Path("late.y4m").write_bytes(stalled_stream(180, 2))
        shows(player, 68, 128, 188)
        printed = shlex.split(player.quit())
    Path("late.y4m").unlink()
    Path("late.y4m").write_bytes(stalled_stream(180, 2))
    burnish(shlex.join(printed[1:]))
    for name, level in ("a.mkv", 68), ("b.mkv", 128), ("late.y4m", 188):
        assert pixels(f"burnished/{name}", layout="gray")[0] == pytest.approx(level, abs=1)


def test_a_value_that_one_input_cannot_take_is_taken_back_for_all(screen):
    gray_clip("large.mkv", "60+N", "320x180", 1)
    gray_clip("small.mkv", "120+N", "160x90", 1)
    gray_clip("tiny.mkv", 180, "80x44", 1)
    with window(screen, "play tiny.mkv large.mkv small.mkv --paused -vf crop=100") as player:
        before = shows(player, 60, 120)
        player.keys("Down", "Down", "Return", "2", "0", "0", "Return")
        player.until(lambda: "error: small.mkv: " in player.said())
        player.keys("period")
        player.until(lambda: boxes(player).get(61), before[0])
        player.keys("q")
        assert "-vf crop=out_w=100 " in player.end(1)
        assert "error: tiny.mkv: " in player.said() and "1 of 3 inputs" in player.said()


def test_only_the_selected_input_is_heard(screen):
    gray_clip("a.mkv", "60+N", sound="0.25")
    gray_clip("b.mkv", "120+N", sound="0.5+t/100")
    disk = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "heard.raw"}

    def heard():
        sound = np.fromfile("heard.raw", np.float32) if Path("heard.raw").exists() else np.zeros(1)
        return sound[sound > 0]

    with window(screen, "play a.mkv b.mkv --loop", **disk) as player:
        player.until(lambda: heard().size > 0 and max(boxes(player), default=0) >= 123)
        assert np.all(heard() == 0.25)
        player.keys("bracketright")
        player.until(lambda: heard().max(initial=0) > 0.5)
    # The driver starts its file anew. The sound begins where the picture had got to.
    assert heard().min() > 0.505


def test_a_grid_ends_with_its_longest_video_and_fails_if_one_did(screen):
    gray_clip("a.mkv", 60, seconds=0.4)
    ended = burnish("play missing.mkv a.mkv a.mkv --device 0,0", 1, env=screen.environment)
    assert "missing.mkv" in ended.said and ended.stdout.endswith(b" -o burnished/\n")
    assert not burnish("play missing.mkv gone.mkv", 1, env=screen.environment).stdout
