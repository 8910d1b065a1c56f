"""The benchmark script runs, and notices wrong pixels. Its times are not judged."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from tools import BURNISH, ROOT, pixels


def bench(arguments, status=0, program=BURNISH):
    words = [sys.executable, ROOT / "tests/bench/run.py", "--burnish", program, "--size", "322x200"]
    result = subprocess.run(words + arguments.split(), capture_output=True, text=True, timeout=300)
    assert result.returncode == status, result.stderr
    return result


def test_tables_figures_and_chart():
    printed = bench("--only median=1 count programs --frames 5 --json run.json").stdout
    tables = json.loads(Path("run.json").read_text())["tables"]
    row = tables["kernels"]["rows"]["median 3x3"]
    assert row["burnish_us"] > 0 and row["cells"][-1] == "equals FFmpeg"
    assert tables["kernels"]["rows"]["count 256 bins"]["burnish_us"] > 0
    assert len(tables["programs"]["rows"]) == 3
    assert bench("--load run.json --chart chart.svg").stdout == printed
    assert "median 3x3" in ElementTree.parse("chart.svg").getroot().itertext()


def test_wrong_pixels_fail_the_run():
    Path("tests").symlink_to(Path(BURNISH).parent / "tests")
    wrong = Path("burnish")
    wrong.write_text(f'#!/bin/bash\nexec "{BURNISH}" "${{@/median=planes=0/median=1}}"\n')
    wrong.chmod(0o755)
    assert "copy: wrong output" in bench("--only copy --no-peers", 1, wrong).stderr


def test_ablation_draws_its_differences():
    printed = bench("--ablate --only atomics transfers --differences drawn").stdout
    assert "| 1 MB |" in printed and "| black |" in printed
    assert set(pixels("drawn/atomics-picture-local.png")) == {0}


def test_the_sweep_counts_launches_and_bytes():
    words = [sys.executable, ROOT / "tests/bench/sweep.py", "median=1", "--burnish", BURNISH]
    options = "--sizes 322x200 --layouts 420i --only kernels --json sweep.json"
    subprocess.run(words + options.split(), check=True, timeout=300)
    rows = json.loads(Path("sweep.json").read_text())["tables"]["322x200"]["rows"]
    time, launches, size = rows["`median=1`"]["us_launches_bytes"]["420i"]
    assert time > 0 and launches == 6 and size == 322 * 200 * 3 // 2
