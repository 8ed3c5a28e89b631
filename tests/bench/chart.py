"""Generates docs/speed.svg from the tables of docs/performance.md that have both baselines."""

import math
from collections.abc import Iterator
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
SECTIONS = ("Core", "Applications", "Runtime")
COLOURS = {"resolvent": "#1f6feb", "gplc": "#a8b1bb"}
PANEL_WIDTH, LABEL_WIDTH, MAX_BAR_WIDTH, TOP_MARGIN, ROW_HEIGHT, BAR_HEIGHT = (
    320,
    112,
    170,
    64,
    24,
    9,
)


def read_speeds(section: str) -> Iterator[tuple[str, dict[str, float]]]:
    """Yields each program's speed on each system, as a multiple of its speed on swipl -O."""
    text = (DOCS / "performance.md").read_text().split(f"## {section}\n")[1].split("\n#")[0]
    headings, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in text.splitlines()
        if line.startswith("|")
    )
    for row in rows:
        swipl_ratio, gplc_ratio = (
            float(row[headings.index(f"x {baseline}")]) for baseline in ("swipl -O", "gplc")
        )
        yield row[0], {"resolvent": swipl_ratio, "gplc": swipl_ratio / gplc_ratio}


def render_label(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'


def render_bar(x: float, y: float, width: float, system: str) -> str:
    size = f'width="{width:.0f}" height="{BAR_HEIGHT}"'
    return f'<rect x="{x}" y="{y}" {size} fill="{COLOURS[system]}"/>'


def render_chart() -> Iterator[str]:
    panels = {section: list(read_speeds(section)) for section in SECTIONS}
    max_speed = math.ceil(max(row["resolvent"] for rows in panels.values() for _, row in rows))
    height = TOP_MARGIN + ROW_HEIGHT * max(map(len, panels.values())) + BAR_HEIGHT
    total_width = PANEL_WIDTH * len(panels)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {total_width} {height}" '
        'font-family="sans-serif" font-size="12" fill="#24292f">'
    )
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield render_label(
        BAR_HEIGHT, 22, "Speed, as a multiple of swipl -O", 'font-size="15" font-weight="bold"'
    )
    for index, system in enumerate(COLOURS):
        yield render_bar(PANEL_WIDTH + LABEL_WIDTH * (index + 1), 13, BAR_HEIGHT, system)
        yield render_label(PANEL_WIDTH + LABEL_WIDTH * (index + 1) + 14, 22, system)
    for column, (section, rows) in enumerate(panels.items()):
        left = PANEL_WIDTH * column + LABEL_WIDTH
        yield render_label(left, TOP_MARGIN - BAR_HEIGHT, section, 'font-weight="bold"')
        for index, (program, row) in enumerate(rows):
            top = TOP_MARGIN + ROW_HEIGHT * index
            yield render_label(left - 6, top + 13, program, 'text-anchor="end"')
            for bar_index, (system, speed) in enumerate(row.items()):
                y, width = top + BAR_HEIGHT * bar_index, MAX_BAR_WIDTH * speed / max_speed
                yield render_bar(left, y, width, system)
                yield render_label(left + width + 3, y + 8, f"{speed:.1f}", 'font-size="9"')
    yield "</svg>"


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text("\n".join(render_chart()) + "\n")
