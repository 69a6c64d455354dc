name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # As root on Debian, the tests install the browsers and tools that they need.
    container:
      image: node:26-bookworm
      options: --shm-size 2g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Install rustup
        run: |
          curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - uses: ./.github/actions/tools
      - run: .ci/run
