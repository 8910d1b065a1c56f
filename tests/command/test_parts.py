"""--part, join and --jobs give what the single run gives."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from tools import (
    BURNISH,
    ROOT,
    SAMPLE,
    burnish,
    command,
    ffmpeg,
    packets,
    pixels,
    probe,
    refused,
)

MOVING = "-f lavfi -i testsrc2=s=96x64:r=25:d=6"
SOUND = "-f lavfi -i sine=d=6"
OPEN_GROUPS = "-c:v libx264 -x264-params open-gop=1:keyint=18:scenecut=0:b-adapt=0"
UNEVEN = "-vf \"select='mod(n,7)*mod(n,5)',setpts=PTS+mod(N\\,3)*0.003/TB\" -fps_mode vfr"
LOSSLESS = "-c:v ffv1 --quiet"
NUMBERED = "median=enable='mod(n,3)',eq=brightness='t/20':eval=frame"

INPUTS = {
    "open.mp4": f"{MOVING} {SOUND} {OPEN_GROUPS}",
    "uneven.mkv": f"{MOVING} {SOUND} {UNEVEN} -enc_time_base 1:1000 -g 20 -c:v libx264 -c:a flac",
    "open.ts": f"{MOVING} {SOUND} {OPEN_GROUPS}",
    "mpeg2.ts": f"{MOVING} {SOUND} -c:v mpeg2video -bf 2 -output_ts_offset 95440",  # it wraps
    "refresh.mkv": f"{MOVING} -c:v libx264 -x264-params intra-refresh=1:keyint=15",
    "hevc.mkv": f"{MOVING} -c:v libx265 -x265-params log-level=none:keyint=20 -preset ultrafast",
}


def make_parts(arguments, count, extension="mkv"):
    names = [f"part{number}.{extension}" for number in range(1, count + 1)]
    for number, name in enumerate(names, 1):
        assert not burnish(f"convert {arguments} --part {number}/{count} -o {name} -y").said
    return " ".join(reversed(names))


def contents(path):
    """Each stream's times and pixels or packets, and what the file says of them."""
    about = probe(path)
    for stream in about["streams"]:
        stream.pop("bit_rate", None)
    sums = ffmpeg(
        f"-copyts -i {path} -map 0 -c:a copy -c:s copy -fps_mode passthrough -f framecrc -"
    )
    return sums.splitlines(), about["streams"], about["chapters"], about["format"].get("tags")


@pytest.mark.parametrize("name", INPUTS)
def test_joined_parts_equal_the_single_run(name):
    ffmpeg(f"{INPUTS[name]} {name}")
    job = f'{name} -vf "{NUMBERED}" {LOSSLESS}'
    burnish(f"convert {job} -o whole.mkv")
    whole = contents("whole.mkv")
    assert not burnish(f"join {name} {make_parts(job, 3)} -o joined.mkv").said
    assert contents("joined.mkv") == whole
    assert not burnish(f"convert {job} --jobs 7 -o jobs.mkv").said
    assert contents("jobs.mkv") == whole
    assert not Path("jobs.mkv.parts").exists()


def equal_in_jobs(job, extension="mkv", jobs=3):
    burnish(f"convert {job} -o whole.{extension} -y")
    said = burnish(f"convert {job} --jobs {jobs} -o jobs.{extension} -y").said
    assert "one job" not in said, said
    assert contents(f"jobs.{extension}") == contents(f"whole.{extension}")


@pytest.mark.parametrize(
    "options, extension",
    [
        ("-c:v ffv1", "mov"),  # not in its muxer's table; the aspect is only in the container
        ("-c:v libvpx-vp9 -pix_fmt yuva420p --enc lossless=1 --enc deadline=realtime", "webm"),
        ("-c:v mpeg2video --enc g=1 --enc qmin=2 --enc qmax=2", "ts"),  # it lags without B-frames
    ],
)
def test_the_join_keeps_what_the_parts_container_forgets(options, extension):
    ffmpeg(f"{MOVING} -frames:v 4 -vf setsar=4/3 -c:v ffv1 in.mkv")
    equal_in_jobs(f"in.mkv {options}", extension, jobs=2)


