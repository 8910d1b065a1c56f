"""A picture keeps its layout, colour, orientation and fields, and any loss is named."""

import os
from pathlib import Path

import numpy as np
import pytest
from tools import (
    PICTURE,
    SAMPLE,
    burnish,
    ffmpeg,
    frames,
    join,
    largest_difference,
    pixels,
    refused,
    streams,
    times,
)

NOISE = '-f lavfi -i "color=s=34x18:d=0.04,format=gbrap16le,geq={}"'.format(
    ":".join(f"{channel}='random(0)*65535'" for channel in "rgba")
)
UNCHANGED = "-vf median=planes=0"
WIDENED = {
    ("png", "pal8"): "rgba",
    ("png", "monob"): "gray",
    ("png", "ya8"): "rgba",
    ("tif", "ya8"): "rgba",
    ("png", "ya16be"): "rgba64be",
    ("dpx", "rgb48be"): "rgb48le",
    ("bmp", "rgb565le"): "bgr24",
}


@pytest.mark.parametrize("chain", ["", UNCHANGED])
@pytest.mark.parametrize(
    ("extension", "layout"),
    [
        *(("png", layout) for layout in ["rgb24", "rgba", "rgb48be", "rgba64be", "pal8", "monob"]),
        *(("png", layout) for layout in ["gray", "gray16be", "ya8", "ya16be"]),
        *(("tif", layout) for layout in ["rgb48le", "rgba64le", "gray16le", "ya8", "yuv422p"]),
        *(("dpx", layout) for layout in ["gbrp10le", "gbrp12le", "rgb48be", "rgba"]),
        ("jp2", "rgb24"),
        ("bmp", "bgra"),
        ("bmp", "rgb565le"),
    ],
)
def test_a_lossless_still_keeps_every_bit(extension, layout, chain):
    ffmpeg(f"{NOISE} -pix_fmt {layout} in.{extension}")
    said = burnish(f"convert in.{extension} {chain} -o out.{extension} --quiet").said
    stored = streams(f"out.{extension}")[0]["pix_fmt"]
    assert (stored, said) == (WIDENED.get((extension, layout), layout) if chain else layout, "")
    if layout.startswith("ya"):  # libswscale's way from these to RGB is not exact
        sample = {"ya8": "u1", "ya16be": ">u2"}[layout]
        before, after = (np.frombuffer(pixels(f"{n}.{extension}"), sample) for n in ("in", "out"))
        assert np.array_equal(
            before.reshape(-1, 2)[:, [0, 0, 0, 1] if chain else [0, 1]].flat, after
        )
    else:
        assert pixels(f"out.{extension}") == pixels(f"in.{extension}", layout=stored)


@pytest.mark.parametrize(
    "layout", ["yuv410p", "yuv411p", "yuv440p", "yuva444p10le", "gbrp10le", "gbrap16le", "gray12le"]
)
def test_a_lossless_video_keeps_every_bit(layout):
    ffmpeg(f"{NOISE} -pix_fmt {layout} -c:v ffv1 in.mkv")
    burnish(f"convert in.mkv {UNCHANGED} -c:v ffv1 -o out.mkv")
    assert pixels("out.mkv") == pixels("in.mkv")


@pytest.mark.parametrize("output", ["out.mp4", "out.webm", "out.jpg", "out.png"])
def test_one_pixel(output):
    ffmpeg("-f lavfi -i color=0x4080c0:s=2x2,format=rgb24,crop=1:1 -frames:v 1 in.png")
    burnish(f"convert in.png -vf median=2,gblur=3 -o {output}")
    assert largest_difference(pixels(output, layout="rgb24")[:3], pixels("in.png")) <= 3


@pytest.mark.parametrize("codec", ["huffyuv", "utvideo", "libx265", "v210"])
def test_a_size_that_the_encoder_refuses_is_padded(codec):
    ffmpeg(f"{PICTURE} -frames:v 2 -vf scale=65:35 -pix_fmt yuv422p -c:v ffv1 in.mkv")
    assert "padded" in burnish(f"convert in.mkv -c:v {codec} -o out.mkv").said
    assert streams("out.mkv")[0]["width"] == 66


