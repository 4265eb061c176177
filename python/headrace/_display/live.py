"""A running engine's flow in a notebook: its picture, and a table that a thread keeps current."""

import json
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

from headrace._display.page import muted, panel, shortened, table
from headrace._engine import Engine, Group
from headrace._errors import HeadraceError

_INTERVAL = 1.0
_MOST_ROWS = 25
_HEADER = ["Component", "State", "In/s", "Out/s", "Busy", "Queued"]

_Totals = dict[str, Any]

# By group, what stands for its newest view. An older one stays as it was.
_newest: weakref.WeakKeyDictionary[Engine, dict[str, object]] = weakref.WeakKeyDictionary()


def show(group: Group) -> None:
    engine, display = group._engine, sys.modules["IPython.display"].display
    if engine._closed.is_set() or not hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        print(repr(engine if group.id == "root" else group))
        return
    views = _newest.setdefault(engine, {})
    views[group.id] = view = _View(group)
    id = group.id
    figures = display(view.figures(view.totals), raw=True, display_id=True)
    picture = display(view.picture(), raw=True, display_id=True)
    arguments = (figures, picture, lambda: views[id] is view)
    threading.Thread(target=view.follow, args=arguments, name="headrace-view", daemon=True).start()


class _View:
    """It does not keep its engine open."""

    def __init__(self, group: Group) -> None:
        self._engine, self._core, self._closed = weakref.ref(group._engine), group._core, group._engine._closed
        self._id, self._name = group.id, group.name
        self.totals = self._read()

    def follow(self, figures: Any, picture: Any, is_wanted: Callable[[], bool]) -> None:
        try:
            while not self._closed.wait(_INTERVAL) and is_wanted():
                before, self.totals = self.totals, self._read()
                figures.update(self.figures(before), raw=True)
                if [it["id"] for it in _parts(before)] != [it["id"] for it in _parts(self.totals)]:
                    picture.update(self.picture(), raw=True)
        except (HeadraceError, KeyError):
            pass  # The group has been removed, or the engine closed.
        figures.update(self.figures(self.totals, "no longer live"), raw=True)

    def picture(self) -> dict[str, str]:
        engine = self._engine()
        return {"text/html": Group(engine, self._id).export()._repr_html_() if engine else ""}

    def figures(self, before: _Totals, note: str = "live") -> dict[str, str]:
        now, earlier = self.totals, {it["id"]: it for it in before["components"]}
        seconds = max(now["time"] - before["time"], 1) / 1000

        def row(it: _Totals) -> list[str]:
            taken, sent, busy = (
                max(it[total] - earlier.get(it["id"], it)[total], 0) / seconds
                for total in ["filesIn", "filesOut", "busyMillis"]
            )
            name = shortened(it["name"])
            name += '<span class="tag">bottleneck</span>' if it["id"] == now["bottleneck"] else ""
            name += '<span class="tag bad">back pressure</span>' if it["fill"] >= 1 else ""
            name += f"<br>{muted(it['bulletin'][1])}" if "bulletin" in it else ""
            rates = [f"{rate:,.{int(0 < rate < 10)}f}" for rate in (taken, sent)]
            return [name, it["runStatus"].lower(), *rates, f"{busy / 1000:.0%}", f"{it['queued']:,}"]

        telling = sorted(now["components"], key=lambda it: ("bulletin" in it, it["queued"], it["busyMillis"]))
        shown = {it["id"] for it in telling[-_MOST_ROWS:]}
        rows = [row(it) for it in now["components"] if it["id"] in shown]
        rest = muted(f"and {len(telling) - len(rows)} more") if len(telling) > len(rows) else ""
        heading = f"<b>{shortened(self._name)}</b> {muted(note)}"
        return {"text/html": panel(heading + table(rows, _HEADER, numbers_from=2) + rest)}

    def _read(self) -> _Totals:
        totals: _Totals = json.loads(self._core.totals(self._id))
        return totals


def _parts(totals: _Totals) -> list[_Totals]:
    return [*totals["components"], *totals["connections"]]
