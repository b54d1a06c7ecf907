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

      - name: Prove the promises
        if: runner.os == 'macOS'
        run: go run ./cmd/paddock doctor --self-test
      - name: Test
        if: runner.os == 'macOS'
        shell: bash
        run: |
          brew install postgresql@17 redis mariadb memcached nats-server nginx tmux
          (cd cmd/paddock/testdata/mcp && npm ci --include=dev --ignore-scripts && npm run prepare)
          (cd internal/ppd && npm ci --include=dev --ignore-scripts)
          (cd internal/web/dashboard/ui && npm ci --include=dev --ignore-scripts)
          PATH="$(brew --prefix postgresql@17)/bin:$PATH" PADDOCK_TEST_SLOW=1 go test -v -timeout=30m ./... | tee "$RUNNER_TEMP/output"
          # A skip fails, but for the programs that this job does not install.
          ! grep -E '\.go:[0-9]+: missing program' "$RUNNER_TEMP/output" | grep -viE 'podman|docker|busybox|systemd|celery|gunicorn|pymemcache|certutil|valkey|mysql'
