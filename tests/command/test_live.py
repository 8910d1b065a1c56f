import os
import pty
import re
import signal
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from live import (
    camera,
    capture_times,
    has_said,
    jpeg,
    microphone,
    mjpeg_server,
    rtsp_server,
    running,
    server,
    sound_delays,
    wait_for,
)
from tools import (
    PICTURE,
    TONE,
    burnish,
    ffmpeg,
    largest_difference,
    pixels,
    refused,
    samples,
    streams,
    times,
)

WEBCAM = "YUYV 320x240@5,YUYV 256x48@30,YUYV 256x48@15,MJPG 256x48@30,MJPG 288x96@60,MJPG 288x96@30"


def frame_numbers(path, rate=50):
    return [round(time * rate) for time in times(path)]


@pytest.mark.parametrize(
    ("wish", "mode"),
    [
        ("", "W288 H96 F30:1 .*FULL"),
        ("--size 256x48", "W256 H48 F30:1 .*LIMITED"),
        ("--size 320x240", "W320 H240 F5:1"),
        ("-framerate 15", "W256 H48 F15:1"),
        ("--input-format yuyv422", "W256 H48 F30:1 .*LIMITED"),
    ],
)
def test_the_best_mode_that_fits_the_wish_is_taken(wish, mode):
    jpeg("288x96")
    shown = burnish(f"convert cam {wish} -frames:v 1 -o -", env=camera(WEBCAM)).stdout
    assert re.search(mode.encode(), shown.split(b"\n")[0])


def test_what_a_camera_cannot_do_is_refused(clip):
    env = camera(WEBCAM)
    refused("convert cam --size 320x240 -framerate 30 -o a.mkv", 1, "320x240 at 30", env=env)
    refused("convert cam --mic none -o a.mkv", 1, "microphone 'none'", env=env)
    refused("convert /dev/video250 -o a.mkv", 1, "burnish devices", env=env)
    refused(f"convert {clip} -o cam", 1, "no virtual camera", env=env)
    refused(f"convert {clip} --mic default -o a.mkv", 1, "--mic", env=env)
    refused(f"convert {clip} --size 64x48 -o a.mkv", 1, "no camera", env=env)


@pytest.mark.threads
def test_lost_and_corrupt_frames_are_counted_and_the_rest_keep_their_times():
    said = burnish(
        "convert cam -vf median -t 0.2 -o a.mkv", env=camera(faults="..ll.e.c..lll")
    ).said
    assert frame_numbers("a.mkv") == [0, 1, 4, 6, 8, 9]
    assert np.ptp(capture_times("a.mkv") - times("a.mkv")) < 0.001
    assert streams("a.mkv")[0]["color_space"] == "smpte170m"
    assert "2 damaged frames" in said and "without sound" in said
    assert "did not deliver 2 frames" in said


def test_an_unplugged_mjpeg_camera_leaves_a_finished_recording():
    jpeg()
    env = camera("MJPG 256x48@50", faults="..c..u")
    said = burnish("convert cam -an -c:v ffv1 -o a.mkv", 1, env=env).said
    assert "error: cam was unplugged" in said and "without sound" not in said
    assert frame_numbers("a.mkv") == [0, 1, 3, 4]
    assert pixels("a.mkv") == pixels("frame.jpg") * 4


def test_a_recording_that_falls_behind_drops_frames_and_counts_each():
    env = camera("YUYV 256x48@5000", faults="." * 1500 + "u")
    with running("convert cam -o - -f nut -c:v rawvideo", env=env, stdout=-1) as process:
        wait_for(Path("unplugged").exists)
        Path("a.nut").write_bytes(process.stdout.read())
    dropped = int(re.search(r"(\d+) frames had to be dropped", has_said())[1])
    assert len(times("a.nut")) + dropped == 1500


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP, "q"])
def test_ending_a_recording_is_no_failure(ending):
    keyboard, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)

    def take_terminal():
        os.close(os.open(os.ttyname(0), os.O_RDWR))

    options = {"stdin": terminal, "start_new_session": True, "preexec_fn": take_terminal}
    with running("convert cam -o a.mp4", env=camera(), **options) as process:
        wait_for(lambda: "q or Ctrl-C" in has_said())
        # `timeout` sends its signal twice.
        for _ in range(2):
            os.write(keyboard, b"q") if ending == "q" else process.send_signal(ending)
            time.sleep(0.001)
        assert process.wait(30) == 0
    assert termios.tcgetattr(terminal) == before
    assert times("a.mp4") and not Path("a.partial.mp4").exists()


