import json
import subprocess

from tools import ROOT, burnish, command, refused


def test_bench_reports_its_figures(clip):
    result = json.loads(burnish(f"bench {clip} -vf 'median=1,\n\tgblur=3' --json").stdout)
    assert result["chain"] == "median=1,\n\tgblur=3"
    assert (result["width"], result["height"], result["format"]) == (160, 120, "yuv420p")
    assert min(result["kernel_us"], result["ring_fps"], result["latency_ms"]) > 0
    assert f"0  {result['device']} (default)" in burnish("devices").stdout.decode()


def test_filters_are_listed_and_described():
    names = [line.split()[0] for line in burnish("filters").stdout.decode().splitlines()]
    assert {"median", "gblur"} <= set(names)
    assert "1 to 127" in burnish("filters median").stdout.decode()


def test_text_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "wb") as full:
        result = subprocess.run(command("filters"), stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"standard output" in result.stderr


def test_the_filter_reference_is_current():
    assert burnish("filters --markdown").stdout == (ROOT / "docs/filters.md").read_bytes()


def test_every_row_of_the_filter_reference_has_its_tables_columns():
    text = burnish("filters --markdown").stdout.decode().replace("\\|", "")
    tables = [part for part in text.split("\n\n") if part.startswith("|")]
    assert tables
    for table in tables:
        assert len({row.count("|") for row in table.splitlines()}) == 1, table


def test_every_option_is_in_the_manual():
    manual = (ROOT / "docs/command.md").read_text()
    listed = burnish("--help").stdout.decode().splitlines()
    for name in [line.split()[1] for line in listed if line.startswith("  burnish")]:
        for line in burnish(f"{name} --help").stdout.decode().splitlines()[2:]:
            assert f"`{line.split()[0]}" in manual, line


def test_bench_runs_filters_that_are_enabled_only_later(clip):
    # Only a filter that runs finds that its region is outside the frame.
    refused(f"bench {clip} -vf autolevels=roi=9x9+500+0:enable=0", 1, "outside the frame")
