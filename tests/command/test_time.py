"""Every frame and sound keeps its time, whatever the clock does, and cuts are exact."""

import re
from pathlib import Path

import numpy as np
import pytest
from tools import (
    burnish,
    ffmpeg,
    frames,
    join,
    packets,
    pixels,
    probe,
    refused,
    samples,
    streams,
    tags,
    times,
)

EXACT = "-c:v ffv1"


def video(seconds, rate=25):
    return f"-f lavfi -i testsrc2=s=64x48:r={rate}:d={seconds}"


def beeps(seconds, rate=48000):
    """A beep starts with each second."""
    return f"-f lavfi -i \"aevalsrc='sin(6000*t)*lt(mod(t,1),0.1)':s={rate}:d={seconds}\""


def beep_times(path):
    """Counted from the first frame, for a player that plays the samples one after another."""
    loud = np.flatnonzero(np.abs(samples(path, options="-ar 48000").astype(int)) > 8000)
    onsets = loud[np.diff(loud, prepend=-48000) > 4800]
    return list(onsets / 48000 + times(path, "a")[0] - times(path)[0])


def steps(path):
    return np.diff(times(path))


@pytest.mark.parametrize(
    "encoding",
    [
        "-c:v libx264 -g 20 in.mp4",
        "-c:v libx264 -x264-params open-gop=1:keyint=20 in.mkv",
        "-c:v libx264 -g 500 in.ts",
        "-c:v mpeg2video -bf 2 -g 15 in.ts",
        "-c:v mpeg4 -bf 2 in.avi",
        "-c:v libx264 -g 20 -output_ts_offset 30 in.mkv",
        "-c:v libx264 -g 20 in.h264",
        "in.y4m",
    ],
)
def test_a_cut_has_exactly_its_frames(encoding):
    source = encoding.split()[-1]
    ffmpeg(f"{video(6)} {encoding}")
    said = burnish(f"convert {source} -ss 4.04 -to 5 {EXACT} -o out.mkv --strict --quiet").said
    first = 101 - ("avi" in source)  # AVI has no times before 0, so B-frames make it start late
    assert pixels("out.mkv") == pixels(source, f"trim=start_frame={first}:end_frame={first + 24}")
    assert times("out.mkv")[0] == 0 and said == ""


@pytest.mark.parametrize("codec", ["pcm_s16le", "flac"])
@pytest.mark.parametrize("end", ["-t 0.8", "-frames:v 20"])
def test_lossless_sound_is_cut_to_the_sample(codec, end):
    ffmpeg(f"{video(4)} -f lavfi -i anoisesrc=d=4 {EXACT} -c:a {codec} in.nut")
    burnish(f"convert in.nut -ss 2.6 {end} -o out.mkv")
    start = round(2.6 * 48000)
    assert np.array_equal(samples("out.mkv"), samples("in.nut")[start : start + 38400])


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv", "out.webm"])
def test_compressed_sound_is_cut_in_sync(output):
    ffmpeg(f"{video(6)} {beeps(6)} in.mp4")
    burnish(f"convert in.mp4 -ss 2.52 -t 2 -o {output}")
    assert beep_times(output) == pytest.approx([0.48, 1.48], abs=0.003)
    assert float(probe(output)["format"]["duration"]) == pytest.approx(2, abs=0.025)


def test_subtitles_chapters_and_timecode_follow_a_cut():
    cues = [("00,200", "00,900"), ("01,000", "04,500"), ("04,800", "05,800")]
    Path("s.srt").write_text("".join(f"1\n00:00:{a} --> 00:00:{b}\n{a}\n\n" for a, b in cues))
    chapters = "".join(f"[CHAPTER]\nTIMEBASE=1/2\nSTART={n}\nEND={n + 3}\n" for n in (0, 3, 6, 9))
    Path("meta").write_text(f";FFMETADATA1\ntimecode=01:00:00:00\n{chapters}")
    ffmpeg(f"{video(6)} -i s.srt -i meta -map 0 -map 1 -map_metadata 2 -g 10 -c:s srt in.mkv")
    burnish("convert in.mkv -ss 4 -t 1.2 -o out.mkv")
    cut = [(packet["pts"], packet["duration"]) for packet in packets("out.mkv", "s")]
    assert cut == [(0, 500), (800, 400)]
    spans = [(float(c["start_time"]), float(c["end_time"])) for c in probe("out.mkv")["chapters"]]
    assert spans == [(0, 0.5), (0.5, 1.2)]
    assert tags("out.mkv")["timecode"] == "01:00:04:00"


