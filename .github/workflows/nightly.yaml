name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  suite:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        karmada: [v1.18.2, v1.9.0, master]
        shard: [0, 1, 2]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
        with:
          karmada: ${{ matrix.karmada }}
      - run: make nightly KARMADA=${{ matrix.karmada }} SHARD=${{ matrix.shard }}/3 REPEAT=3
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.karmada }}-${{ matrix.shard }}
          path: out/nightly
          include-hidden-files: true
          retention-days: 2

  report:
    needs: suite
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: out/nightly
          merge-multiple: true
      - name: Restore the last night's result
        uses: actions/cache/restore@v4
        with:
          path: out/baseline
          key: baseline-${{ github.run_id }}
          restore-keys: baseline-
      - run: make nightly-report BASELINE=out/baseline
      - if: ${{ !cancelled() }}
        run: |
          cat out/nightly-report/summary.md >> "$GITHUB_STEP_SUMMARY"
          mkdir -p out/baseline
          cp out/nightly-report/result.json out/baseline
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: out/baseline
          key: baseline-${{ github.run_id }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: nightly-report
          path: out/nightly-report

  slow:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make e2e-slow

  kind:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - name: Raise the inotify limits, which several kind clusters exhaust
        run: sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=1048576
      - run: make e2e-kind
