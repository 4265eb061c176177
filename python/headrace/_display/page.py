"""Pieces of HTML for a notebook."""

from collections.abc import Iterable

from headrace._display import theme
from headrace._display.text import escape

_LONGEST_VALUE = 300
_SHAPES = """
&{font:13px/1.45 Arial,Helvetica,"Liberation Sans",sans-serif;border:1px solid;border-radius:10px;padding:10px 14px;
 width:fit-content;min-width:min(24em,100%);max-width:100%;box-sizing:border-box;overflow-x:auto}
& table{border-collapse:collapse;border:0;table-layout:auto;margin:8px 0 2px;font-size:12px;color:inherit}
& table tr,& table tr:nth-child(n),& table tr:nth-child(n):hover{background:none}
& table :is(th,td){text-align:left;vertical-align:top;border:0;padding:2px 16px 2px 0;white-space:pre-wrap}
& table thead :is(th,td){border-bottom:1px solid}
& table .number{text-align:right;font-variant-numeric:tabular-nums}
& pre{font:12px/1.4 ui-monospace,Menlo,Consolas,"Liberation Mono",monospace;white-space:pre-wrap;color:inherit;
 overflow-wrap:anywhere;margin:8px 0 2px;padding:8px 10px;border-radius:6px;max-height:24em;overflow-y:auto}
& img{display:block;max-width:100%;max-height:24em;margin:8px 0 2px}
& summary{cursor:pointer;margin-top:6px}
& .tag{border-radius:9px;padding:1px 8px;font-size:11px;margin-left:6px}
& .step{position:relative;border-left:2px solid;margin-left:5px;padding:0 0 12px 16px}
& .step:last-child{border-color:transparent;padding-bottom:0}
& .step::before{content:"";position:absolute;left:-6px;top:0;width:10px;height:10px;margin-top:4px;border-radius:5px}
& ins{text-decoration:none}
"""
_COLOURS = """
&{background:$paper;color:$ink;border-color:$rule}
& .step,& table thead :is(th,td){border-color:$rule}
& pre,& .tag{background:$frame}& .step::before{background:$accent}
& .muted,& summary,& del{color:$muted}& ins{color:$good}
& .tag{color:$accent;background:$accent_wash}& .tag.bad{color:$bad;background:$bad_wash}
"""


def panel(body: str) -> str:
    # Repeating the class makes these rules outweigh Jupyter's own for tables.
    style = theme.style(".headrace" * 3, _SHAPES, _COLOURS, in_page=True)
    return f'{style}<div class="headrace {theme.NO_MATHS}">{body}</div>'


def shortened(value: str) -> str:
    """Escaped, and cut if it is long."""
    return escape(value if len(value) <= _LONGEST_VALUE else value[:_LONGEST_VALUE] + "…")


def muted(words: str) -> str:
    return f'<span class="muted">{shortened(words)}</span>'


def table(rows: Iterable[Iterable[str]], header: Iterable[str] = (), *, numbers_from: int | None = None) -> str:
    """The cells are HTML. Columns from `numbers_from` on are aligned right."""

    def row(tag: str, cells: Iterable[str]) -> str:
        def opening(column: int) -> str:
            return f'<{tag} class="number">' if numbers_from is not None and column >= numbers_from else f"<{tag}>"

        return "<tr>" + "".join(f"{opening(column)}{cell}</{tag}>" for column, cell in enumerate(cells)) + "</tr>"

    head = f"<thead>{row('th', header)}</thead>" if header else ""
    return f"<table>{head}<tbody>{''.join(row('td', cells) for cells in rows)}</tbody></table>"
