# shellcheck shell=sh
# For "go test -exec": in place of running a package's test program, keeps it, with the arguments
# and the surroundings that go would give it.
set -eu
kept=$(mktemp -d "$SOONER_KEPT/XXXXXXXX")
ln "$1" "$kept/program" 2>/dev/null || cp "$1" "$kept/program"
shift
printf '%s\0' "$(go list -e -f '{{.ImportPath}}{{context.ReleaseTags}}' .)" "$(pwd)" "$PATH" "$@" \
	>"$kept/facts"
