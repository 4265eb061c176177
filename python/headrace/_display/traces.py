"""A trace as HTML: a line of steps, each with what it changed."""

from headrace._display.flowfiles import preview
from headrace._display.outline import means_failure
from headrace._display.page import muted, panel, shortened, table
from headrace._display.text import counted, data_size
from headrace._trace import Trace, TraceStep

_MOST_STEPS = 100
_MOST_CHANGES = 50
_ORIGINS = {"create": "made it", "fork": "made it from its parent", "clone": "copied it"}


def trace_html(trace: Trace) -> str:
    if len(trace) <= _MOST_STEPS:
        return panel("".join(map(_step, trace)))
    gap = f'<div class="step">{muted(counted(len(trace) - _MOST_STEPS, "more step"))}</div>'
    return panel("".join([*map(_step, trace[: _MOST_STEPS // 2]), gap, *map(_step, trace[-_MOST_STEPS // 2 :])]))


def _step(step: TraceStep) -> str:
    body = f"<b>{shortened(step.component)}</b>"
    if step.relationship is None:
        body += " " + muted("removed it")
    elif step.relationship:
        body += f'<span class="tag{" bad" * means_failure(step.relationship)}">{shortened(step.relationship)}</span>'
        if step.origin:
            body += " " + muted(_ORIGINS.get(step.origin, f"joined {counted(step.parents, 'FlowFile')}"))
    if changes := list(step.changes.items()):
        body += table((muted(name), _change(*values)) for name, values in changes[:_MOST_CHANGES])
        body += muted(counted(len(changes) - _MOST_CHANGES, "more change")) if len(changes) > _MOST_CHANGES else ""
    if step.content_changed:
        sizes = " → ".join(data_size(file.size) for file in (step.before, step.flowfile) if file)
        body += f"<details open><summary>Content, {sizes}</summary>{preview(step.flowfile)}</details>"
    return f'<div class="step">{body}</div>'


def _change(old: str | None, new: str | None) -> str:
    return " → ".join(f"<{tag}>{shortened(it)}</{tag}>" for tag, it in [("del", old), ("ins", new)] if it is not None)
