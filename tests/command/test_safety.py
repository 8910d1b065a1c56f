"""Mistakes and mishaps get a clear error, and harm no file."""

import os
import resource
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from tools import PICTURE, TONE, burnish, command, ffmpeg, frames, refused


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("frobnicate", 2, ["frobnicate"]),
        ("convert in.mp4", 2, ["-o"]),
        ("convert -o out.mp4", 2, ["input"]),
        ("convert in.mp4 -o", 2, ["-o", "value"]),
        ("convert in.mp4 -o out.mp4 --queue 2", 2, ["--queue"]),
        ("convert in.mp4 -o out.mp4 --queues 0", 2, ["--queues", "16"]),
        ("convert in.mp4 -o out.mp4 --json", 2, ["--json"]),
        ("convert in.mp4 -o out.mp4 --enc crf", 2, ["KEY=VALUE"]),
        ("convert in.mp4 -o out.mp4 -vf median -vf gblur", 2, ["twice"]),
        ("convert in.mp4 -o out.mp4 -vf medain", 2, ["medain", "median"]),
        ("convert in.mp4 -o out.mp4 --trace out.mp4", 2, ["--trace"]),
        ("convert in.mp4 -o out.mp4 -ss soon", 2, ["-ss", "soon"]),
        ("convert in.mp4 -o out.mp4 -ss 2 -to 1", 2, ["-to", "later"]),
        ("convert in.mp4 -o out.mp4 -t 1 -to 1", 2, ["-t and -to"]),
        ("convert in.mp4 -o out.mp4 -framerate 0", 2, ["-framerate"]),
        ("convert in.mp4 -o out.mp4 -framerate 18", 1, ["-framerate", "times of its own"]),
        ("bench in.mp4", 2, ["-vf"]),
        ("filters medain", 2, ["medain"]),
        ("convert missing.mp4 -o out.mp4 --trace t.json", 1, ["missing.mp4", "No such file"]),
        ("convert in.mp4 -o nowhere/out.mp4", 1, ["nowhere/out.mp4"]),
        ("convert in.mp4 -o out.xyz", 1, ["out.xyz", "-f"]),
        ("convert in.mp4 -o out.m3u8", 1, ["hls"]),
        ("convert in.mp4 -o out.png", 1, ["one picture"]),
        ("convert in.mp4 -o out.mp4 -c:v nothing", 1, ["nothing"]),
        ("convert in.mp4 -o out.mp4 -c:v huffyuv", 1, ["huffyuv", ".mkv"]),
        ("convert in.mp4 -o out.mp4 -preset quick", 1, ["libx264"]),
        ("convert in.mp4 -o out.mp4 --enc crv=3", 1, ["crv"]),
        ("convert in.mp4 -o out.mp4 --demux nothing=3", 1, ["nothing"]),
        ("convert in.mp4 -o out.mp4 -vf median --device 40", 1, ["40", "burnish devices"]),
        ("convert in.mp4 -o ./in.mp4 -y", 1, ["same file"]),
        ("convert in.mp4 -o file://in.mp4 -y", 1, ["path"]),
        ("convert in.mp4 -o out.mp4 --trace in.mp4 -y", 1, ["in.mp4", ".json"]),
    ],
)
def test_mistakes_are_named(clip, arguments, status, words):
    refused(arguments, status, *words)


def test_inputs_without_video_are_named():
    Path("empty.mp4").touch()
    ffmpeg(f"{TONE} sound.wav")
    refused("convert empty.mp4 -o out.mp4", 1, "empty.mp4")
    refused("convert sound.wav -o out.mp4", 1, "sound.wav", "no video")


@pytest.mark.parametrize("arguments", ["devices", "convert in.mp4 -vf median -o out.mp4"])
def test_no_driver(clip, arguments):
    os.mkdir("vendors")
    environment = {**os.environ, "OCL_ICD_VENDORS": "vendors"}
    refused(arguments, 1, "no OpenCL driver", "pocl", env=environment)


def test_a_failed_build_keeps_the_old_output(clip, tmp_path_factory):
    Path("out.mp4").write_text("precious")
    broken = {
        **os.environ,
        "POCL_EXTRA_BUILD_FLAGS": "-Dmake_plane=",
        "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
        "LSAN_OPTIONS": "detect_leaks=0",  # the compiler's
    }
    arguments = f"convert {clip} -vf median --device cpu -o out.mp4 -y"
    said = burnish(arguments, 1, env=broken).said
    assert "error: the median kernel does not build" in said and "The compiler said" in said
    assert sorted(os.listdir()) == ["in.mp4", "out.mp4"]
    assert Path("out.mp4").read_text() == "precious"


