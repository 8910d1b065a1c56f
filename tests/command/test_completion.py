import shlex

import pytest
from tools import burnish


# The line, the end of it that bash would replace, and what is offered.
@pytest.mark.parametrize(
    ("line", "word", "offered"),
    [
        ("burnish d", "d", "diff devices"),
        ("burnish convert a.mp4 --pre", "--pre", "--preview"),
        ("burnish play a.mp4 --pre", "--pre", ""),
        ("burnish convert a.mp4 -c:", "", "v a"),
        ("burnish convert 'a -vf' de", "de", ""),
        ("burnish convert a.mp4 -o -", "-", ""),
        ("burnish filters desc", "desc", "descreen"),
        ("burnish play a.mp4 -vf medi", "medi", "median"),
        ("burnish play a.mp4 -vf median=2,hqdn", "2,hqdn", "2,hqdn3d"),
        ("burnish play a.mp4 -vf 'median, gblur=planes=1:sigmaV", "median, gblur=planes=1:sigmaV",
         "median, gblur=planes=1:sigmaV="),
        ("burnish play a.mp4 -vf crop=keep", "keep", "keep_aspect="),
        ("burnish play a.mp4 -vf film=", "", "light medium strong"),
        ("burnish play a.mp4 -vf volum", "volum", ""),
        ("burnish play a\\", "longer than the line", ""),
    ],
)  # fmt: skip
def test_completion(line, word, offered):
    answer = burnish(f"--complete {shlex.quote(line)} {shlex.quote(word)}").stdout.decode()
    assert " ".join(answer.splitlines()) == offered
