"""Markdown tables, printed row by row as the figures come, and the same as JSON."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Saved = dict[str, Any]  # {"machine": {...}, "tables": {name: {"title", "columns", "rows"}}}


def number(value: float | None) -> str:
    if value is None:
        return ""
    decimals = (value < 99.95) + (value < 9.995)
    return f"{value:,.{decimals}f}"


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_head(title: str, columns: list[str]) -> None:
    print(f"\n{title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|", flush=True)


def print_machine(machine: dict[str, str]) -> None:
    print_head(f"## {machine['device']}", ["part", "version"])
    for part, version in machine.items():
        print_row([part, version])


class Report:
    def __init__(self, machine: dict[str, str], path: Path | None) -> None:
        self.saved: Saved = {"machine": machine, "tables": {}, "failures": []}
        self.path = path
        self.rows: dict[str, Any] = {}
        print_machine(machine)

    def table(self, name: str, title: str, columns: list[str]) -> None:
        self.rows = {}
        self.saved["tables"][name] = {"title": title, "columns": columns, "rows": self.rows}
        print_head(title, columns)

    def row(self, cells: list[str], **figures: object) -> None:
        self.rows[cells[0]] = {"cells": cells, **figures}
        print_row(cells)
        self.save()

    def fail(self, text: str) -> None:
        self.saved["failures"].append(text)
        print(f"error: {text}", file=sys.stderr, flush=True)
        self.save()

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Whatever goes wrong inside is reported, and the run goes on."""
        try:
            yield
        except Exception as error:
            self.fail(f"{what}: {str(error) or type(error).__name__}")

    @contextmanager
    def section(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        with self.attempt(name):
            yield
        print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)

    def save(self) -> None:
        if self.path:
            self.path.write_text(json.dumps(self.saved, indent=1) + "\n")


def load(paths: list[Path]) -> list[Saved]:
    """One result a device: a later file's rows replace an earlier one's."""
    by_device: dict[str, Saved] = {}
    for path in paths:
        saved = json.loads(path.read_text())
        merged = by_device.setdefault(saved["machine"]["device"], saved)
        for name, table in saved["tables"].items():
            merged["tables"].setdefault(name, table)["rows"].update(table["rows"])
    return list(by_device.values())


def print_saved(saved: Saved) -> None:
    print_machine(saved["machine"])
    for table in saved["tables"].values():
        print_head(table["title"], table["columns"])
        for row in table["rows"].values():
            print_row(row["cells"])
