"""The machine under test: its programs, its OpenCL device and a scratch folder."""

import argparse
import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0))
FFMPEG = ["ffmpeg", "-nostdin", "-hide_banner", "-nostats", "-y"]

Word = str | int | float | Path
Item = TypeVar("Item")
Result = TypeVar("Result")


class Failure(Exception):
    """A program failed, or gave a wrong result."""


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--burnish", type=Path, default=ROOT / "build/burnish", metavar="PATH")
    add("--device", type=int, default=0, metavar="N", help="a number from `burnish devices`")
    add("--source", type=Path, default=ROOT / "media/sample.mp4", metavar="CLIP")
    add("--library-path", metavar="DIR", help="searched by burnish and ffmpeg, but not by Python")
    add("--json", type=Path, metavar="FILE", help="save the figures")


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For preparations only: nothing may be timed meanwhile."""
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, items))


def timings(output: bytes) -> dict[str, float]:
    """Microseconds by name, from the lines that the C programs print."""
    return {line["name"]: line["us"] for line in map(json.loads, output.splitlines())}


def complaint(result: subprocess.CompletedProcess[bytes]) -> str:
    said = result.stderr.decode(errors="replace").strip()[-600:]
    return f"{Path(result.args[0]).name} ended with status {result.returncode}: {said}"


class Host:
    def __init__(self, burnish: Path, device: str, library_path: str | None, folder: Path) -> None:
        self.burnish = burnish.resolve()
        self.folder = folder
        self.environment = dict(os.environ)
        if library_path:
            paths = filter(None, [library_path, os.environ.get("LD_LIBRARY_PATH")])
            self.environment["LD_LIBRARY_PATH"] = ":".join(paths)
        self.device = device
        listed = self.run(self.burnish, "devices").stdout.decode()
        found = re.search(
            rf"^{device}  (.*?)(?: \(default\))?\n +(\w+).*\n +(.*)", listed, re.MULTILINE
        )
        if not found:
            raise Failure(f"there is no device {device} among these:\n{listed}")
        self.device_name, kind, self.driver = found.groups()
        self.is_gpu = kind == "GPU"
        self.timeout = 45 if self.is_gpu else 600

    timeout = 60  # until the kind of device is known

    def run(self, *words: Word, check: bool = True) -> subprocess.CompletedProcess[bytes]:
        command = [str(word) for word in words]
        try:
            result = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=self.environment,
                timeout=self.timeout,
            )
        except subprocess.TimeoutExpired as late:
            result = subprocess.CompletedProcess(command, 124, late.stdout or b"", b"timed out")
        if check and result.returncode:
            raise Failure(complaint(result))
        return result

    def ffmpeg(self, *words: Word) -> bytes:
        return self.run(*FFMPEG, "-v", "error", *words).stdout

    def convert(self, source: Path, chain: str, *words: Word) -> bytes:
        options = ["-vf", chain, "--device", self.device, "--quiet"]
        return self.run(self.burnish, "convert", source, *options, *words).stdout

    def bench(self, source: Path, chain: str, *words: Word) -> dict[str, Any]:
        options = ["-vf", chain, "--device", self.device, "--json"]
        return dict(json.loads(self.run(self.burnish, "bench", source, *options, *words).stdout))

    def helper(self, name: str) -> Path:
        folder = self.burnish.parent
        places = [folder, folder / "tests/bench", ROOT / "build/tests/bench"]
        found = shutil.which(name, path=os.pathsep.join(map(str, places)))
        if not found:
            raise Failure(f"there is no program {name} in {folder}; ./dev bench builds it")
        return Path(found)

    def experiment(self, *words: Word) -> subprocess.CompletedProcess[bytes]:
        """What it has printed counts even if it fails later."""
        return self.run(self.helper("experiments"), self.device, *words, check=False)

    def describe(self) -> dict[str, str]:
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return {
            "device": self.device_name,
            "kind": "GPU" if self.is_gpu else "CPU",
            "driver": self.driver,
            "host": f"{processor[1] if processor else os.uname().machine}, {CORES} cores",
            "Burnish": self.run(self.burnish, "--version").stdout.decode().strip(),
            "FFmpeg": self.run("ffmpeg", "-version").stdout.decode().split()[2],
        }
