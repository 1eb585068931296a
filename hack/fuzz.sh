#!/bin/sh
# Runs each fuzz target for the given time. go test takes only one at once.
set -eu
cd "$(dirname "$0")/.."
git grep -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=: read -r file target; do
	go test -run '^$' -fuzz "^${target#func }\$" -fuzztime "${1:-30s}" "./$(dirname "$file")"
done
