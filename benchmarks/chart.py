"""Panels of bars, side by side, as SVG. It has its own background, so it reads on light and dark pages."""

from html import escape

from benchmarks.page import figure

_LABELS, _PANEL, _LONGEST_BAR, _ROW, _TOP = 250, 290, 220, 30, 46
_STYLE = """
text { font: 14px system-ui, sans-serif; fill: #1f2328 } .title { font-weight: 600 }
.card { fill: #ffffff; stroke: #d1d9e0 } .ours { fill: #0969da } .peer { fill: #818b98 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .card { fill: #0d1117; stroke: #3d444d } .ours { fill: #4493f8 }
}
"""


def bars(labels: list[str], ours: list[bool], panels: dict[str, list[float]]) -> str:
    width, height = _LABELS + _PANEL * len(panels), _TOP + _ROW * len(labels) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img">',
        f"<title>{escape('. '.join(panels))}</title><style>{_STYLE}</style>",
        f'<rect class="card" x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="6"/>',
    ]
    tops = range(_TOP, _TOP + _ROW * len(labels), _ROW)
    parts += [
        f'<text x="{_LABELS - 12}" y="{top + 14}" text-anchor="end">{escape(label)}</text>'
        for top, label in zip(tops, labels, strict=True)
    ]
    for number, (title, values) in enumerate(panels.items()):
        left = _LABELS + _PANEL * number
        parts.append(f'<text class="title" x="{left}" y="28">{escape(title)}</text>')
        for top, value, is_ours in zip(tops, values, ours, strict=True):
            length, kind = max(1, round(_LONGEST_BAR * value / max(values))), "ours" if is_ours else "peer"
            parts.append(f'<rect class="{kind}" x="{left}" y="{top}" width="{length}" height="18"/>')
            parts.append(f'<text x="{left + length + 6}" y="{top + 14}">{figure(value)}</text>')
    return "\n".join([*parts, "</svg>\n"])
