"""A bar chart in SVG: a panel for each workload, each with its own scale from zero."""

from html import escape

from .report import format_duration

LABELS, PANEL, MAX_BAR_LENGTH, TOP, ROW = 140, 250, 175, 66, 24


def render_text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(content)}</text>'


def render_chart(panels: dict[str, dict[str, float]]) -> str:
    title = "Time to guard one clean answer (shorter is better)"
    slowest_panel = max(panels.values(), key=lambda bars: sum(bars.values()))
    names = sorted(slowest_panel, key=slowest_panel.__getitem__)
    width, height = LABELS + PANEL * len(panels), TOP + ROW * len(names) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'role="img" font-family="sans-serif" font-size="13" fill="#1f2328">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        render_text(12, 24, title, ' font-size="15" font-weight="bold"'),
        *(render_text(LABELS - 10, TOP + ROW * row + 13, name, ' text-anchor="end"') for row, name in enumerate(names)),
    ]
    for column, (workload, bars) in enumerate(panels.items()):
        left = LABELS + PANEL * column
        parts.append(render_text(left, TOP - 10, workload, ' font-weight="bold"'))
        for row, name in enumerate(names):
            top, length = TOP + ROW * row, MAX_BAR_LENGTH * bars[name] / max(bars.values())
            colour = "#0969da" if name.startswith("Gatelang") else "#afb8c1"
            parts.append(f'<rect x="{left}" y="{top}" width="{length:.1f}" height="17" fill="{colour}"/>')
            parts.append(render_text(left + length + 5, top + 13, format_duration(bars[name])))
    return "\n".join([*parts, "</svg>\n"])