@pytest.mark.parametrize(
    ("layout", "output", "encoded", "loss"),
    [
        ("yuv422p", "out.mp4", ("h264", "yuv422p"), ""),
        ("yuv411p", "out.mp4", ("h264", "yuv422p"), ""),
        ("yuv444p10le", "out.mkv", ("hevc", "yuv444p10le"), ""),
        ("yuv420p10le", "out.webm", ("vp9", "yuv420p10le"), ""),
        ("gbrp10le", "out.mp4", ("hevc", "yuv420p10le"), ""),
        ("yuv420p16le", "out.mp4", ("hevc", "yuv420p12le"), "from 16 to 12 bits"),
        ("yuv420p10le", "out.mp4 -pix_fmt yuv420p", ("h264", "yuv420p"), ""),
        ("yuva420p", "out.mp4", ("h264", "yuv420p"), "alpha"),
        ("yuv444p", "out.flv -c:v flv", ("flv1", "yuv420p"), "colour resolution"),
    ],
)
def test_default_encoders_name_their_losses(layout, output, encoded, loss):
    ffmpeg(f"{PICTURE} -frames:v 2 -pix_fmt {layout} -c:v ffv1 in.mkv")
    said = burnish(f"convert in.mkv --quiet -o {output}").said
    video = streams(output.split()[0])[0]
    assert (video["codec_name"], video["pix_fmt"]) == encoded
    assert loss in said and bool(said) == bool(loss)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("in.y4m", "out.mp4"),
        ("in.y4m", "out.mkv -c:v libx265"),
        ("in.y4m", "out.webm"),
        ("in.jpg", "out.jpg"),
        ("in.png", "out.jpg"),
    ],
)
def test_default_quality(source, output):
    ffmpeg(f"-i {SAMPLE} -frames:v {5 if 'y4m' in source else 1} -q:v 2 -an {source}")
    burnish(f"convert {source} -o {output}")
    result = pixels(output.split()[0], layout=streams(source)[0]["pix_fmt"])
    error = np.frombuffer(result, np.uint8).astype(int) - np.frombuffer(pixels(source), np.uint8)
    assert 10 * np.log10(255**2 / np.mean(error**2)) >= 45


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_shortest_deep_clips(count):
    ffmpeg(f"{PICTURE} -frames:v {count} -pix_fmt yuv420p10le -c:v ffv1 in.mkv")
    burnish("convert in.mkv -o out.mp4", env={**os.environ, "MALLOC_PERTURB_": "254"})
    assert times("out.mp4") == times("in.mkv")


def test_alpha_survives_webm():
    ffmpeg(f"{PICTURE} -frames:v 2 -vf format=yuva420p,lut=a=100 -c:v ffv1 in.mkv")
    burnish("convert in.mkv -o a.webm")
    burnish("convert a.webm -c:v ffv1 -o b.mkv")
    assert largest_difference(pixels("b.mkv", "alphaextract"), b"\x64") <= 1


def test_hdr_metadata_that_only_the_container_has_is_kept():
    display = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    ffmpeg(
        f"{PICTURE} -frames:v 2 -pix_fmt yuv420p10le -vf setparams=color_trc=smpte2084 "
        f"-c:v libx265 -x265-params log-level=none:max-cll=800,200:master-display={display} in.mkv"
    )
    burnish("convert in.mkv -c:v ffv1 -o master.mkv")
    burnish("convert master.mkv -o out.mp4")
    assert "'max_content': 800" in str(frames("out.mp4")[0])
    assert streams("out.mp4")[0]["color_transfer"] == "smpte2084"


def test_a_layout_that_changes_midway_becomes_the_first():
    flat = "-f lavfi -i color=0x4080c0:s=64x48:d=0.2 -c:v libx264"
    ffmpeg(f"{flat} a.h264")
    ffmpeg(f"{flat} -s 96x96 -pix_fmt yuvj444p b.h264")
    join("in.h264", "a.h264", "b.h264")
    assert "changes to 96x96" in burnish("convert in.h264 -vf median -o out.y4m").said
    result = np.frombuffer(pixels("out.y4m"), np.uint8).reshape(10, -1)
    assert largest_difference(result[0].tobytes(), result[9].tobytes()) <= 2


@pytest.mark.parametrize(
    ("weave", "found", "order"),
    [
        ("interlace=tff:lowpass=0", "top field first", (1, 1)),
        ("interlace=bff:lowpass=0", "bottom field first", (1, 0)),
        ("framestep=2", "progressive", (0, 0)),
    ],
)
def test_a_capture_that_does_not_say_is_sampled(weave, found, order):
    """It starts with a blank stretch, as tapes do."""
    moving = f"{weave},setfield=prog,drawbox=c=blue:t=fill:enable='lt(t,0.7)'"
    ffmpeg(f'-f lavfi -i testsrc2=s=320x240:r=50:d=2 -vf "{moving}" -c:v huffyuv in.avi')
    assert found in burnish("convert in.avi -preset ultrafast -o out.mkv").said
    first = frames("out.mkv")[0]
    assert (first["interlaced_frame"], first["top_field_first"]) == order
    assert burnish("convert in.avi --fields tff -f null -o - --quiet").said == ""