@pytest.mark.parametrize(
    ("sound", "output"),
    [*(("aac", f"out.{kind}") for kind in ("mp4", "mkv", "webm", "ts")), ("libopus", "out.mkv")],
)
def test_what_an_edit_list_hides_stays_hidden(sound, output):
    ffmpeg(f"{video(3)} {beeps(3)} -c:a {sound} whole.mp4")
    ffmpeg("-ss 0.6 -i whole.mp4 -c copy in.mp4")
    burnish(f"convert in.mp4 -o {output}")
    assert len(frames(output)) == 60
    assert beep_times(output) == pytest.approx([0.4, 1.4], abs=0.003)


@pytest.mark.parametrize("name", ["in.mkv", "in.mp4"])
def test_a_late_cut_does_not_read_what_comes_before(name):
    ffmpeg(f"{video(20)} -g 25 -preset ultrafast {name}")
    burnish(f"convert {name} -ss 19 -f null -o - --trace trace.json")
    assert 25 <= Path("trace.json").read_text().count('"name":"read"') < 200


def test_a_cut_finds_a_picture_that_takes_seconds_to_refresh():
    refresh = "-c:v libx264 -preset ultrafast -x264-params intra-refresh=1:keyint=100"
    ffmpeg(f"{video(7)} -s 1600x16 {refresh} in.mkv")
    burnish(f"convert in.mkv -ss 6.2 {EXACT} -o out.mkv")
    assert pixels("out.mkv") == pixels("in.mkv", "trim=start_frame=155")


def test_video_by_early_x264_is_decoded_with_its_signature():
    ffmpeg(f"{video(6, 5)} -s 320x240 -c:v libx264 -qp 0 -g 3 new.mp4")
    Path("in.mp4").write_bytes(re.sub(rb"core \d{3}", b"core 142", Path("new.mp4").read_bytes()))
    wanted = pixels("in.mp4", "trim=start_frame=25")
    assert wanted != pixels("new.mp4", "trim=start_frame=25")
    for jobs in (1, 2):
        burnish(f"convert in.mp4 -ss 5 --jobs {jobs} {EXACT} -o out.mkv -y")
        assert pixels("out.mkv") == wanted


@pytest.mark.parametrize("name", ["in.mov", "in.avi"])
def test_a_cut_keeps_the_palette(name):
    ffmpeg(f"{video(4, 2)} -c:v rawvideo -pix_fmt pal8 {name}")
    burnish(f"convert {name} -ss 3 --fields progressive -c:v png -o out.mkv")
    assert pixels("out.mkv", layout="rgb24") == pixels(name, "trim=start_frame=6", "rgb24")


@pytest.mark.parametrize("name", ["in.mov", "in.mkv"])
def test_a_cut_keeps_the_sound_before_a_late_picture(name):
    inputs = f"-f lavfi -i anoisesrc=d=6:r=8000 -itsoffset 5 {video(1, 2)}"
    ffmpeg(f"{inputs} -c:a pcm_s16le -fps_mode passthrough {name}")
    burnish(f"convert {name} -ss 3 {EXACT} -o out.mkv")
    assert np.array_equal(samples("out.mkv"), samples(name)[24000:])


@pytest.mark.parametrize(("name", "codec"), [("in.mkv", "srt"), ("in.mp4", "mov_text")])
def test_a_cut_keeps_a_subtitle_that_began_long_before(name, codec):
    Path("s.srt").write_text("1\n00:00:01,000 --> 00:03:00,000\nReel one\n")
    ffmpeg(f"{video(200, 1)} -i s.srt -g 5 -c:s {codec} {name}")
    burnish(f"convert {name} -ss 170 -t 20 -o out.mkv")
    assert b"00:00:00,000 --> 00:00:10,000\nReel one" in ffmpeg("-i out.mkv -f srt -")


def test_a_cut_of_two_videos_finds_no_fault():
    ffmpeg(f"{video(6, 5)} -map 0 -map 0 -c:v libx264 -g:v:0 2 -g:v:1 50 in.mkv")
    assert burnish(f"convert in.mkv -ss 5 {EXACT} -o out.mkv --quiet").said == ""


