#!/usr/bin/env python3
"""Draws the JSON of peers.py as a bar chart in SVG. Each row has its own scale, on which its longest bar is full."""

import argparse
import json
from html import escape
from pathlib import Path
from typing import Any

WIDTH, LABELS, BAR, LINE, GAP = 640, 108, 400, 17, 12
#: Mid tones, which read on white and on black whatever the page tells the picture.
OURS, THEIRS, TEXT = "#2f81f7", "#9198a1", "#737b86"
#: A peer this many times slower than the next would flatten the other bars, so its own is cut.
OUTLIER = 8


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {more}>{escape(words)}</text>'


def times_of(row: dict[str, Any]) -> dict[str, float]:
    """Nearwalk first, warm as the peers are where that was measured, and then the peers from the fastest."""
    times = {name: result["ms"] for name, result in row["results"].items() if "ms" in result}
    if "nearwalk" not in times:
        raise SystemExit(f"{row['name']} has no figure for Nearwalk")
    command = times.pop("nearwalk")
    return {"Nearwalk": times.pop("nearwalk bench", command)} | dict(sorted(times.items(), key=lambda item: item[1]))


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"


def draw_row(name: str, times: dict[str, float], top: int) -> list[str]:
    ours, ascending = times["Nearwalk"], sorted(times.values())
    full = max(ms for ms in ascending if ms <= OUTLIER * ascending[:2][-1])
    parts = [text(0, top, name.replace("/", " · "), 'font-weight="600"')]
    for place, (peer, ms) in enumerate(times.items(), start=1):
        y, is_ours = top + place * LINE, place == 1
        length = max(1.5, 0.9 * BAR * ms / full) if ms <= full else BAR
        fill = OURS if is_ours else THEIRS if ms <= full else "url(#cut)"
        style = f'fill="{OURS}" font-weight="600"' if is_ours else ""
        label = f"{figure(ms)} ms" + ("" if is_ours else f" ({figure(ms / ours)}×)")
        parts += [
            text(LABELS - 8, y, peer, f'text-anchor="end" {style}'),
            f'<rect x="{LABELS}" y="{y - 10}" width="{length:.1f}" height="12" rx="2" fill="{fill}"/>',
            text(LABELS + length + 6, y, label, style),
        ]
    return parts


def draw(sections: dict[str, list[dict[str, Any]]]) -> str:
    """`sections` has the rows of each machine."""
    title = "Exact search, index build included. Shorter is faster."
    parts, top = [text(0, 14, title, 'font-size="13"')], 14 + LINE + GAP
    for hardware, rows in sections.items():
        for row in rows:
            times = times_of(row)
            parts += draw_row(f"{hardware}: {row['name']}", times, top)
            top += (len(times) + 1) * LINE + GAP
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top - LINE}" role="img"',
        f' viewBox="0 0 {WIDTH} {top - LINE}" font-family="system-ui, sans-serif" font-size="12" fill="{TEXT}">',
        f"<title>{escape(title)}</title>",
        f'<linearGradient id="cut"><stop offset="0.85" stop-color="{THEIRS}"/>',
        f'<stop offset="1" stop-color="{THEIRS}" stop-opacity="0"/></linearGradient>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+", help="the JSON of peers.py, from one machine or several")
    parser.add_argument("--rows", nargs="+", default=[""], help="draw only the rows whose names contain any of these")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parent.parent / "docs/images/speed.svg")
    options = parser.parse_args()
    sections: dict[str, list[dict[str, Any]]] = {}
    for report in (json.loads(path.read_text()) for path in options.reports):
        if report["shrink"] != 1:
            parser.error("a report is of a trial on shrunk clouds, so its rows' names are not true")
        rows = [row for row in report["rows"] if any(part in row["name"] for part in options.rows)]
        sections.setdefault(report["hardware"], []).extend(rows)
    if not any(sections.values()):
        parser.error("no row has such a name")
    options.output.write_text(draw(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