@pytest.mark.parametrize("output", ["out.mkv", "out.mov"])
def test_field_order_survives_a_codec_that_has_no_flag(output):
    ffmpeg(f"{PICTURE} -frames:v 2 -pix_fmt yuv422p10le -strict -1 in.y4m")
    burnish(f"convert in.y4m --fields bff -o {output}")
    burnish(f"convert {output} -o back.y4m")
    assert streams("back.y4m")[0]["field_order"] == "bb"


@pytest.mark.parametrize("size", ["W32769 H2", "W2 H40000", "W15000 H15000"])
def test_sizes_past_the_limits_are_refused(size):
    Path("in.y4m").write_text(f"YUV4MPEG2 {size} F25:1 Ip Cmono\nFRAME\n")
    refused("convert in.y4m -o out.mkv", 1, "in.y4m", "limit")


@pytest.mark.parametrize("size", ["32769 2", "15000 15000", "30000 30000"])
def test_stills_past_the_limits_are_refused(size):
    Path("in.pgm").write_text(f"P5\n{size}\n255\n" + "x" * 70000)
    refused("convert in.pgm -o out.png", 1, "in.pgm", "limit")


def test_the_widest_frame_is_filtered():
    ffmpeg("-f lavfi -i testsrc2=s=2048x4,scale=32768:4 -frames:v 1 -pix_fmt gray in.png")
    burnish("convert in.png -vf median -o out.png")
    assert pixels("out.png") == pixels("in.png", "median")


def test_more_than_64_filters_are_refused(clip):
    refused(f"convert {clip} -vf {','.join(['median'] * 65)} -o out.mp4", 2, "64")


@pytest.mark.parametrize(
    "output", ["out.tif", "out.jp2", "out.mpg", "out.wmv", "out.mov -c:v prores_ks"]
)
@pytest.mark.parametrize(("matrix", "levels"), [("bt470bg", "pc"), ("bt709", "tv")])
def test_colours_hold_where_the_output_has_no_tags(output, matrix, levels):
    colour = f"scale=out_color_matrix={matrix}:out_range={levels},format=yuv420p"
    ffmpeg(
        f"-f lavfi -i color=0xc82828:s=64x48,format=rgb24 -vf {colour} -frames:v 1 "
        f"-colorspace {matrix} -color_range {levels} -c:v ffv1 in.mkv"
    )
    burnish(f"convert in.mkv -o {output}")
    assert largest_difference(pixels(output.split()[0], layout="rgb24")[:3], b"\xc8\x28\x28") <= 4


def test_lossless_video_keeps_its_samples_and_names_a_lost_range():
    ffmpeg(f"{PICTURE} -frames:v 2 -color_range pc -c:v ffv1 in.mkv")
    assert "full range is lost" in burnish("convert in.mkv -c:v ffv1 -o out.avi").said
    assert pixels("out.avi") == pixels("in.mkv")


def test_a_gif_keeps_its_colours_and_times():
    palette = "split[a][b];[a]palettegen=200[p];[b][p]paletteuse"
    ffmpeg(f"{PICTURE} -frames:v 4 -vf '{palette}' in.gif")
    assert burnish("convert in.gif -o out.gif --quiet").said == ""
    assert pixels("out.gif", layout="rgb24") == pixels("in.gif", layout="rgb24")
    assert times("out.gif") == times("in.gif")


def test_deep_interlaced_video_keeps_its_fields():
    ffmpeg(f"{PICTURE} -frames:v 3 -vf setfield=tff -flags +ildct -c:v prores_ks in.mov")
    burnish("convert in.mov -o out.ts")
    first = frames("out.ts")[0]
    assert (first["interlaced_frame"], first["top_field_first"]) == (1, 1)
    assert first["pix_fmt"] == "yuv422p10le"
    assert "interlacing is lost" in burnish("convert in.mov -o out.webm").said


@pytest.mark.parametrize("name", ["out.mov", "out.avi"])
@pytest.mark.parametrize("layout", ["yuv420p", "gbrp", "rgba"])
def test_raw_video_takes_a_layout_that_its_container_can_name(name, layout):
    ffmpeg(f"-f lavfi -i color=0x3060c0:s=16x16:d=0.04 -pix_fmt {layout} -c:v rawvideo in.nut")
    burnish(f"convert in.nut -c:v rawvideo -o {name}")
    assert largest_difference(pixels(name, layout="rgb24"), pixels("in.nut", layout="rgb24")) <= 2
    refused(f"convert in.nut -c:v rawvideo -pix_fmt gbrp -y -o {name}", 1, "raw gbrp")
