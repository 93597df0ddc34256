name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: { image: "debian:12", options: --privileged }
    steps:
      - run: apt-get update && apt-get install -y git curl bzip2 xz-utils ca-certificates
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          generate-run-shell: false
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: No library has a known hole
        run: scripts/release.d/outdated
      - run: git config --global --add safe.directory '*' && scripts/release && scripts/test-release
      - name: The tag is the program's version
        run: test "$(dist/minictk-linux-x86_64 --version)" = "minictk ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with: { name: dist, path: dist }

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: { name: dist, path: dist }
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