def test_a_cut_past_the_end_is_refused(clip):
    refused(f"convert {clip} -ss 5 -o out.mp4", 1, "no frame", "-ss")


@pytest.mark.parametrize("offsets", [(0, 0), (500, 7), (7, 5000), (95440, 95443)])
def test_a_broadcast_clock_that_resets_or_wraps_goes_on(offsets):
    for name, offset in zip("ab", offsets, strict=True):
        ffmpeg(f"{video(3)} {beeps(3)} -c:v libx264 -output_ts_offset {offset} {name}.ts")
    join("in.ts", "a.ts", "b.ts")
    burnish("convert in.ts -o out.mkv")
    assert len(frames("out.mkv")) == 150 and steps("out.mkv") == pytest.approx(0.04, abs=0.002)
    assert times("out.mkv", "a")[-1] == pytest.approx(times("out.mkv")[-1], abs=0.06)


@pytest.mark.parametrize("error", [3000, 900000, -1500])
def test_one_wrong_time_moves_no_other_frame(error):
    ffmpeg(f"{video(4)} -c:v mjpeg good.mkv")
    ffmpeg(f"-i good.mkv -c copy -bsf:v \"setts=pts='PTS+eq(N,50)*{error}':dts=DTS-2000\" in.mkv")
    burnish("convert in.mkv -o out.mkv")
    assert np.delete(times("out.mkv"), 50) == pytest.approx(np.delete(times("good.mkv"), 50))


def test_the_sounds_run_up_delays_no_frame(clip):
    burnish(f"convert {clip} -o out.mkv")
    assert times("out.mkv") == times(clip)
    assert samples(clip)[:44100].tobytes() in samples("out.mkv").tobytes()


def test_a_long_pause_is_kept():
    ffmpeg(f"{video(1)} -vf \"setpts='PTS+gt(N,9)*60/TB'\" -fps_mode vfr in.mkv")
    burnish("convert in.mkv -o out.mp4")
    assert times("out.mp4") == pytest.approx(times("in.mkv"))
    assert "steady frame rate" in burnish("convert in.mkv -o out.y4m").said


def test_a_stream_without_times_gets_a_rate():
    ffmpeg(f"{video(1)} in.mjpeg")
    assert "25 is assumed" in burnish("convert in.mjpeg -o a.mkv").said
    assert "assumed" not in burnish("convert in.mjpeg -framerate 10 -o b.mkv").said
    assert steps("a.mkv") == pytest.approx(0.04) and steps("b.mkv") == pytest.approx(0.1)


def test_converted_sound_is_in_sync_after_hours():
    """Its clock is 0.02% slow, as a capture card's may be: two seconds in all."""
    sound = "sine=100:r=1000:d=1,volume=8,adelay=9998s"
    ffmpeg(f"{video(10002, '1/100')} -f lavfi -i {sound} -af asetpts=PTS*1.0002 -c:a flac in.mkv")
    burnish("convert in.mkv -c:a pcm_s16le -o out.mov")
    onset = np.flatnonzero(np.abs(samples("out.mov").astype(int)) > 8000)[0] / 1000
    assert onset == pytest.approx(9998 * 1.0002, abs=0.02)


def test_a_gap_in_converted_sound_becomes_silence():
    ffmpeg(f"{video(4)} {beeps(4)} -af \"aselect='not(between(t,1.3,1.7))'\" -c:a flac in.mkv")
    burnish("convert in.mkv -o out.mp4")
    assert beep_times("out.mp4") == pytest.approx([0, 1, 2, 3], abs=0.003)


def make_tape(*rates):
    for index, rate in enumerate(rates):
        picture = "-f lavfi -i color=s=720x576:d=2 "
        when = "-metadata creation_time=2004-07-15T12:34:56Z -timecode 00:10:00:00"
        ffmpeg(f"{picture} {beeps(2.1, rate)} -ac 2 -pix_fmt yuv420p {when} {index}.dv")
    join("in.dv", *(f"{index}.dv" for index in range(len(rates))))


@pytest.mark.parametrize("rates", [(48000, 32000, 48000), (32000, 48000, 44100)])
def test_dv_sound_stays_in_sync_when_its_rate_changes(rates):
    make_tape(*rates)
    assert "changes from" in burnish("convert in.dv -preset ultrafast -o out.mkv").said
    assert beep_times("out.mkv") == pytest.approx(range(6), abs=0.003)


