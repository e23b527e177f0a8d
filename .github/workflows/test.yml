# Builds and tests on each platform. The runners have no GPU, so the CUDA cases say that they were skipped.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup default 1.95
      - name: Install NVRTC, to compile the kernels
        if: runner.os == 'Windows'
        run: |
          python -m pip install --no-deps --target "$RUNNER_TEMP/nvrtc" nvidia-cuda-nvrtc==13.0.88
          folder=$(dirname "$(find "$RUNNER_TEMP/nvrtc" -name 'nvrtc64_130_0.dll')")
          echo "NEARWALK_NVRTC_DIR=$folder" >> "$GITHUB_ENV"
          echo "$folder" >> "$GITHUB_PATH"
      - run: cargo test --locked --no-fail-fast
      # The Python tests that need an X server or a C++ compiler run on Linux only.
      - name: Test the wheel
        run: |
          python -m pip install --requirement python/requirements-dev.txt
          maturin build --release --locked --manifest-path python/Cargo.toml --out target/wheels
          python -m pip install --no-deps target/wheels/*.whl
          pytest python/tests/test_arrays.py
