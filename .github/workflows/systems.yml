# The tests on each system, and proof that one seed gives one result on all of them.
name: systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  play:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install -e '.[test]'
      - run: bash .ci/results "$RUNNER_TEMP/results"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: ${{ runner.temp }}/results/*.war
          if-no-files-found: error
      - run: pytest

  compare:
    needs: play
    if: ${{ !cancelled() }} # A test that fails says nothing about the results.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
      - name: Every system found what Linux did, byte for byte
        run: |
          status=0
          for system in windows-latest macos-latest macos-15-intel; do
            diff -ru ubuntu-latest "$system" || status=1
          done
          exit "$status"