@pytest.mark.parametrize("output", ["out.mkv", "out.mp4"])
def test_dv_keeps_its_date_and_timecode(output):
    make_tape(48000)
    said = burnish(f"convert in.dv -preset ultrafast -o {output} --strict").said
    assert tags(output)["creation_time"].startswith("2004-07-15T12:34:56")
    assert "00:10:00:00" in str(probe(output))
    assert "becomes aac" in said or np.array_equal(samples(output), samples("in.dv"))


@pytest.mark.threads
def test_broadcast_sound_that_changes_its_rate_stays_in_sync():
    ffmpeg(f"{video(3)} {beeps(3)} -c:a aac a.ts")
    ffmpeg(f"{video(3)} {beeps(3, 32000)} -c:a aac -ac 2 -output_ts_offset 3.032 b.ts")
    join("in.ts", "a.ts", "b.ts")
    burnish("convert in.ts -o out.mp4")
    assert streams("out.mp4", "audio")[0]["sample_rate"] == "48000"
    assert beep_times("out.mp4") == pytest.approx(range(6), abs=0.1)
    burnish("convert in.ts -o out.nut -c:v ffv1")  # it keeps each packet's header
    ffmpeg("-i out.nut -map 0:a -c copy -f data out.aac")
    sizes = [[packet["size"] for packet in packets(name, "a")] for name in ("out.nut", "out.aac")]
    assert sizes[0] == sizes[1]


def test_he_aac_that_changes_goes_on_as_its_header_says():
    # Silence, stated as 24 kHz mono, with the extension that makes it 48 kHz stereo.
    Path("a.aac").write_bytes(bytes.fromhex("fff1584001bffc00c800061d0e") * 24)
    ffmpeg(f"{video(1)} -i a.aac -c:a copy a.ts")
    ffmpeg(f"{video(2)} {beeps(2, 24000)} -c:a aac -ac 2 -output_ts_offset 1.067 b.ts")
    join("in.ts", "a.ts", "b.ts")
    burnish("convert in.ts -o out.mp4")
    assert beep_times("out.mp4") == pytest.approx([1.067, 2.067], abs=0.1)


@pytest.mark.parametrize("target", ["mov", "avi"])
def test_a_dropout_in_lossless_sound_stays_a_gap(target):
    dropout = "-af \"aselect='not(between(t,1.3,1.8))'\""
    ffmpeg(f"{video(3)} {beeps(3)} {dropout} {EXACT} -c:a pcm_s16le in.mkv")
    burnish(f"convert in.mkv -o out.{target}")
    assert beep_times(f"out.{target}") == pytest.approx([0, 1, 2], abs=0.01)


def test_a_gap_that_cannot_be_kept_is_named():
    ffmpeg(f"{video(3)} {beeps(3)} -af \"aselect='not(between(t,1.3,1.8))'\" -c:a mp2 in.mkv")
    assert "cannot hold the gap" in burnish("convert in.mkv -o out.avi").said


@pytest.mark.parametrize(
    ("late", "sound", "target", "expected"),
    [
        ("sound", "pcm_s16le", "avi", [0.5, 1.5]),
        ("sound", "aac", "avi", [0.5, 1.5]),
        ("sound", "pcm_s16le", "mxf", [0.5, 1.5]),
        ("video", "pcm_s16le", "mxf", [0.48]),
    ],
)
def test_a_late_start_survives_containers_that_count(late, sound, target, expected):
    delays = ("-itsoffset 0.52", "") if late == "video" else ("", "-itsoffset 0.5")
    ffmpeg(f"{delays[0]} {video(2)} {delays[1]} {beeps(2)} {EXACT} -c:a {sound} in.mkv")
    burnish(f"convert in.mkv -o out.{target}")
    loud = np.flatnonzero(np.abs(samples(f"out.{target}").astype(int)) > 8000)
    onsets = loud[np.diff(loud, prepend=-48000) > 4800] / 48000
    assert list(onsets) == pytest.approx(expected, abs=0.03)


def test_avi_gets_no_reordered_frames(clip):
    burnish(f"convert {clip} -o out.avi")
    assert streams("out.avi")[0]["has_b_frames"] == 0