def test_cuts_subtitles_and_chapters():
    Path("a.srt").write_text(
        "1\n00:00:00,500 --> 00:00:02,000\nA\n\n2\n00:00:03,000 --> 00:00:05,000\nB\n"
    )
    chapter = "[CHAPTER]\nTIMEBASE=1/1\nSTART={}\nEND={}\ntitle=C\n"
    Path("a.txt").write_text(
        ";FFMETADATA1\ntitle=T\n" + chapter.format(0, 3) + chapter.format(3, 6)
    )
    ffmpeg(f"{MOVING} {SOUND} -i a.srt -i a.txt -map_metadata 3 {OPEN_GROUPS} -c:a flac in.mkv")
    equal_in_jobs(f"in.mkv -vf median -frames:v 71 {LOSSLESS}")
    job = f'in.mkv -ss 1.3 -t 3 -vf "{NUMBERED}" {LOSSLESS}'
    burnish(f"convert {job} -o cut.mkv")
    burnish(f"join in.mkv {make_parts(job, 2)} -o joined.mkv")
    _, streams, chapters, _ = joined = contents("joined.mkv")
    assert joined == contents("cut.mkv") and len(streams) == 3 and len(chapters) == 2


def test_a_broadcast_that_starts_anywhere_and_changes_its_clock_and_size():
    ffmpeg(f"{MOVING} {SOUND} -t 3 {OPEN_GROUPS} a.ts")
    ffmpeg(f"{MOVING} {SOUND} -t 3 -s 64x48 {OPEN_GROUPS} b.ts")
    Path("in.ts").write_bytes(Path("a.ts").read_bytes()[188 * 30 :] + Path("b.ts").read_bytes())
    equal_in_jobs(f'in.ts -vf "{NUMBERED}" {LOSSLESS}', jobs=4)


def test_numbered_pictures():
    ffmpeg(f"{MOVING} -frames:v 12 %02d.png")
    equal_in_jobs(f'%02d.png -framerate 18 -ss 0.1 -vf "{NUMBERED}" {LOSSLESS}', "avi")


def test_retouch_is_exact_and_recursions_leave_no_seam():
    grainy = "scale=128:96,noise=alls=20:allf=t,fps=36"
    ffmpeg(f"-stream_loop 1 -i {SAMPLE} -an -vf {grainy} -frames:v 300 -c:v ffv1 in.mkv")
    equal_in_jobs(f"in.mkv -t 2 -vf retouch {LOSSLESS}")
    job = f"in.mkv -vf deflicker,denoise,autolevels {LOSSLESS}"
    burnish(f"convert {job} -o whole.mkv -y")
    burnish(f"convert {job} --jobs 2 -o jobs.mkv -y")
    whole, parts = (
        np.frombuffer(pixels(name), np.uint8).reshape(-1, 128 * 144).astype(float)
        for name in ("whole.mkv", "jobs.mkv")
    )
    assert ((whole - parts) ** 2).mean(axis=1).max() < 255**2 / 10**5


def test_every_filter_of_ffmpeg_that_is_called_safe_is():
    source = (ROOT / "pipeline/parts/chain_traits.c").read_text()
    names = "".join(source.split("SAFE_HOST_FILTERS")[1].split("#define")[0].split('"')[1::2])
    Path("a.srt").write_text("1\n00:00:00,300 --> 00:00:00,700\nA\n")
    options = {
        "colormatrix": "bt601:bt709",
        "colorspace": "bt709:iall=bt601-6-625",
        "crop": "88:56:4*t:0",
        "delogo": "8:8:8:8",
        "fillborders": "2:2",
        "format": "yuv444p",
        "hue": "h=90*t",
        "pad": "96:64",
        "removegrain": "4",
        "rotate": "t",
        "scale": "80:48",
        "subtitles": "a.srt",
        "tonemap": "hable",
        **dict.fromkeys(["yadif", "w3fdif", "estdif"], "mode=0"),
    }
    links = [f"{name}={options[name]}" if name in options else name for name in names.split(",")]
    if b" zscale " not in ffmpeg("-filters"):  # it needs libzimg
        links.remove("zscale")
    ffmpeg(f"{MOVING} -t 1 -vf setfield=tff -c:v ffv1 in.mkv")
    for chain in (links[::2], links[1::2]):
        equal_in_jobs(f"in.mkv -vf '{','.join(chain)}' {LOSSLESS}")


