#!/usr/bin/env bash
# Plays the real Nexuiz server on each map: with the waypoints that people placed, and with generated ones.
# Its arguments go to `nexuiz-match score`, as in `--matches 6 --seed 101`.
set -euo pipefail
cd "$(dirname "$0")/.."
shared=${WAYPOST_SHARED:-../shared}
cargo build --release --quiet
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

for walk in "$shared"/data/nexuiz/*.walk; do
  map=$(basename "$walk" .walk)
  target/release/waypost generate "${walk%.walk}.bsp" --class nexuiz --waypoints "$work/$map.toml" >/dev/null
  target/release/waypost convert "$work/$map.toml" "$work/$map.waypoints" --level "${walk%.walk}.bsp" --json >/dev/null
  "$shared/tools/nexuiz-match" score "$map" "$@" >>"$work/placed" &
  "$shared/tools/nexuiz-match" score "$map" --waypoints "$work/$map.waypoints" "$@" >>"$work/generated"
  wait $!
done

for side in placed generated; do
  cat "$work/$side"
  awk -F '[:,}]' -v side="$side" '{ items += $4; stalls += $6 }
    END { printf "%s: items_reached %.3f, time_stalled %.3f\n", side, items / NR, stalls / NR }' "$work/$side"
done
