# Builds one wheel for each platform, for Python 3.10 and later, and tests it there. docs/platforms.md has the results.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ runner.arch == 'ARM64' && 'aarch64' || 'x86_64' }}
          args: --release --locked --out dist
          manylinux: "2_28"
      - run: python -m pip install pytest dist/*.whl
      - run: python -m pytest --noconftest tests/test_platform.py
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.runner }}
          path: dist
