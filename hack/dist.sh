#!/bin/sh
# Builds the release archives into dist/. The suite and the locks are inside each program.
# PLATFORMS narrows it, and DIST names another folder.
set -eu
cd "$(dirname "$0")/.."
version=$(git describe --tags --always --dirty 2>/dev/null || echo devel)
dist=${DIST:-dist}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$dist"

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	name=fedrig-$version-${platform%/*}-${platform#*/}
	mkdir "$work/$name"
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath \
		-ldflags "-s -w -X github.com/fedrig/fedrig/internal/cli.version=$version" -o "$work/$name/fedrig" ./cmd/fedrig
	cp -R LICENSE README.md docs "$work/$name"
	tar -czf "$dist/$name.tar.gz" -C "$work" "$name"
	echo "$dist/$name.tar.gz"
done

cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum ./*.tar.gz; else shasum -a 256 ./*.tar.gz; fi >SHA256SUMS
