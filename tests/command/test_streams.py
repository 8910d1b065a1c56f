"""Many inputs in one process."""

import os
import socket
import subprocess
from pathlib import Path

import pytest
from live import jpeg, mjpeg_server, wait_for
from tools import PICTURE, burnish, command, ffmpeg, pixels

JOB = "-vf denoise -c:v ffv1"


@pytest.mark.threads
def test_streams_keep_their_own_state_on_several_devices():
    chains = ["noise=alls=20:allf=t", "hflip", "scale=96:64"]
    for i, chain in enumerate(chains):
        ffmpeg(f"{PICTURE} -t 0.4 -vf {chain} -c:v ffv1 {i}.mkv")
    burnish(f"convert 0.mkv 1.mkv 2.mkv {JOB} --jobs 3 --device 0,0 -o out/")
    for i in range(len(chains)):
        burnish(f"convert {i}.mkv {JOB} -o alone.mkv -y")
        assert pixels(f"out/{i}.mkv") == pixels("alone.mkv")
    # Files go to whichever worker is free, but a stream has the first device.
    stream = Path("0.mkv").read_bytes()
    said = burnish(
        f"convert /dev/stdin 1.mkv {JOB} --device 0,abacus -o two/", 1, input=stream
    ).said
    assert "abacus" in said and os.listdir("two") == ["stdin.mkv"]


@pytest.mark.threads
def test_jobs_share_a_process():
    ffmpeg(f"{PICTURE} -g 5 -c:v libx264 in.mkv")
    # With --hwdec the workers warm up while the plan is made.
    burnish("convert in.mkv -vf median -c:v ffv1 --jobs 3 --device 0,0 --hwdec auto -o jobs.mkv")
    burnish("convert in.mkv -vf median -c:v ffv1 -o whole.mkv")
    assert pixels("jobs.mkv") == pixels("whole.mkv")


@pytest.mark.threads
def test_a_stalled_and_a_broken_input_hold_up_no_other():
    ffmpeg(f"{PICTURE} -c:v ffv1 file.mkv")
    stream = ffmpeg(f"{PICTURE} -c:v ffv1 -f nut -")
    Path("broken.mkv").write_text("no video")
    os.mkfifo("stalled")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        inputs = f"stalled broken.mkv tcp://127.0.0.1:{port} file.mkv"
        words = command(f"convert {inputs} -c:v ffv1 --jobs 1 -o out/")
        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            with server.accept()[0] as connection:
                connection.sendall(stream)
            finished = [Path("out/file.mkv"), Path(f"out/127-0-0-1-{port}.mkv")]
            try:
                wait_for(lambda: all(map(Path.exists, finished)))
            finally:
                Path("stalled").write_bytes(stream)
            said = process.communicate()[1].decode()
    assert process.returncode == 1 and "broken.mkv" in said and "1 of 4 inputs" in said, said
    for path in [*finished, "out/stalled.mkv"]:
        assert pixels(path) == pixels("file.mkv")


def test_numbered_videos_are_not_taken_for_frames(clip):
    for i in range(10):
        os.symlink(clip, f"{i}.mp4")
    names = " ".join(f"{i}.mp4" for i in range(10))
    assert not burnish(f"convert {names} -frames:v 1 -f null -o - --quiet").said


def test_streams_that_differ_only_in_their_query_get_numbers():
    with mjpeg_server([jpeg()] * 3, 500) as address:
        inputs = " ".join(f"http://{address}/live?channel={i}" for i in (7, 8))
        burnish(f"convert {inputs} -frames:v 1 -o out/")
    stem = f"127-0-0-1-{address.split(':')[1]}-live"
    assert sorted(os.listdir("out")) == [f"{stem}-1.mkv", f"{stem}-2.mkv"]
