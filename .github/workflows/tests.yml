name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      CI: "" # a test that needs a browser, a C compiler or CUDA is then skipped where it lacks one
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Hunt as a user would
        run: python scripts/run.py hunt --name trial --time 20s
      - name: Add both GPU back ends, with a driver that runs OpenCL on the CPU
        if: runner.os == 'Linux'
        run: |
          python scripts/environment.py dev cuda opencl
          sudo apt-get update && sudo apt-get install -y --no-install-recommends pocl-opencl-icd
          echo BMN_NEEDS_OPENCL=true >> "$GITHUB_ENV"
      - name: Test
        run: python scripts/check.py
      - name: Lint
        if: runner.os == 'Linux'
        run: python scripts/check.py --lint
