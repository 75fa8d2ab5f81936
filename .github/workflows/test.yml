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
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install a software Vulkan driver
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends libvulkan1 mesa-vulkan-drivers
      - run: scripts/test

  # These have not been seen to pass. Much of the test suite needs Linux, so they run the product.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    continue-on-error: true
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      PYTHON: python
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Set up, and run two experiments
        run: scripts/run --config experiments=triangle,wavefront evidence=fresh-evidence
      - name: Verify the committed evidence, and check a new experiment
        if: ${{ !cancelled() }}
        run: |
          export PATH="$PWD/.venv/bin:$PWD/.venv/Scripts:$PATH"
          gpu-evidence verify evidence
          gpu-evidence new poly
          gpu-evidence check poly
