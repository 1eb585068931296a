#!/bin/sh
# Judges one commit of a Karmada checkout for git bisect. In the checkout:
#
#   git bisect start BAD GOOD
#   git bisect run /path/to/bisect.sh [--fixed] SCENARIO [flags of fedrig run]
#
# --fixed looks for the commit that ended a fault: start with FIXED BROKEN.
# Exit status: 0 old behaviour, 1 new behaviour, 125 skip this commit, 255 stop bisecting.
set -u

fedrig=${FEDRIG:-fedrig}
passes=0 fails=1 skip=125 abort=255

if [ "${1:-}" = --fixed ]; then
	passes=1 fails=0
	shift
fi
if [ $# -eq 0 ]; then
	echo "usage: git bisect run $0 [--fixed] SCENARIO [flags of fedrig run]" >&2
	exit $abort
fi
# A scenario that cannot be read, or no fedrig, would be the same at every commit.
"$fedrig" lint --trust "$1" >/dev/null || exit $abort

out=$(mktemp -d) || exit $abort
trap 'rm -rf "$out"' EXIT
trap 'exit $abort' INT TERM

"$fedrig" run "$@" --karmada "$PWD" --out "$out"
status=$?

has() { grep -Eq "\"status\": *\"($1)\"" "$out/result.json"; }

if [ ! -f "$out/result.json" ]; then
	# Nothing ran: the commit does not build (3), or the command is wrong.
	[ $status -eq 3 ] && exit $skip
	exit $abort
fi
# By status and not by exit status, which is 0 for a known issue and for a skipped scenario.
has 'failed|known' && exit $fails
has 'error|skipped' && exit $skip
exit $passes
