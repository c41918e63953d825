#!/usr/bin/env bash
# cargo starts this in place of each test program and, as "rustdoc", of the doc tests. It notes the
# folder, words and environment in $SOONER_KEPT. Other shells drop names like CARGO_BIN_EXE_my-tool.
set -eu
if [[ $0 == */rustdoc ]]; then
	set -- "$SOONER_RUSTDOC" "$@"
	[[ " $* " == *' --test '* ]] || exec "$@"
fi
number=0
while [ -e "$SOONER_KEPT/$number.words" ]; do
	number=$((number + 1))
done
printf '%s\0' "$PWD" "$@" >"$SOONER_KEPT/$number.words"
exec env -0 >"$SOONER_KEPT/$number.environment"
