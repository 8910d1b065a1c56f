"""The player and the preview, in a real window on a virtual display."""

import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from live import camera
from PIL import Image
from tools import BURNISH, PICTURE, burnish, ffmpeg, frames, pixels, refused
from window import (
    ACCENT,
    ALARM,
    HEIGHT,
    LIVE_LAMP,
    SLIDER,
    TIMELINE,
    TIMELINE_Y,
    WIDTH,
    capture_age,
    option_y,
    window,
)

FIRST = 20  # the level of the counting clip's first frame; each next one is 1 more
COUNT = f"color=s=160x90:r=10:d=20,format=gray,geq=lum={FIRST}+N"
# Shows the next frame's level in the top half, and the previous one's in the bottom half.
NEIGHBOURS = """PARAMETER(lift, 0, 0, 16, "levels to add")
float4 filter(Frame frame, int x, int y)
{
    float4 colour = y < frame.height / 2 ? next_pixel(frame, x, y) : previous_pixel(frame, x, y);
    return colour + frame.lift / 255;
}
"""


@pytest.fixture(scope="module")
def counting(tmp_path_factory):
    """Lossless, with sound, and with key frames far enough apart that a seek must decode."""
    path = tmp_path_factory.mktemp("clip") / "count.mkv"
    video = "-c:v libx264 -qp 0 -g 30 -preset ultrafast -pix_fmt yuvj420p"
    ffmpeg(f"-f lavfi -i {COUNT} -f lavfi -i sine=d=20:r=8000 {video} -c:a pcm_s16le {path}")
    return path


def save_picture(path, array):
    Image.fromarray(np.asarray(array, np.uint8)).save(path)


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("matrix", "red", "blue"), [("smpte170m", 0.299, 0.114), ("bt709", 0.2126, 0.0722)]
)
def test_colour_bars_are_within_2_levels(screen, matrix, red, blue, full):
    bars = np.array([[i >> 1 & 1, i >> 2, i & 1] for i in range(7, -1, -1)]) * 0.75
    luma = bars @ [red, 1 - red - blue, blue]
    chroma = [(bars[:, 2] - luma) / (2 - 2 * blue), (bars[:, 0] - luma) / (2 - 2 * red)]
    planes = [luma * 255 if full else 16 + luma * 219]
    planes += [128 + values * (255 if full else 224) for values in chroma]
    rows = [np.tile(p.round().repeat(20 >> bool(i)), 90 >> bool(i)) for i, p in enumerate(planes)]
    Path("bars.yuv").write_bytes(np.concatenate(rows).astype(np.uint8).tobytes())
    tags = f"-colorspace {matrix} -color_range {'pc' if full else 'tv'}"
    ffmpeg(f"-f rawvideo -s 160x90 {tags} -i bars.yuv {tags} -c:v ffv1 bars.mkv")
    with window(screen, "play bars.mkv") as player:
        shown = lambda: [player.colour(40 + 80 * bar) for bar in range(8)]  # noqa: E731
        player.until(lambda: bool(np.abs(shown() - bars * 255).max() <= 2))


