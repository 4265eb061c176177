"""The web canvas. `npm run build` in the repository's `canvas` folder writes `built`."""

from pathlib import Path


def folder() -> str:
    return str(Path(__file__).with_name("built"))
