"""Paced sources for the live path: a camera, a microphone, and servers on the loopback."""

import base64
import contextlib
import os
import socket
import struct
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
from tools import BURNISH, command, ffmpeg, packets, pixels, samples, times

SOUND_RATE = 48000
CLICK_SECONDS = 0.25


def camera(modes="YUYV 256x48@50", faults=""):
    """The environment in which the file `cam` is a camera; see tests/camera/fake_camera.c."""
    for name, device in ("cam", "/dev/zero"), ("virtual", "/dev/full"):
        if not Path(name).is_symlink():
            Path(name).symlink_to(device)
    return os.environ | {
        "LD_PRELOAD": str(Path(BURNISH).parent / "tests/libfake_camera.so"),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "CAMERA_MODES": modes,
        "CAMERA_FAULTS": faults,
        "CAMERA_JPEG": "frame.jpg",
        # No test may reach the machine's own microphone.
        "PULSE_SERVER": f"unix:{Path('no-server').resolve()}",
        "ALSA_CONFIG_PATH": str(Path("alsa.conf").resolve()),
    }


def jpeg(size="256x48"):
    ffmpeg(f"-f lavfi -i testsrc2=s={size} -frames:v 1 -pix_fmt yuvj422p -q:v 2 frame.jpg")
    return Path("frame.jpg").read_bytes()


def capture_times(path):
    """When the camera took each frame of a recording, in seconds on the monotonic clock."""
    squares = pixels(path, "crop=256:2:0:4,extractplanes=y", "gray")
    bits = np.frombuffer(squares, np.uint8).reshape(-1, 512)[:, 4:256:8] > 128
    now = time.monotonic_ns() // 1000
    return (now - (now - bits @ (1 << np.arange(32))) % (1 << 32)) / 1e6


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def running(arguments, **options):
    """The process; its standard error goes to the file `said`."""
    options.setdefault("stdin", subprocess.DEVNULL)
    with (
        open("said", "wb") as said,
        subprocess.Popen(command(arguments), stderr=said, **options) as process,
    ):
        try:
            yield process
        finally:
            process.kill()
    assert "Sanitizer" not in has_said() and "runtime error" not in has_said(), has_said()


def has_said():
    return Path("said").read_text()


@contextlib.contextmanager
def in_background(work):
    """Runs work(stop), which ends when its peer goes away or the event is set."""

    def run():
        with contextlib.suppress(OSError):
            work(stop)

    stop = threading.Event()
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    yield
    stop.set()
    thread.join(1)


def paced(period, stop):
    start = time.monotonic()
    count = 0
    while not stop.wait(start + (count + 1) * period - time.monotonic()):
        yield count
        count += 1


def microphone(parts_per_million, gap_ms=0, late_ms=0):
    """More of the environment, for ALSA's `default`; see tests/camera/fake_microphone.c."""
    Path("alsa.conf").write_text("pcm.default { type null }")
    settings = {"PPM": parts_per_million, "GAP_MS": gap_ms, "LATE_MS": late_ms}
    return {f"MICROPHONE_{name}": str(value) for name, value in settings.items()}


def sound_delays(path):
    """How much later each click is heard than the moment of its picture, in seconds."""
    origin = np.median(capture_times(path) - times(path))
    loud = np.flatnonzero(samples(path, options="-ar 48000") > 10000)
    starts = loud[np.diff(loud, prepend=-SOUND_RATE) > SOUND_RATE // 100]
    heard = origin + times(path, "a:0")[0] + starts / SOUND_RATE
    return np.unwrap((heard / CLICK_SECONDS + 0.5) % 1 - 0.5, period=1) * CLICK_SECONDS


@contextlib.contextmanager
def server(talk):
    """Gives its address, and calls talk(connection, stop) for each client in turn."""
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def serve(stop):
            while True:
                with listener.accept()[0] as connection, contextlib.suppress(OSError):
                    talk(connection, stop)

        with in_background(serve):
            yield f"127.0.0.1:{listener.getsockname()[1]}"
            listener.shutdown(socket.SHUT_RDWR)


def mjpeg_server(pictures, rate, stays=False):
    """One that stays falls silent at the end, instead of hanging up."""

    def talk(connection, stop):
        connection.recv(4096)
        connection.sendall(
            b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=cut\r\n\r\n"
        )
        for picture, _ in zip(pictures, paced(1 / rate, stop), strict=False):
            head = b"--cut\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)
            connection.sendall(head + picture + b"\r\n")
        if stays:
            stop.wait()

    return server(talk)


def rtsp_server(path, rate, login, is_mute=False):
    """Sends a raw H.264 file of small frames without reordering, over TCP, and hangs up. A mute one
    announces sound too, and stays."""
    data = Path(path).read_bytes()
    frames = [data[int(each["pos"]) :][: int(each["size"])] for each in packets(path, "v:0")]
    description = "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
    description += "m=audio 0 RTP/AVP 0\r\na=control:audio\r\n" * is_mute

    def answer(connection):
        request = connection.recv(4096).decode()
        number = request.partition("CSeq: ")[2].partition("\r")[0]
        is_known = base64.b64encode(login.encode()).decode() in request
        body = description if is_known and request.startswith("DESCRIBE") else ""
        channels = "2-3" if "/audio" in request else "0-1"
        connection.sendall(
            f"RTSP/1.0 {'200 OK' if is_known else '401 Unauthorized'}\r\nCSeq: {number}\r\n"
            'WWW-Authenticate: Basic realm="camera"\r\nSession: 1\r\n'
            f"Transport: RTP/AVP/TCP;unicast;interleaved={channels}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        return request

    def talk(connection, stop):
        while (request := answer(connection)) and not request.startswith("PLAY"):
            pass
        sent = 0
        for frame, count in zip(frames, paced(0.002, stop), strict=False):
            units = [unit.rstrip(b"\0") for unit in frame.split(b"\0\0\1")[1:]]
            for unit in units:
                kind = 96 + 128 * (unit is units[-1])
                head = struct.pack(">BBHII", 128, kind, sent, count * 90000 // rate, 1)
                connection.sendall(b"$\0" + struct.pack(">H", len(head + unit)) + head + unit)
                sent += 1
        if is_mute:
            stop.wait()

    return server(talk)
