"""One SVG: Burnish's speed-up over the fastest peer, a row for each kernel and a panel a device."""

import math
from html import escape
from typing import Any

from report import Saved, number

from kernels import GOAL

LABELS, PANEL, GAP, TOP, ROW = 150, 300, 50, 92, 21  # pixels
INK, FAINT, GRID, MET, SHORT = "#1f2328", "#59636e", "#d8dee4", "#2f6fb7", "#d1670b"
TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]

Rows = dict[str, dict[str, Any]]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def compared_rows(saved: Saved) -> Rows:
    rows = saved["tables"].get("kernels", {"rows": {}})["rows"]
    return {name: row for name, row in rows.items() if row["speed_up"]}


def panel(left: int, machine: dict[str, str], rows: Rows, names: list[str]) -> list[str]:
    ratios = [1, GOAL, *(row["speed_up"] for row in rows.values())]
    low, high = min(ratios), max(ratios)

    def x_of(ratio: float) -> float:
        return left + PANEL * math.log(ratio / low) / math.log(high / low)

    bottom = TOP + ROW * len(names)
    title = f"{machine['kind']}: {machine['device' if machine['kind'] == 'GPU' else 'host']}"
    parts = [text(left, TOP - 14, title[:52], 'font-weight="600"')]
    for tick in (tick for tick in TICKS if low <= tick <= high):
        line = f'stroke="{FAINT}" stroke-dasharray="4 3"' if tick == GOAL else f'stroke="{GRID}"'
        parts.append(f'<path d="M{x_of(tick):.1f} {TOP - 4}V{bottom}" {line}/>')
        parts.append(text(x_of(tick), bottom + 16, f"{tick:g}x", 'text-anchor="middle"'))
    for name, row in rows.items():
        y = TOP + ROW * names.index(name)
        start, end = sorted([x_of(1), x_of(row["speed_up"])])
        parts.append(
            f'<rect x="{start:.1f}" y="{y + 3}" width="{max(end - start, 1):.1f}" '
            f'height="{ROW - 7}" fill="{MET if row["met"] else SHORT}"/>'
        )
        label = number(row["speed_up"])
        backing = f'x="{end + 3:.1f}" y="{y + 3}" width="{8 * len(label)}" height="{ROW - 7}"'
        parts += [f'<rect {backing} fill="#fff"/>', text(end + 5, y + 14, label)]
    return parts


def draw(results: list[Saved]) -> str:
    panels = [(saved["machine"], rows) for saved in results if (rows := compared_rows(saved))]
    names = list(dict.fromkeys(name for _, rows in panels for name in rows))
    width, height = LABELS + (PANEL + GAP) * max(len(panels), 1), TOP + ROW * len(names) + 32
    key = f"Logarithmic scale. The goal is {GOAL}x; orange rows fall short of theirs."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        text(16, 28, "Burnish's speed over the fastest peer's", 'font-size="16" font-weight="600"'),
        text(16, 48, key, f'fill="{FAINT}"'),
    ]
    for index, name in enumerate(names):
        parts.append(text(LABELS - 10, TOP + ROW * index + 14, name, 'text-anchor="end"'))
    for index, (machine, rows) in enumerate(panels):
        parts += panel(LABELS + (PANEL + GAP) * index, machine, rows, names)
    return "\n".join([*parts, "</svg>\n"])
