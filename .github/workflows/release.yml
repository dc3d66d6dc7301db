# Builds the command and the Python wheel for Linux, macOS and Windows, and keeps them as artifacts of the run.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-22.04 }
          - { name: macos-arm64, runner: macos-15 }
          - { name: macos-x86_64, runner: macos-15-intel }
          - { name: windows-x86_64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # Without nasm, the built-in H.264 encoder runs at under half speed on x86.
      - name: Install nasm
        run: |
          case $RUNNER_OS in
            Linux) sudo apt-get update && sudo apt-get install -y nasm ;;
            macOS) brew install nasm ;;
            Windows) choco install nasm && printf '%s\n' 'C:\Program Files\NASM' >>"$GITHUB_PATH" ;;
          esac
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal && rustup default stable

      - name: Build the command
        run: cargo build --locked --release

      # On Linux this builds in a container with an old glibc, so that the wheel runs on a studio's RHEL 8 or Rocky 8.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --manifest-path crates/python/Cargo.toml --out dist --target-dir target/wheel
          manylinux: "2_28"
          before-script-linux: dnf install -y --enablerepo=powertools nasm

      - name: Check that both give the pinned digest, and encode with assembly
        run: |
          python -m pip install dist/*.whl
          digest=$(awk '$1 == "boids" { print $2 }' tests/fixtures/digests.txt)
          for command in target/release/throng throng; do
            "$command" run boids --ticks 3 --set world.preroll=0 --device cpu | grep "$digest"
            "$command" render boids -o "$RUNNER_TEMP/boids.mp4" --frames 3 --device cpu 2>"$RUNNER_TEMP/notes"
            if grep nasm "$RUNNER_TEMP/notes"; then exit 1; fi
          done

      # An archive keeps the command's permission to run, which an artifact alone would drop.
      - name: Pack the command
        run: |
          mkdir packed
          file=throng
          [[ $RUNNER_OS != Windows ]] || file=throng.exe
          tar -czf packed/throng-${{ matrix.name }}.tar.gz LICENSE-* -C target/release "$file"
          cp dist/*.whl packed
      - uses: actions/upload-artifact@v4
        with:
          name: throng-${{ matrix.name }}
          path: packed
          if-no-files-found: error
