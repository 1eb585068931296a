name: Set up fedrig
description: Installs Go, and restores or builds the programs of one Karmada release.
inputs:
  karmada:
    description: The release to build.
    default: v1.18.2
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    # A branch is resolved anew at each run; the key only decides what there is to start from.
    - uses: actions/cache@v4
      with:
        path: ~/.cache/fedrig
        key: programs-${{ runner.os }}-${{ runner.arch }}-${{ inputs.karmada }}-${{ hashFiles('fakeclusters/internal/binaries/**', 'Makefile') }}
        restore-keys: programs-${{ runner.os }}-${{ runner.arch }}-v1.18.2-
    - run: go run ./cmd/fedrig prepare --karmada "$KARMADA"
      shell: bash
      env:
        KARMADA: ${{ inputs.karmada }}
