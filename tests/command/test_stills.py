"""Photographs, folders of them, and numbered frames."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from photographs import EXIF, MAKE, ORIENTATION, TAKEN, camera_record, photograph, save_photograph
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from tools import PICTURE, burnish, ffmpeg, frames, pixels, refused, streams, times


def shown(name):
    return np.asarray(ImageOps.exif_transpose(Image.open(name)).convert("RGB")).astype(int)


@pytest.mark.parametrize("extension", ["jpg", "png", "tif"])
def test_every_orientation_is_applied_once(extension):
    for orientation in range(1, 9):
        save_photograph(f"{orientation}.{extension}", orientation)
        save_photograph(f"{orientation}.judge.png", orientation)
    burnish(f"convert {' '.join(f'{n}.{extension}' for n in range(1, 9))} -o out/")
    for n in range(1, 9):
        assert np.abs(shown(f"out/{n}.{extension}") - shown(f"{n}.judge.png")).max() <= 6
        assert Image.open(f"out/{n}.{extension}").getexif().get(ORIENTATION, 1) == 1


@pytest.mark.parametrize("target", ["jpg", "png", "tif"])
@pytest.mark.parametrize("source", ["jpg", "png", "tif"])
def test_a_photograph_keeps_its_records(source, target):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save_photograph(f"in.{source}", 6, icc_profile=profile, dpi=(600, 600))
    assert burnish(f"convert in.{source} -vf median -o out.{target} --quiet").said == ""
    result = Image.open(f"out.{target}")
    exif = result.getexif()
    assert (exif[MAKE], exif.get_ifd(EXIF)[TAKEN]) == ("Cam", "2001:02:03 04:05:06")
    assert result.info["icc_profile"] == profile and result.size == (48, 64)
    assert float(result.info["dpi"][0]) == pytest.approx(600, abs=0.1)


def test_optimal_tables_make_the_same_jpeg_smaller():
    photograph().resize((256, 192)).save("in.png")
    burnish("convert in.png -o plain.jpg")
    burnish("convert in.png --enc huffman=optimal -o small.jpg")
    assert Path("small.jpg").stat().st_size < Path("plain.jpg").stat().st_size
    assert Image.open("small.jpg").tobytes() == Image.open("plain.jpg").tobytes()


def test_a_webp_record_may_have_the_label_of_a_jpeg():
    photograph().save("in.webp", exif=b"Exif\0\0" + camera_record(6))  # Pillow takes one off
    assert b"Exif\0\0MM" in Path("in.webp").read_bytes()
    burnish("convert in.webp -o out.png")
    result = Image.open("out.png")
    assert result.size == (48, 64) and result.getexif()[MAKE] == "Cam"


@pytest.mark.parametrize("target", ["jpg", "tif"])
def test_a_resized_photograph_states_its_new_size(target):
    exif = Image.Exif()
    exif[EXIF] = {40962: 64, 40963: 48}
    photograph().save("in.jpg", exif=exif)
    burnish(f"convert in.jpg -vf scale=300:-1 -o out.{target}")
    assert Image.open(f"out.{target}").getexif().get_ifd(EXIF) == {40962: 300, 40963: 225}


def test_captions_and_xmp_are_kept_or_named():
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", "Grandmother")
    text.add_itxt("XML:com.adobe.xmp", '<x tiff:Orientation="6" rating="5"/>')
    photograph().save("in.png", pnginfo=text)
    for source, target in [("in.png", "a.png"), ("a.png", "b.jpg"), ("b.jpg", "c.tif")]:
        burnish(f"convert {source} -o {target}")
        assert b'<x tiff:Orientation="1" rating="5"/>' in Path(target).read_bytes()
    assert Image.open("a.png").text["Title"] == "Grandmother"
    assert "XMP record is lost" in burnish("convert in.png -o out.bmp").said


def test_a_profile_of_another_colour_model_is_named_and_left_out():
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[16:20] = b"CMYK"
    photograph().convert("CMYK").save("in.jpg", icc_profile=bytes(profile))
    assert "ICC profile" in burnish("convert in.jpg -o out.png").said
    assert "icc_profile" not in Image.open("out.png").info


def test_further_pages_are_named():
    photograph().save("in.tif", save_all=True, append_images=[photograph()])
    assert "several pages" in burnish("convert in.tif -o out.png").said


def make_frames(pattern, count, first=1):
    Path(pattern).parent.mkdir(exist_ok=True)
    ffmpeg(f"{PICTURE} -frames:v {count} -start_number {first} {pattern}")


@pytest.mark.threads
def test_a_folder_is_independent_stills():
    make_frames("in/%d.png", 12)
    ffmpeg(f"{PICTURE} -frames:v 1 -s 33x77 -pix_fmt gray16be in/13.png")
    Path("in/notes.txt").touch()
    said = burnish("convert in -vf median=2 -o out").said
    assert "look like a clip" in said and "1 of its entries" in said
    assert len(os.listdir("out")) == 13
    for name in ("1.png", "7.png", "13.png"):
        layout = "gray16le" if name == "13.png" else "gbrp"
        assert pixels(f"out/{name}", layout=layout) == pixels(f"in/{name}", "median=2", layout)


@pytest.mark.threads
def test_bad_files_are_reported_and_the_rest_go_on(clip):
    make_frames("in/%d.jpg", 3)
    Path("in/0.jpg").touch()
    Path("in/2.jpg").write_text("not a picture")
    said = burnish(f"convert in missing.jpg {clip} -vf median -o out/", 1).said
    assert all(word in said for word in ["in/0.jpg", "in/2.jpg", "missing.jpg", "3 of 6 files"])
    assert sorted(os.listdir("out")) == ["1.jpg", "3.jpg", "in.mp4"]
    assert len(frames("out/in.mp4")) == 25


def test_a_cut_off_photograph_shows_no_other():
    os.mkdir("in")
    for name in "abcde":
        Image.new("RGB", (256, 256), "white" if name < "e" else "black").save(f"in/{name}.jpg")
    Path("in/e.jpg").write_bytes(Path("in/e.jpg").read_bytes()[:900])
    assert "in/e.jpg is damaged" in burnish("convert in -o out/").said
    assert shown("out/e.jpg").min(axis=2).max() < 50


def test_a_format_renames_a_set():
    make_frames("in/%d.png", 2)
    burnish("convert in -f jpg -o out/")
    assert sorted(os.listdir("out")) == ["1.jpg", "2.jpg"]
    assert streams("out/1.jpg")[0]["codec_name"] == "mjpeg"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a b -o out/", ["a/1.png", "b/1.png"]),
        ("a/1.png a/1.jpg -f tif -o out/", ["a/1.png", "a/1.jpg"]),
        ("a -o a -y", ["same file"]),
        ("b -o a", ["a/1.png", "exists"]),
        ("b -vf showhist=csv=t.csv -o out/", ["t.csv", "several"]),
        ("a -o out.mkv", ["-framerate"]),
        ("a -framerate 5 -o out.mkv", ["differ in format"]),
        ("b/%d.png -o b/%d.png -y", ["same file"]),
        ("b/%d.png -frames:v 1 -o b/2.png -y", ["same file"]),
        ("b/%d.png -o a/%d.png", ["exists"]),
        ("b/%03d.png -o out.mkv", ["b/%03d.png", "digits"]),
    ],
)
def test_sets_that_cannot_work_are_refused_at_once(arguments, words):
    make_frames("a/%d.png", 1)
    make_frames("a/%d.jpg", 1)
    make_frames("b/%d.png", 2)
    refused(f"convert {arguments}", 1, *words)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "frames_named", ["in", "in/f%d.png", "in/f11.png in/f8.png in/f12.png in/f9.png"]
)
def test_a_sequence_sorts_by_number_and_passes_gaps(frames_named):
    make_frames("in/f%d.png", 5, first=8)
    Path("in/f10.png").unlink()
    said = burnish(f"convert {frames_named} -framerate 10 -c:v png -o out.mov").said
    assert "lack 10" in said and "assumed" not in said
    assert pixels("out.mov") == b"".join(pixels(f"in/f{n}.png") for n in (8, 9, 11, 12))
    assert times("out.mov") == pytest.approx([0, 0.1, 0.2, 0.3])


@pytest.mark.threads
def test_a_sequence_keeps_its_numbers():
    make_frames("in/%05d.png", 6, first=86400)
    Path("in/86402.png").unlink()
    Path("in/86403.png").write_bytes(b"\x89PNG\r\n\x1a\n" + zlib.compress(b"rubbish"))
    said = burnish("convert in/%05d.png -vf median -o n%06d.tif").said
    assert "25 is assumed" in said and "1 damaged frame" in said
    assert sorted(map(str, Path().glob("n*"))) == [f"n08640{n}.tif" for n in (0, 1, 4, 5)]
    assert pixels("n086404.tif", layout="gbrp") == pixels("in/86404.png", "median", "gbrp")
    burnish("convert in -framerate 10 -ss 0.3 -o out/")
    assert sorted(os.listdir("out")) == ["86404.png", "86405.png"]


def test_a_video_becomes_numbered_pictures(clip):
    burnish(f"convert {clip} -frames:v 3 -an -o %02d.png")
    assert sorted(os.listdir()) == ["01.png", "02.png", "03.png", "in.mp4"]
    refused(f"convert {clip} -o %02d.png", 1, "01.png", "exists")


def jpeg_with(*segments, tail=b""):
    """Each segment is its marker, any fill bytes before that, and its content."""
    photograph().save("in.jpg")
    plain = Path("in.jpg").read_bytes()
    added = b"".join(marker + struct.pack(">H", len(body) + 2) + body for marker, body in segments)
    Path("in.jpg").write_bytes(plain[:2] + added + plain[2:] + tail)


def test_no_preview_of_the_unfiltered_picture_survives():
    secret = b"unfiltered"
    first = struct.pack("<HHHI4sI", 1, MAKE, 2, 4, b"Cam\0", 26)
    second = struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(secret), 0)
    exif = b"Exif\0\0II*\0\x08\0\0\0" + first + second + secret
    xmp = b"http://ns.adobe.com/xap/1.0/\0<x><xmpGImg:image>" + secret + b"</xmpGImg:image></x>"
    resources = b"8BIM\4\x0c\0\0\0\0\0\x0a" + secret + b"8BIM\4\4\0\0\0\0\0\4kept"
    captions = b"Photoshop 3.0\0" + resources
    jpeg_with((b"\xff\xff\xff\xe1", exif), (b"\xff\xe1", xmp), (b"\xff\xed", captions))
    for name in ("out.jpg", "out.png", "out.tif"):
        burnish(f"convert in.jpg -o {name}")
        assert secret not in Path(name).read_bytes()
        assert Image.open(name).getexif()[MAKE] == "Cam"
    assert b"kept" in Path("out.jpg").read_bytes()


def test_what_a_photograph_carries_besides_is_named():
    jpeg_with(tail=bytes(5000))
    assert burnish("convert in.jpg -o padded.jpg --quiet").said == ""
    jpeg_with(tail=b"ftypmp42" * 100)
    assert "more than its picture" in burnish("convert in.jpg -o moving.jpg").said


def test_names_in_a_set_are_no_patterns():
    os.mkdir("in")
    ffmpeg(f"{PICTURE} -frames:v 2 in/a.gif")
    Path("in/a.gif").rename("in/my%20dog.gif")
    burnish("convert in -o out/")
    assert os.listdir("out") == ["my%20dog.gif"]


def test_no_second_output_replaces_a_picture_that_is_read():
    for folder in "ab":
        os.mkdir(folder)
        ffmpeg(f"{PICTURE} -frames:v 2 {folder}/%d.png")
    refused("diff a/%d.png b/%d.png -o b/%d.png -y", 1, "same file")
    refused("diff a/%d.png b/%d.png -o b/ -y", 1, "same file")
    refused("diff a/%d.png b/%d.png -o b/2.png -frames:v 1 -y", 1, "same file")
    refused("convert a -o c/ --trace a/2.png -y", 1, ".json")


@pytest.mark.parametrize(("layout", "order"), [("gbrp10le", "<"), ("gbrp10be", ">")])
def test_a_dpx_scan_keeps_its_headers(layout, order):
    ffmpeg(f"{PICTURE} -frames:v 2 -pix_fmt {layout} -f image2 %d.dpx")
    for number in (1, 2):
        plain = Path(f"{number}.dpx").read_bytes()
        header = bytearray(plain[:1664] + bytes(384) + b"user".ljust(64, b"."))
        struct.pack_into(f"{order}I", header, 4, len(header))
        struct.pack_into(f"{order}II", header, 28, 384, 64)
        struct.pack_into(f"{order}I", header, 1920, 0x01000000 + number)
        header[801], header[1670:1676] = 1, b"123456"
        Path(f"{number}.dpx").write_bytes(header + plain[1664:])
    assert burnish("convert %d.dpx -framerate 24 -vf median -o out%d.dpx --quiet").said == ""
    for number in (1, 2):
        result = Path(f"out{number}.dpx").read_bytes()
        own = ">" if result.startswith(b"SDPX") else "<"
        assert struct.unpack_from(f"{own}I", result, 1920) == (0x01000000 + number,)
        assert struct.unpack_from(f"{own}I", result, 16) == (len(result),)
        assert (result[801], result[1670:1676], result[2048:2052]) == (1, b"123456", b"user")
        assert pixels(f"out{number}.dpx", layout=layout) == pixels(
            f"{number}.dpx", "median", layout
        )
