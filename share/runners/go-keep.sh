# shellcheck shell=sh
# For "go test -exec": in place of running a package's test program, keeps it and lists its tests.
# The lines of the list are the import path, the folder, and whatever the program prints.
set -eu
kept=$(mktemp -d "$SOONER_KEPT/XXXXXXXX")
cp "$1" "$kept/program"
{
	go list -e -f '{{.ImportPath}}' .
	pwd
	"$1" -test.list .
} >"$kept/list"
