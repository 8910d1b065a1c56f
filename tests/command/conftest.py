import pytest
from tools import PICTURE, TONE, ffmpeg
from window import open_screen


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clip():
    ffmpeg(f"{PICTURE} {TONE} -c:v libx264 in.mp4")
    return "in.mp4"


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    opened = open_screen(tmp_path_factory.mktemp("screen"))
    yield opened
    opened.close()