@pytest.mark.parametrize("extension", ["mp4", "mkv"])
def test_a_recording_survives_a_kill(extension):
    partial = Path(f"a.partial.{extension}")
    unit = b"moof" if extension == "mp4" else b"\x1f\x43\xb6\x75"
    with running(f"convert cam -o a.{extension}", env=camera()):
        wait_for(lambda: partial.exists() and partial.read_bytes().count(unit) > 1)
    numbers = frame_numbers(partial)
    assert len(numbers) >= 12 and numbers == list(range(len(numbers)))


@pytest.mark.threads
def test_sound_follows_the_picture_when_the_microphone_drifts_skips_or_stops():
    def record(options, env):
        return burnish(f"convert cam --mic default {options}", env=env).said

    with ThreadPoolExecutor() as together:
        # Left alone, it would end 60 ms late.
        drifts = together.submit(record, "-t 2 -o drifts.mp4", camera() | microphone(30000))
        skips = together.submit(record, "-t 2 -o skips.mkv", camera() | microphone(0, gap_ms=80))
        stops = together.submit(record, "-t 1 -o stops.mkv", camera() | microphone(0, gap_ms=1e6))
        late = together.submit(record, "-t 2 -o late.mkv", camera() | microphone(0, late_ms=1600))
    assert "warning" not in drifts.result() + skips.result() + late.result()
    assert len(sound_delays("late.mkv")) >= 6
    assert float(streams("drifts.mp4", "audio")[0]["duration"]) == pytest.approx(2, abs=0.1)
    assert abs(np.median(sound_delays("drifts.mp4")[-3:])) < 0.04
    assert abs(np.median(sound_delays("skips.mkv")[-3:])) < 0.04
    assert "gives no sound" in stops.result()
    assert len(samples("stops.mkv")) == pytest.approx(48000, abs=4800)


@pytest.mark.parametrize(
    ("output", "layout"),
    [("a.mp4", "yuvj420p"), ("a.mkv", "yuvj422p"), ("a.mp4 -pix_fmt yuv444p", "yuvj444p")],
)
def test_an_mp4_recording_has_the_layout_that_every_player_takes(output, layout):
    jpeg()
    said = burnish(f"convert cam -an -frames:v 1 -o {output}", env=camera("MJPG 256x48@50")).said
    path = output.split()[0]
    assert streams(path)[0]["pix_fmt"] == layout and "warning" not in said
    luma = "extractplanes=y"
    assert largest_difference(pixels(path, luma), pixels("frame.jpg", luma)) < 16


def test_a_file_plays_into_a_virtual_camera_in_the_colours_that_readers_assume():
    # This is c03020 in those colours.
    ffmpeg(
        "-f lavfi -i color=s=64x48:d=0.2 -vf geq=77:104:201,setparams=colorspace=bt709:range=pc"
        " -colorspace bt709 -color_range pc -c:v ffv1 in.mkv"
    )
    burnish("convert in.mkv -o virtual", env=camera())
    shown = ffmpeg("-f rawvideo -s 64x48 -i shown.yuv -pix_fmt rgb24 -f rawvideo -")
    assert largest_difference(shown, bytes.fromhex("c03020") * 64 * 48 * 5) <= 4
    assert Path("streamed").exists()


