name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container:
      image: rust:1-bookworm
      # The tests mount small disks and hide folders, which needs the privilege.
      options: --privileged
      volumes:
        - /usr/local/lib/android:/spare/android
        - /usr/local/.ghcup:/spare/haskell
        - /usr/share/dotnet:/spare/dotnet
        - /usr/share/swift:/spare/swift
    steps:
      - name: Make room for real CUDA packages, by removing SDKs that the runner comes with
        run: find /spare -mindepth 2 -delete && df -h .
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          generate-run-shell: false
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: actions/cache@v5
        with:
          path: ~/.cache/minictk-dev
          key: dev-${{ hashFiles('scripts/**') }}
          restore-keys: dev-
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  build-for-windows:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v5
      - name: Follow Debian's pool, which drops a file once it is superseded
        run: apt-get update && scripts/release.d/repin
      - run: scripts/release windows-x86_64
      - run: cp build/release-windows-x86_64/tests/minictk_tests.exe dist/
      - uses: actions/upload-artifact@v6
        with: { name: windows, path: "dist/*.exe" }

  windows:
    needs: build-for-windows
    runs-on: windows-latest
    defaults: { run: { shell: bash } }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with: { name: windows, path: dist }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - run: dist/minictk_tests.exe
      - run: pip install pytest
      - run: pytest tests/e2e/test_{slim,hostile,repair,project}.py
          tests/e2e/test_network.py::test_an_untrusted_certificate_is_refused
        env:
          MINICTK_TEST_BINARY: dist/minictk-windows-x86_64.exe