def test_a_picture_has_its_shape_and_is_upright(screen):
    left_is_white = "color=s=160x120:d=0.04,format=gray,geq=lum='if(lt(X,80),235,100)'"
    ffmpeg(f'-f lavfi -i "{left_is_white}" -vf setsar=3/2 -pix_fmt yuvj420p flat.mp4')
    data = bytearray(Path("flat.mp4").read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    Path("turned.mp4").write_bytes(data)
    with window(screen, "play turned.mp4") as player:
        player.until(lambda: (player.level(y=90), player.level(y=270)), (235, 100))
        player.until(lambda: int((player.picture()[90, :, 1] > 200).sum()), HEIGHT // 2)


@pytest.mark.threads
def test_stepping_and_seeking_show_the_exact_frame(screen, counting):
    with window(screen, f"play {counting} --paused -vf hflip") as player:
        player.until(player.level, FIRST)
        for keys, frame in [
            ("period period period", 3),
            ("comma", 2),
            ("Right", 52),
            ("comma comma", 50),
            ("shift+Left", 40),
            ("End", 199),
            ("comma", 198),
            ("Home", 0),
        ]:
            player.keys(*keys.split())
            player.until(player.level, FIRST + frame)
        player.mouse(TIMELINE[len(TIMELINE) // 4 + 2], TIMELINE_Y, "mousedown", 1)
        player.until(player.level, FIRST + 50)
        player.mouse(TIMELINE[len(TIMELINE) * 3 // 4 + 2], TIMELINE_Y, "mouseup", 1)
        player.until(player.level, FIRST + 150)
        player.keys("space")
        player.until(lambda: player.level() > FIRST + 151)


def test_each_field_of_a_deinterlacer_is_a_step(screen):
    fields = "color=s=160x90:r=10:d=2,format=gray,geq=lum=40+8*N,interlace=lowpass=0"
    ffmpeg(f"-f lavfi -i {fields} -pix_fmt yuvj420p -c:v ffv1 in.mkv")
    with window(screen, "play in.mkv --paused --fields tff -vf separatefields") as player:
        player.until(player.level, 40)
        for key, field in [("period", 1), ("period", 2), ("period", 3), ("comma", 2), ("comma", 1)]:
            player.keys(key)
            player.until(player.level, 40 + 8 * field)


@pytest.mark.threads
def test_the_original_is_shown_by_split_key_and_difference(screen, counting):
    with window(screen, f"play {counting} --paused -vf lutyuv=y=val+10") as player:
        before, after = FIRST, FIRST + 10

        def sides(x):
            return player.level(x - 4), player.level(x + 4)

        player.until(player.level, after)
        player.keys("s")
        player.until(lambda: sides(WIDTH // 2), (before, after))
        player.mouse(WIDTH // 2, 50, "mousedown", 1)
        player.mouse(100, 60, "mouseup", 1)
        player.until(lambda: sides(100), (before, after))
        player.keys("period")
        player.until(lambda: sides(100), (before + 1, after + 1))
        screen.xdotool("keydown", "o")
        player.until(player.level, before + 1)
        screen.xdotool("keyup", "o")
        player.until(player.level, after + 1)
        player.keys("d")
        player.until(player.level, 80)


@pytest.mark.threads
def test_a_temporal_kernel_is_tuned_while_paused_and_reloads(screen, counting):
    Path("near.cl").write_text(NEIGHBOURS)
    with window(screen, f"play {counting} --paused -vf opencl=near.cl") as player:

        def shows(following, previous):
            player.until(
                lambda: (player.level(y=60) - FIRST, player.level(y=200) - FIRST),
                (following, previous),
            )

        shows(1, 0)
        player.keys("Right")
        shows(51, 49)
        player.mouse(SLIDER[len(SLIDER) // 2], option_y(1), "mousedown", 1)
        shows(59, 57)
        player.mouse(SLIDER[-1] + 30, option_y(3), "mouseup", 1)
        shows(67, 65)
        player.keys("1")
        shows(50, 50)
        player.keys("1", "BackSpace")
        shows(51, 49)
        player.keys("Return", "3", "Return")
        shows(54, 52)

        Path("near.cl").write_text(NEIGHBOURS.replace("return", "retrun"))
        player.until(lambda: "near.cl:5" in player.said() and player.has_ink(ALARM))
        player.keys("Return", "4", "Return")
        player.until(lambda: player.level(y=20), FIRST + 55)
        Path("near.cl").write_text(NEIGHBOURS.replace("colour + ", "colour - "))
        shows(47, 45)
        assert "-vf opencl=file=near.cl:lift=4 " in player.quit()


def test_the_printed_command_gives_what_was_shown(screen):
    name = "-it's a $HOME; `clip` *.mkv"
    ffmpeg(f"{PICTURE} -vf scale=640:360,setsar=1,format=bgr0 -frames:v 6 -c:v ffv1 in.mkv")
    limit = "lutrgb=r='min(val,200)'"
    burnish(f'convert in.mkv -ss 0.2 -vf "median=2,{limit}" -c:v ffv1 -o wanted.mkv')
    wanted = pixels("wanted.mkv", layout="rgb24")
    Path("in.mkv").rename(name)
    arguments = f'play -i {shlex.quote(name)} -ss 0.2 --paused -vf "median,negate,{limit}"'
    with window(screen, arguments) as player:
        player.keys("2", "Down", "Right", "Down", "Right")
        player.until(lambda: player.picture().tobytes() == wanted)
        player.keys("p")
        printed = player.quit()
    path = f"{Path(BURNISH).parent}:{os.environ['PATH']}"
    subprocess.run(
        ["sh", "-c", f"{printed.strip()} -c:v ffv1"], env=os.environ | {"PATH": path}, check=True
    )
    converted = pixels(next(Path().glob("*-burnished.mkv")), layout="rgb24")
    assert converted == wanted == Image.open(next(Path().glob("*-001.png"))).tobytes()


@pytest.mark.threads
def test_a_chain_is_tuned_while_it_plays(screen, counting):
    with window(screen, f"play {counting} --loop -vf unsharp,lutyuv=y=250") as player:
        player.until(player.level, 250)
        player.keys("2")
        player.until(lambda: FIRST <= player.level() < 250)
        # Only odd sizes are valid.
        player.keys("Down", "Right", "Down", "Right", "2")
        player.until(player.level, 250)
        assert "-vf unsharp=luma_msize_x=7,lutyuv" in player.quit()
        assert "error" not in player.said()


def test_a_value_that_fails_on_a_frame_is_taken_back(screen, counting):
    with window(screen, f"play {counting} --paused -vf crop=100") as player:
        player.until(player.level, FIRST)
        player.keys("Down", "Down", "Return", "9", "9", "9", "Return")
        player.until(lambda: player.has_ink(ALARM))
        player.keys("period")
        player.until(player.level, FIRST + 1)
        assert "-vf crop=out_w=100 " in player.quit()


def test_the_original_lines_up_with_a_crop(screen):
    source = "testsrc2=s=700x400:d=0.04"
    ffmpeg(f"-f lavfi -i {source} -pix_fmt yuv444p -c:v ffv1 in.mkv")
    with window(screen, "play in.mkv -vf crop=iw-60:360:y=7") as player:
        player.keys("d")
        player.until(lambda: not player.picture()[40:].any())


def test_the_window_answers_while_a_change_is_held_up(screen, counting):
    # Opening this pipe stalls the chain's thread as a compile would, but until the test ends it.
    os.mkfifo("stall")
    with window(screen, f"play {counting} --paused -vf lut1d") as player:
        player.until(player.level, FIRST)
        player.keys("Down", "Down", "Return", *"stall", "Return", "question")
        player.until(lambda: player.level(4, 4) < FIRST)
        player.keys("question")
        player.until(lambda: player.level(4, 4), FIRST)
        Path("stall").write_text("")
        player.until(lambda: player.has_ink(ALARM))


def test_zoom_reaches_single_pixels_and_a_saved_frame_replaces_nothing(screen):
    noise = np.random.default_rng(1).integers(0, 256, (HEIGHT, WIDTH, 3))
    save_picture("in.png", noise)
    Path("in-001.png").write_text("mine")
    with window(screen, "play in.png") as player:

        def shows(zoom, left, top):
            part = noise[top : top + HEIGHT // zoom, left : left + WIDTH // zoom]
            player.until(
                lambda: np.array_equal(player.picture(), part.repeat(zoom, 0).repeat(zoom, 1))
            )

        shows(1, 0, 0)
        player.mouse(0, 0, "click", "--repeat", 6, "--delay", 1, 4)
        shows(8, 0, 0)
        player.mouse(400, 200, "mousedown", 1)
        player.mouse(320, 160, "mouseup", 1)
        shows(8, 10, 5)
        player.keys("0")
        shows(1, 0, 0)
        for key in "question", "h", "i":
            player.keys(key)
            player.until(lambda: not np.array_equal(player.picture(), noise))
            player.keys(key)
            shows(1, 0, 0)
        player.keys("p")
        assert player.quit() == "burnish convert in.png -o in-burnished.png\n"
    assert Path("in-001.png").read_text() == "mine"
    assert np.array_equal(Image.open("in-002.png"), noise)


def test_a_folder_is_leafed_through_past_a_bad_picture(screen):
    Path("album").mkdir()
    for number, side in (1, 40), (2, 90), (4, 64):
        save_picture(f"album/{number}.png", np.full((side, 64, 3), 50 * number))
    Path("album/3.png").write_text("not a picture")
    with window(screen, "play album -vf negate") as player:
        for key, number in [("Home", 1), ("Right", 2), ("Right", 4), ("Left", 2), ("Left", 1)]:
            player.keys(key)
            player.until(player.level, 255 - 50 * number)
        assert player.quit() == "burnish convert album -vf negate -o album-burnished/\n"


def test_a_picture_that_the_chain_refuses_is_passed_over(screen):
    Path("album").mkdir()
    for number, side in enumerate([40, 90, 40, 90, 40]):
        save_picture(f"album/{number}.png", np.full((side, 64, 3), 50 * number))
    with window(screen, "play album -vf crop=64:64") as player:
        player.until(player.level, 50)
        player.keys("Right")
        player.until(player.level, 150)
        player.keys("Right")
        player.until(lambda: "album/4.png is passed over" in player.said())
        player.keys("Home")
        player.until(player.level, 50)
    said = burnish("play album -vf crop=99:99", 1, env=screen.environment).said
    assert "no frame to show" in said


def test_sound_that_outlasts_the_picture_is_played_to_its_end(screen):
    ffmpeg("-f lavfi -i color=d=0.12 -f lavfi -i aevalsrc=t:d=0.5 -c:a pcm_f32le in.mkv")
    disk = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "heard.raw"}
    burnish("play in.mkv", env=screen.environment | disk)
    assert np.fromfile("heard.raw", np.float32).max() > 0.3


@pytest.mark.threads
def test_it_loops_and_ctrl_c_prints_the_command(screen, counting):
    with window(screen, f"play {counting} -t 0.3 --loop") as player:
        for frame in 2, 0, 2:
            player.until(player.level, FIRST + frame)
        player.process.send_signal(signal.SIGINT)
        assert player.end(130) == f"burnish convert {counting} -t 0.3 -o count-burnished.mkv\n"


@pytest.mark.threads
def test_a_slow_chain_drops_frames_and_says_so(screen, counting):
    # `realtime` sleeps, here for three frames' time in each.
    chain = "setpts=N/10/TB,realtime=speed=0.33"
    with window(screen, f"play {counting} -vf {chain}") as player:
        player.until(lambda: "too slow for real time" in player.said() and player.has_ink(ACCENT))


def test_a_video_without_a_sound_device_plays_at_its_speed_and_ends(screen, counting):
    start = time.monotonic()
    environment = screen.environment | {"SDL_AUDIODRIVER": "none"}
    said = burnish(f"play {counting} -t 1", env=environment).said
    assert time.monotonic() - start >= 1
    assert "warning: there is no sound device" in said


def test_the_sound_is_played_from_where_it_was_sought(screen):
    # Each sample tells its own time.
    sound = "-f lavfi -i aevalsrc=t/32|t/32:s=48000:d=8"
    ffmpeg(f"-f lavfi -i {COUNT} {sound} -t 8 -c:v ffv1 -c:a pcm_f32le in.mkv")
    disk = {"SDL_AUDIODRIVER": "disk", "SDL_DISKAUDIOFILE": "heard.raw"}
    with window(screen, "play in.mkv --paused", **disk) as player:
        player.until(player.level, FIRST)
        player.keys("Right")
        player.until(player.level, FIRST + 50)
        player.keys("space")
        player.until(lambda: player.level() > FIRST + 53)
    heard = np.fromfile("heard.raw", np.float32)[::2] * 32
    heard = heard[heard > 0]
    assert heard[0] >= 5 and np.all(np.diff(heard) > -0.002)
    assert np.median(np.diff(heard[::48])) == pytest.approx(0.001, rel=0.01)


def test_without_a_display_play_fails_and_a_preview_encodes_on(screen, clip):
    unset = {"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR"}
    environment = {key: value for key, value in screen.environment.items() if key not in unset}
    assert "error: cannot show a window" in burnish(f"play {clip}", 1, env=environment).said
    said = burnish(f"convert {clip} --preview -o out.mkv", env=environment).said
    assert "warning: cannot show a window" in said and len(frames("out.mkv")) == 25


def test_a_filter_may_not_write_a_table_of_frames_that_are_skipped(screen, clip):
    refused(f"play {clip} -vf showhist=csv=counts.csv", 1, "counts.csv", env=screen.environment)


def test_a_missing_file_opens_no_window(screen):
    refused("play missing.mp4", 1, "missing.mp4", env=screen.environment)


@pytest.mark.threads
def test_a_preview_shows_the_result_and_closing_it_loses_nothing(screen, counting):
    # The job cannot end before the test lets it: its output is a pipe that nobody reads.
    arguments = f"convert {counting} -vf lutyuv=y=200 --preview -an -f yuv4mpegpipe -o -"
    with window(screen, arguments) as preview:
        preview.until(preview.level, 200)
        preview.keys("q")
        preview.until(preview.level, 0)
        assert preview.end().count("FRAME") == 200


def on_camera(screen, arguments, faults=""):
    environment = camera(f"YUYV {WIDTH}x{HEIGHT}@25", faults)
    return window(screen, arguments, **dict(environment.items() - os.environ.items()))


@pytest.mark.threads
def test_a_camera_goes_on_from_its_newest_frame_after_a_pause(screen):
    with on_camera(screen, "play cam -vf hue") as player:
        player.until(lambda: player.colour(*LIVE_LAMP), ALARM)
        player.until(lambda: player.level() > 100)
        player.keys("space")
        player.until(lambda: player.colour(*LIVE_LAMP) != ALARM)
        held = player.picture()[4].copy()
        player.until(lambda: capture_age(player.picture()) > 0.6)
        assert np.array_equal(player.picture()[4], held)
        resumed = time.monotonic()
        player.keys("space")
        player.until(lambda: not np.array_equal(player.picture()[4], held))
        player.until(lambda: capture_age(player.picture()) < time.monotonic() - resumed)
        player.process.send_signal(signal.SIGINT)
        assert player.end() == "burnish convert cam -vf hue -o cam-burnished.mkv\n"


@pytest.mark.threads
def test_an_unplugged_camera_is_waited_for_and_its_last_frame_can_be_tuned(screen):
    with on_camera(screen, "play cam -vf lutyuv=y=val/2", "." * 10 + "u") as player:
        player.until(lambda: 40 < player.level() < 90)
        Path("cam").rename("away")
        player.until(lambda: player.has_ink(ACCENT))
        player.keys("1")
        player.until(lambda: player.level() > 100)
        returned = time.monotonic()
        Path("away").rename("cam")
        player.until(lambda: capture_age(player.picture()) < time.monotonic() - returned)
        assert "waiting for it to return" in player.said()


def test_q_in_a_preview_ends_a_recording(screen):
    with on_camera(screen, "convert cam --preview -c:v rawvideo -o take.nut") as preview:
        preview.until(lambda: preview.level() > 100)
    assert frames("take.nut")
