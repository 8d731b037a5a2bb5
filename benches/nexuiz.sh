#!/usr/bin/env bash
# Plays the real Nexuiz server on each map that it ships with waypoints: with those, and with generated ones.
# The arguments are the seeds, one for each match. SIDES=placed or SIDES=generated plays one side alone.
set -euo pipefail
cd "$(dirname "$0")/.."
match=${WAYPOST_SHARED:-../shared}/tools/nexuiz-match
pack=${NEXUIZ_DIR:-/usr/share/games/nexuiz}/data/data.pk3
target=${CARGO_TARGET_DIR:-target}
waypost=${WAYPOST:-$target/release/waypost}
[[ -n ${WAYPOST:-} ]] || cargo build --release --quiet
(($#)) || set -- 101 102
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# The same game, files and seed give the same match, so no match is played twice.
cache=$target/nexuiz-scores/$(cat "$match" "$pack" | cksum | cut -d ' ' -f 1)
mkdir -p "$cache"

# Takes the files' name in the cache, the map, the seed, and more arguments for the match.
score() {
  local saved=$cache/$2-$1-$3.json
  if [[ ! -e $saved ]]; then
    nice "$match" score "$2" --matches 1 --seed "$3" "${@:4}" >"$work/score"
    mv "$work/score" "$saved"
  fi
  awk -F '[:,}]' '{ print $4, $6 }' "$saved"
}

placed() {
  for seed in "${@:2}"; do score placed "$1" "$seed"; done
}

generated() {
  local graph=$work/$1.toml points=$work/$1.waypoints sum
  "$waypost" generate "$pack/$1" --class nexuiz --waypoints "$graph" >/dev/null
  "$waypost" convert "$graph" "$points" --level "$pack/$1" --json >/dev/null
  sum=$(cat "$points"* | cksum | cut -d ' ' -f 1)
  for seed in "${@:2}"; do score "$sum" "$1" "$seed" --waypoints "$points"; done
}

read -ra sides <<<"${SIDES:-placed generated}"
echo "The share of items reached, and of time stalled, for: ${sides[*]}"
for map in $(unzip -Z1 "$pack" 'maps/*.waypoints' | xargs basename -s .waypoints); do
  printf '%-21s' "$map"
  for side in "${sides[@]}"; do
    "$side" "$map" "$@" | awk '{ items += $1; stalls += $2 } END { printf "   %.3f %.3f", items / NR, stalls / NR }'
  done
  echo
done | tee "$work/table"
awk '{ for (i = 2; i <= NF; i++) sums[i] += $i }
  END { printf "%-21s", "mean"; for (i = 2; i < NF; i += 2) printf "   %.3f %.3f", sums[i] / NR, sums[i + 1] / NR; print "" }' "$work/table"
