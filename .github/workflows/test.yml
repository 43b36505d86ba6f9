name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: bash .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        # On Windows that is Git Bash, whose `sh` and utilities the tests use.
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - if: runner.os == 'macOS'
        run: brew install git-lfs tmux
      - run: cargo test --locked --no-fail-fast
      - run: cargo test --locked --test integration -- --ignored
      - run: cargo run --locked -- preview