@pytest.mark.threads
def test_a_virtual_camera_waits_for_its_camera_to_return():
    def shown():
        return Path("shown.yuv").stat().st_size if Path("shown.yuv").exists() else 0

    with running("convert cam -o virtual", env=camera(faults="." * 10 + "u")) as process:
        wait_for(lambda: "cam was unplugged; waiting" in has_said())
        wait_for(lambda: shown() > 10 * 256 * 48 * 3 // 2)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_a_slow_reader_of_a_live_input_gets_the_newest_frame():
    os.mkfifo("shown.yuv")
    with (
        running("convert cam -o virtual", env=camera("YUYV 512x256@100")),
        open("shown.yuv", "rb") as shown,
    ):
        frames = [shown.read(512 * 256 * 3 // 2)]
        time.sleep(0.5)
        resumed = time.monotonic()
        frames += [shown.read(512 * 256 * 3 // 2) for _ in range(3)]
    ffmpeg_input = "-f rawvideo -s 512x256 -i last.yuv"
    Path("last.yuv").write_bytes(frames[-1])
    ffmpeg(f"{ffmpeg_input} last.y4m")
    assert capture_times("last.y4m")[0] > resumed - 0.25


def test_an_mjpeg_stream_is_recorded_until_its_server_goes():
    whole = jpeg()
    with mjpeg_server([whole] * 70 + [whole[:1000]] + [whole] * 2, 300) as address:
        said = burnish(f"convert http://me:secret@{address}/ -c:v ffv1 -o a.mkv", 1).said
    assert f"error: http://***@{address}/ has disconnected" in said
    assert "1 damaged frame" in said and "secret" not in said
    assert pixels("a.mkv") == pixels("frame.jpg") * 72


def test_an_rtsp_stream_is_live_and_its_password_is_never_shown():
    ffmpeg("-f lavfi -i testsrc2=s=64x48:r=100:d=0.5 -bf 0 -g 10 in.h264")
    with rtsp_server("in.h264", 100, "me:secret") as address:
        said = burnish(f"convert rtsp://me:secret@{address}/a -c:v ffv1 -o a.mkv", 1).said
        said += burnish(f"convert rtsp://me:no-secret@{address}/a -o b.mkv", 1).said
        said += burnish(f"convert rtsp://me:secret@{address} -frames:v 1 -f nut -o out/").said
    assert "has disconnected" in said and "401" in said
    assert "secret" not in said + str(list(Path("out").iterdir()))
    assert pixels("a.mkv") == pixels("in.h264")
    assert frame_numbers("a.mkv", 100) == list(range(50))


def test_a_password_in_a_query_stays_out_of_a_files_name():
    with mjpeg_server([jpeg()] * 3, 500) as address:
        burnish(f"convert http://{address}/door?password=secret -frames:v 1 -f nut -o out/")
    assert os.listdir("out") == [f"127-0-0-1-{address.split(':')[1]}-door.nut"]


def test_a_sender_that_can_wait_loses_no_frame():
    sent = ffmpeg("-f lavfi -i testsrc2=s=32x32:r=5:d=100 -c:v mpeg4 -f nut -")
    with server(lambda connection, _: connection.sendall(sent)) as address:
        burnish(f"convert tcp://{address} -o a.y4m")
    assert len(pixels("a.y4m")) == 500 * 32 * 32 * 3 // 2


def test_a_broadcasts_sound_goes_into_an_mp4_recording():
    sent = ffmpeg(f"{PICTURE} {TONE} -c:v libx264 -c:a aac -f mpegts -")
    with server(lambda connection, _: connection.sendall(sent)) as address:
        burnish(f"convert tcp://{address} -o a.mp4")
    assert len(times("a.mp4")) == 25 and len(samples("a.mp4")) >= 44100


def test_an_mp4_recording_does_not_wait_for_sound_that_never_comes():
    ffmpeg("-f lavfi -i testsrc2=s=64x48:r=25:d=4 -bf 0 -g 10 in.h264")
    partial = Path("a.partial.mp4")
    with (
        rtsp_server("in.h264", 25, "a:b", is_mute=True) as address,
        running(f"convert rtsp://a:b@{address} --demux analyzeduration=100000 -o a.mp4") as process,
    ):
        wait_for(lambda: partial.exists() and partial.read_bytes().count(b"moof") > 1)
        assert process.poll() is None
    assert times(partial)


def test_ctrl_c_ends_the_recording_of_a_silent_stream():
    with (
        mjpeg_server([jpeg()] * 60, 5000, stays=True) as address,
        running(f"convert http://{address} -o a.mkv") as process,
    ):
        wait_for(lambda: "Ctrl-C" in has_said())
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert len(times("a.mkv")) == 60
