import os
from collections import Counter

import pytest
from tools import PICTURE, TONE, ffmpeg
from window import open_screen


def pytest_collection_modifyitems(items):
    """With BURNISH_CASE_STEP=N, a test runs every N-th of its cases. Those of mishaps run all."""
    step = int(os.environ.get("BURNISH_CASE_STEP", "1"))
    seen = Counter()

    def is_kept(item):
        seen[item.function] += 1
        is_mishap = item.path.stem in ("test_damage", "test_faults", "test_safety")
        return is_mishap or (seen[item.function] - 1) % step == 0

    items[:] = filter(is_kept, items)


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
