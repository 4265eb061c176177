"""Time that a test moves."""

from datetime import datetime, timedelta, timezone

from headrace import _core
from headrace._values import require, span

_EPOCH = datetime.fromtimestamp(0, timezone.utc)
_MICROSECOND = timedelta(microseconds=1)


class Clock:
    """The engine's time in a test: that of penalties, bin ages, schedules and `${now()}`.

    It starts at `start`, which is local time if it has no zone, or at the present. A `FlowRunner` moves it on to the
    next timer whenever there is nothing else to do. Otherwise it stands still.

    >>> clock = Clock(datetime(2030, 1, 1, tzinfo=timezone.utc))
    >>> clock.advance(90)
    >>> clock.now.isoformat(), clock.elapsed.seconds
    ('2030-01-01T00:01:30+00:00', 90)
    """

    def __init__(self, start: datetime | None = None) -> None:
        require(start, datetime | None, "a clock starts at a datetime")
        self._start = (start or datetime.now(timezone.utc)).astimezone(timezone.utc)
        self._core = _core.Clock((self._start - _EPOCH) // _MICROSECOND)

    @property
    def now(self) -> datetime:
        return moment(self._core.now())

    @property
    def elapsed(self) -> timedelta:
        """How far it has moved."""
        return self.now - self._start

    def advance(self, by: timedelta | float) -> None:
        """Move it on, by a `timedelta` or by seconds."""
        self._core.advance(span(by))

    def __repr__(self) -> str:
        return f"<Clock {self.now.isoformat()}>"


def moment(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _MICROSECOND
