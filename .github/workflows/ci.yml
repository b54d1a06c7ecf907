name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The upgrade test builds each release from its commit.
          fetch-depth: 0

      - uses: actions/setup-go@v6
        with:
          # The newest patch, or govulncheck reports what the standard library has since fixed.
          go-version: "1.26"
          check-latest: true

      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Lint, test and run govulncheck
        if: runner.os == 'Linux'
        run: |
          # Chromium's sandbox needs user namespaces, which Ubuntu restricts.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          bash .ci/run

      - name: Test
        if: runner.os == 'macOS'
        run: |
          brew install postgresql@17
          (cd cmd/paddock/testdata/mcp && npm ci --include=dev --ignore-scripts && npm run prepare)
          (cd internal/ppd && npm ci --include=dev --ignore-scripts)
          PATH="$(brew --prefix postgresql@17)/bin:$PATH" go test ./...
