#!/usr/bin/env bash
# cargo starts this in place of rustc, for the workspace's own crates. Unlike RUSTFLAGS, it leaves
# the project's flags in force. Other shells drop names like CARGO_BIN_EXE_my-tool.
exec ${SOONER_WRAPPER:+"$SOONER_WRAPPER"} "$@" -C instrument-coverage