@pytest.mark.parametrize("part, whole", [("mp4", "mp4"), ("mkv", "mp4"), ("ts", "ts")])
def test_b_frames_join(part, whole):
    ffmpeg(f"{MOVING} {SOUND} {UNEVEN} -enc_time_base 1:90000 -g 20 -c:v libx264 in.mp4")
    job = "in.mp4 -preset veryfast --quiet"
    burnish(f"convert {job} -o whole.{whole}")
    names = make_parts(job, 3, part)
    assert not burnish(f"join in.mp4 {names} -o joined.{whole}").said
    joined, single = (packets(f"{name}.{whole}", "v") for name in ("joined", "whole"))
    shown = [packet["pts"] for packet in joined]
    assert shown != sorted(shown) == sorted(packet["pts"] for packet in single)
    assert [packet["dts"] for packet in joined] == [packet["dts"] for packet in single]
    assert pixels(f"joined.{whole}") == b"".join(map(pixels, reversed(names.split())))
    sound = [ffmpeg(f"-i {name}.{whole} -vn -c copy -f framecrc -") for name in ("joined", "whole")]
    assert sound[0] == sound[1]


def test_wrong_parts_are_refused_by_name():
    ffmpeg(f"{MOVING} -t 1 in.mp4")
    ffmpeg(f"{MOVING} -t 1 -vf hflip other.mp4")
    make_parts(f"in.mp4 {LOSSLESS}", 3)
    join = "join in.mp4 -o out.mkv part1.mkv part3.mkv"
    refused(join, 1, "2/3", "missing")
    refused(f"{join} nowhere.mkv", 1, "nowhere.mkv", "No such file")
    refused(f"{join} other.mp4", 1, "other.mp4", "no finished part")
    refused("join other.mp4 -o out.mkv part1.mkv part2.mkv part3.mkv", 1, "from other.mp4")
    refused("join in.mp4 -y -o part2.mkv part1.mkv part2.mkv part3.mkv", 1, "same file")
    for job, cause in [
        ("other.mp4 --part 2/3", "another input"),
        ("in.mp4 --part 2/3 -vf hflip", "another chain"),
        ("in.mp4 --part 2/3 -t 0.9", "-t,"),
        ("in.mp4 --part 2/4", "number of parts"),
    ]:
        burnish(f"convert {job} {LOSSLESS} -o odd.mkv -y")
        refused(f"{join} odd.mkv", 1, "odd.mkv does not belong", cause)
    shutil.copy("part1.mkv", "odd.mkv")
    refused(f"{join} part2.mkv odd.mkv", 1, "odd.mkv", "both part 1/3")
    data = Path("part2.mkv").read_bytes()
    middle = len(data) // 2
    for damaged in (data[:-1], data[:middle] + bytes(8) + data[middle + 8 :]):
        Path("odd.mkv").write_bytes(damaged)
        refused(f"{join} odd.mkv", 1, "odd.mkv")


def test_a_part_by_another_version_is_refused():
    ffmpeg(f"{MOVING} -frames:v 3 in.mp4")
    names = make_parts(f"in.mp4 {LOSSLESS}", 3)
    version = burnish("--version").stdout.split()[1].rstrip(b",")
    program = Path(BURNISH)
    os.mkdir("other")
    for path in [program, *program.parent.glob("libburnish.so.*")]:
        copy = Path(shutil.copy(path, "other"))
        copy.write_bytes(path.read_bytes().replace(version + b"\0", b"9" + version[1:] + b"\0"))
    other = f"other/burnish convert in.mp4 {LOSSLESS} --part 2/3 -o part2.mkv -y"
    subprocess.run(other.split(), check=True)
    shutil.rmtree("other")
    refused(f"join in.mp4 {names} -o out.mkv", 1, "part2.mkv does not belong", "another version")


def test_the_output_is_tried_before_the_input_is_read():
    """Each input has a fault that only a pass over its packets would find."""
    ffmpeg(f"{MOVING} -frames:v 2 in.mp4")
    ffmpeg("-i in.mp4 -c copy in.h264")
    names = make_parts(f"in.mp4 {LOSSLESS}", 2)
    Path("out.mkv").touch()
    for job in ("convert in.h264 --jobs 2", "convert in.h264 --part 1/2", f"join in.h264 {names}"):
        for output, cause in [("out.mkv", "exists"), ("nowhere/out.mkv", "No such file")]:
            said = burnish(f"{job} -o {output}", 1).said
            assert cause in said and len(said.splitlines()) == 1


