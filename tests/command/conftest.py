import pytest
from tools import PICTURE, TONE, ffmpeg


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def clip():
    ffmpeg(f"{PICTURE} {TONE} -c:v libx264 in.mp4")
    return "in.mp4"
