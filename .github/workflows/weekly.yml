name: Weekly

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  all-tests:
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
      - run: git config --global --add safe.directory "$PWD" && scripts/test --all
        env:
          MINICTK_WERROR: "ON"

  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v5
      - name: Follow Debian's pool, which drops a file once it is superseded
        run: apt-get update && scripts/release.d/repin
      - run: scripts/release
      - uses: actions/upload-artifact@v6
        with: { name: dist, path: dist }

  # No test may reach NVIDIA's server, so this is what notices when it changes.
  fetch:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2022, windows-latest]
        cuda: ["12.9", "13.0", latest]
    runs-on: ${{ matrix.os }}
    defaults: { run: { shell: bash } }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with: { name: dist, path: dist }
      - uses: ./
        with:
          cuda-version: ${{ matrix.cuda }}
          cuda-components: nvcc,nvrtc,nvjitlink,cublas,cudnn
          minictk-url: file:///${{ github.workspace }}/dist
          use-github-cache: "false"
      - name: A build that was skipped is a failure here
        run: |
          minictk test --prefix cuda_toolkit | tee checks.txt
          grep -q 'vector-add-build: passed' checks.txt
      - name: Each archive's xz blocks, and the bytes that --link-only reads of it
        run: |
          minictk fetch -v --cuda '${{ matrix.cuda }}' --link-only --cache-dir "$RUNNER_TEMP/parts" \
            -c nvcc,nvrtc,cublas,cusparse,cusolver,curand,cufft,npp 2>&1 |
            grep -v '^GET' | tee -a "$GITHUB_STEP_SUMMARY"

  # The tests know conda-forge only through a mirror, and never download micromamba.
  on-demand:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, program: minictk-linux-x86_64 }
          - { os: ubuntu-24.04-arm, program: minictk-linux-aarch64 }
    runs-on: ${{ matrix.os }}
    defaults: { run: { shell: bash } }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with: { name: dist, path: dist }
      - name: With the pinned micromamba, cuRAND arrives only when the program loads it
        run: |
          if command -v micromamba; then exit 1; fi
          sudo install "dist/${{ matrix.program }}" /usr/local/bin/minictk
          cp -r examples/dice "$RUNNER_TEMP" && cd "$RUNNER_TEMP/dice"
          minictk run --source conda -- make
          minictk cache list --json | jq -e '.toolkits[0].arrived == []'
          minictk run --source conda -- ./dice | grep 'You rolled'
          minictk cache list --json | jq -e '.toolkits[0].arrived == ["curand"]'

  manifests:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with: { name: dist, path: dist }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - run: pip install pytest && chmod +x dist/minictk-linux-x86_64
      - run: scripts/copy-manifests https://developer.download.nvidia.com/compute "$RUNNER_TEMP/real"
      - name: Every real manifest resolves
        # The tests that are left out name the newest versions of a fixed set of manifests.
        run: MINICTK_TEST_MANIFESTS="$RUNNER_TEMP/real" pytest tests/e2e/test_manifests.py
          -k "not newest and not cuda_13_3"
        env:
          MINICTK_TEST_BINARY: dist/minictk-linux-x86_64
