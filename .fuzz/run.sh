#!/usr/bin/env bash
# Fuzzes every parser at once, for so many seconds. It needs `cargo install --locked cargo-fuzz`.
# Each starts from .fuzz/corpus/NAME, which the tests fill with their samples.
set -euo pipefail
cd "$(dirname "$0")/.."
WAYPOST_CORPUS=$PWD/.fuzz/corpus cargo test --test cli corrupting
# A second pass of optimising would take minutes.
export CARGO_PROFILE_RELEASE_LTO=off
build=(--fuzz-dir .fuzz --sanitizer none --codegen-units 4)
cargo fuzz build "${build[@]}"
cargo fuzz list --fuzz-dir .fuzz | xargs -P 0 -I {} \
  cargo fuzz run "${build[@]}" {} -- \
  -max_total_time="${1:-600}" -timeout=60 -rss_limit_mb=1024 -verbosity=0