def test_what_cannot_be_cut_runs_as_one_job():
    ffmpeg(f"{MOVING} -t 1 in.mp4")
    ffmpeg("-i in.mp4 -c copy in.h264")
    for job, cause in [
        ("in.mp4 -vf hqdn3d", "hqdn3d"),
        ("in.mp4 -vf crop=32:32:n:0", "crop's x"),
        ("in.mp4 -vf showhist=csv=a.csv", "showhist"),
        ("in.h264 -framerate 25", "time of every frame"),
    ]:
        refused(f"convert {job} --part 1/2 -o part.mkv", 1, cause)
        said = burnish(f"convert {job} --jobs 2 -o out.mkv -y").said
        assert "one job" in said and cause in said and len(packets("out.mkv", "v")) == 25
    for chain, cause in [
        ("bwdif,median=enable=n", "after a deinterlacer"),
        ("crop=32:32:x+1:0", "crop's x"),
        ("rotate=t:c=none", "rotate's"),
        ("scale=sws_dither=ed", "scale's"),
    ]:
        refused(f"convert in.mp4 -vf {chain} --part 1/2 -o part.mkv", 1, cause)
    data = Path("in.h264").read_bytes()
    assert "one job" in burnish("convert - --jobs 2 -o out.mkv -y", input=data).said
    assert len(packets("out.mkv", "v")) == 25
    refused("convert in.mp4 --part 1/26 -o part.mkv", 1, "25 frames")
    refused("convert in.mp4 --part 3/2 -o part.mkv", 2, "K/N")


def test_a_rerun_keeps_the_finished_parts_of_the_same_job_only():
    ffmpeg("-f lavfi -i testsrc2=s=96x64:r=200:d=6 -g 50 -preset ultrafast in.mp4")
    job = f"convert in.mp4 {LOSSLESS} -y"

    def crash():
        with subprocess.Popen(command(f"{job} --jobs 2 -o out.mkv")) as process:
            # Stopped between looks, so that it cannot finish however slow the test is.
            while not Path("out.mkv.parts/burnish-part-1.mkv").exists():
                assert process.poll() is None
                process.send_signal(signal.SIGCONT)
                time.sleep(0.002)
                process.send_signal(signal.SIGSTOP)
            said = burnish(f"{job} --jobs 2 -o out.mkv", 1).said
            process.kill()
        assert "another job" in said and not Path("out.mkv").exists()

    crash()
    assert "kept" not in burnish(f"{job} -vf hflip --jobs 2 -o out.mkv").said
    assert pixels("out.mkv") == pixels("in.mp4", "hflip")
    os.remove("out.mkv")
    crash()
    assert "are kept" in burnish(f"{job} --jobs 3 -o out.mkv").said
    assert pixels("out.mkv") == pixels("in.mp4") and sorted(os.listdir()) == ["in.mp4", "out.mkv"]


def test_the_folder_of_parts_has_room_for_a_long_name_and_harms_no_other_file():
    name = "x" * 251 + ".mkv"
    folder = Path(name[:249] + ".parts")
    folder.mkdir()
    source = folder / "burnish-part-1.mkv"
    ffmpeg(f"{MOVING} -frames:v 2 -c:v ffv1 {source}")
    refused(f"convert {source} --jobs 2 -o {name}", 1, "same file")
    source = source.rename(folder / "burnish-part-1 (mine).mkv")
    (folder / "burnish-part-1.partial2.mkv").touch()
    burnish(f"convert '{source}' {LOSSLESS} --jobs 2 -o {name}")
    assert list(folder.iterdir()) == [source] and pixels(name) == pixels(source)


def test_gnu_parallel_retries_a_killed_worker():
    ffmpeg(f"{INPUTS['open.mp4']} in.mp4")
    # The first worker on part 2 is killed once it has begun its file.
    Path("burnish").write_text(
        f"""#!/bin/bash
        [[ "$*" == *2/3* ]] && mkdir killed 2>/dev/null || exec '{BURNISH}' "$@"
        '{BURNISH}' "$@" &
        until [[ -e part2.partial.mkv || -e part2.mkv ]]; do :; done
        kill -KILL $!
        wait $!
        exit 137
        """
    )
    Path("burnish").chmod(0o755)
    manual = (ROOT / "docs/scaling.md").read_text().splitlines()
    recipe = next(line for line in manual if line.startswith("parallel --retries"))
    recipe = recipe.replace("reel.mkv", "in.mp4").replace("film", f"median {LOSSLESS}")
    recipe = recipe.replace("{}/8", "{}/3").replace("{1..8}", "{1..3}")
    setting = {**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}", "PARALLEL_HOME": "."}
    subprocess.run(["bash", "-c", recipe], check=True, env=setting, stdin=subprocess.DEVNULL)
    assert Path("killed").exists()
    burnish(f"join in.mp4 {' '.join(map(str, Path().glob('part*.mkv')))} -o joined.mkv")
    burnish(f"convert in.mp4 -vf median {LOSSLESS} -o whole.mkv")
    assert contents("joined.mkv") == contents("whole.mkv")
