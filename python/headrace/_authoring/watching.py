"""`headrace run --watch`. Each run is a process of its own, so nothing of the old code or packages lingers."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 5
_SOURCES = ("*.py", "*/*.py", "requirements.txt", "*/requirements.txt", "*.nar")

Stamps = dict[Path, tuple[int, int]]


def watch(files: Sequence[str], extensions: Sequence[str]) -> str:
    """Repeats this process's own command, without `--watch`, until it is interrupted."""
    command = [sys.executable, "-m", "headrace", *sys.argv[1:]]
    command.remove("--watch")
    with contextlib.suppress(KeyboardInterrupt):
        seen = _stamps(files, extensions)
        while True:
            with _running(command) as run:
                while (now := _stamps(files, extensions)) == seen:
                    if run.returncode is None and run.poll() is not None:
                        _say(f"{'failed' if run.returncode else 'done'}; waiting for a change, or Ctrl-C")
                    time.sleep(_POLL_SECONDS)
            # An editor may save in several steps.
            time.sleep(_POLL_SECONDS)
            changed, _ = min(now.items() ^ seen.items())
            seen = _stamps(files, extensions)
            _say(f"{changed} changed; running again")
    return ""


def _stamps(files: Sequence[str], extensions: Sequence[str]) -> Stamps:
    sources = (path for place in extensions for pattern in _SOURCES for path in Path(place).glob(pattern))
    stamps = {}
    for path in (*map(Path, files), *map(Path, extensions), *sources):
        with contextlib.suppress(OSError):
            if path.is_file():
                status = path.stat()
                stamps[path] = (status.st_mtime_ns, status.st_size)
    return stamps


@contextlib.contextmanager
def _running(command: list[str]) -> Iterator["subprocess.Popen[bytes]"]:
    run = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    try:
        yield run
    finally:
        # The first signal lets a continuous run finish what it has taken, and the second rolls it back.
        for stop in (run.terminate, run.terminate, run.kill):
            stop()
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(_PATIENCE_SECONDS)


def _say(message: str) -> None:
    print(f"watch: {message}", file=sys.stderr, flush=True)