def test_a_file_is_replaced_only_with_y_and_stays_private(clip):
    Path("out.mp4").symlink_to("real.mp4")
    refused(f"convert {clip} -o out.mp4", 1, "exists", "-y")
    Path("real.mp4").write_text("precious")
    Path("real.mp4").chmod(0o600)
    Path("real.partial.mp4").write_text("earlier work")
    refused(f"convert {clip} -o out.mp4", 1, "exists", "-y")
    burnish(f"convert {clip} -o out.mp4 -y")
    assert Path("out.mp4").is_symlink() and len(frames("real.mp4")) == 25
    assert Path("real.mp4").stat().st_mode & 0o777 == 0o600
    assert Path("real.partial.mp4").read_text() == "earlier work"


@pytest.mark.threads
def test_a_full_disk_keeps_the_old_output(clip):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    Path("out.y4m").write_text("precious")
    said = burnish(f"convert {clip} -o out.y4m -y", 1, preexec_fn=small_disk).said
    assert "error: cannot write out.y4m: File too large" in said
    assert Path("out.y4m").read_text() == "precious"


def start_endless_job(output, options=""):
    """Returns the job and what feeds it, once frames have reached the partial file."""
    endless = "ffmpeg -v quiet -f lavfi -i testsrc2=s=160x120 -f yuv4mpegpipe -"
    feeder = subprocess.Popen(endless.split(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    job = subprocess.Popen(
        command(f"convert - -vf median {options} -o out.{output}"),
        stdin=feeder.stdout,
        stderr=subprocess.PIPE,
    )
    feeder.stdout.close()
    partial = Path(f"out.partial.{output}")
    while not partial.exists() or partial.stat().st_size < 10_000:
        assert job.poll() is None
        time.sleep(0.02)
    return job, feeder


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.threads
def test_an_interrupt_leaves_a_playable_partial_file(sent):
    job, feeder = start_endless_job("mp4")
    job.send_signal(sent)
    assert b"out.partial.mp4" in job.communicate(timeout=60)[1]
    feeder.wait(60)
    assert job.returncode == 130
    assert os.listdir() == ["out.partial.mp4"] and frames("out.partial.mp4")


def test_a_file_that_appears_meanwhile_is_not_replaced():
    job, feeder = start_endless_job("mkv")
    Path("out.mkv").write_text("precious")
    feeder.terminate()
    said = job.communicate(timeout=60)[1]
    feeder.wait(60)
    assert job.returncode == 1 and b"exists" in said
    assert Path("out.mkv").read_text() == "precious" and frames("out.partial.mkv")


@pytest.mark.threads
def test_a_closed_pipe_is_an_error(clip):
    job = subprocess.Popen(
        command(f"convert {clip} -vf median -o -"), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    job.stdout.close()
    assert b"error: cannot write standard output: Broken pipe" in job.stderr.read()
    assert job.wait(60) == 1


def test_names_are_taken_as_typed():
    ffmpeg(f"{PICTURE} -frames:v 1 in.png")
    Path("in.png").rename("-a:b 100%d.png")
    burnish("convert -o 'c:d %03d.PNG' -- '-a:b 100%d.png'")
    assert sorted(os.listdir()) == ["-a:b 100%d.png", "c:d %03d.PNG"]


@pytest.mark.parametrize("source", ["-", "fifo"])
def test_an_interrupt_ends_the_wait_for_a_stalled_writer(source):
    os.mkfifo("fifo")
    job = subprocess.Popen(command(f"convert {source} -o out.mkv"), stdin=subprocess.PIPE)
    with job.stdin if source == "-" else open("fifo", "wb") as writer:
        writer.write(ffmpeg(f"{PICTURE} -f yuv4mpegpipe -"))
        writer.flush()
        while not Path("out.partial.mkv").exists():
            time.sleep(0.02)
        job.send_signal(signal.SIGINT)
        assert job.wait(60) == 130


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_second_interrupt_ends_a_job_that_cannot_finish(sent):
    ffmpeg(f"{PICTURE} -s 640x480 -frames:v 1 in.y4m")
    with subprocess.Popen(command("convert in.y4m -o -"), stdout=subprocess.PIPE) as job:
        job.stdout.read(1000)  # it is now inside a frame that the pipe has no room for
        for _ in range(600):
            job.send_signal(sent)
            time.sleep(0.1)
            if job.poll() is not None:
                break
        assert job.poll() == -sent


def test_a_kill_keeps_the_old_output():
    Path("out.mkv").write_text("precious")
    job, feeder = start_endless_job("mkv", "-y")
    job.kill()
    job.communicate(timeout=60)
    feeder.wait(60)
    assert Path("out.mkv").read_text() == "precious"


def test_the_longest_name_can_be_written(clip):
    name = "n" * 251 + ".mkv"
    burnish(f"convert {clip} -o {name}")
    assert len(frames(name)) == 25


@pytest.mark.parametrize("playlist", ["in.m3u8", "in.ffconcat"])
def test_a_local_file_never_reaches_the_network(playlist):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        Path(playlist).write_text(
            hls if "m3u8" in playlist else f"ffconcat version 1.0\nfile {url}"
        )
        refused(f"convert {playlist} -o out.mkv", 1, playlist)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
