#!/usr/bin/env bash
# bench-results.sh PHASESCAN [SIDE...]: time export and plot on square grids of the
# Curie-Weiss example (8 columns), and on a block-model sweep (23) in which every point is detectable. Needs GNU time.
set -euo pipefail

phasescan=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/curie-weiss" ./examples/plugins/curie-weiss

# measure SWEEP POINTS LABEL ARGS...
measure() {
  local sweep=$1 points=$2 label=$3
  shift 3
  env time -o "$work/time" -f '%e %U %S %M' "$phasescan" "$@" 2>"$work/log" || { cat "$work/log" >&2; exit 1; }
  awk -v sweep="$sweep" -v points="$points" -v label="$label" '{
    printf "%-12s %9d  %-15s %7.2f %7.2f %9.2f %6d\n", sweep, points, label, $1, $2 + $3, points / ($1 + 0.005) / 1e6, $4 / 1024
  }' "$work/time"
  rm -f "$work"/out.*
}

# results SWEEP POINTS COLUMN RUN-ARGS...
results() {
  local sweep=$1 points=$2 column=$3 dir=$work/run
  shift 3
  measure "$sweep" "$points" run run "$@" --out "$dir"
  for format in npz parquet csv; do
    measure "$sweep" "$points" "export $format" export "$dir" -o "$work/out.$format"
  done
  measure "$sweep" "$points" "plot png" plot "$dir" -o "$work/out.png"
  measure "$sweep" "$points" "plot heat pdf" plot "$dir" -o "$work/out.pdf" --value "$column"
  rm -rf "$dir"
}

printf '%-12s %9s  %-15s %7s %7s %9s %6s\n' sweep points command 'wall s' 'CPU s' 'Mrows/s' MB
(($#)) || set -- 1000 3163
for side; do
  results curie_weiss $((side * side)) m curie_weiss T=0.1..2:"$side" J=0..1.3:"$side" --plugin "$work/curie-weiss"
done
results sbm 500000 overlap sbm c=3..6:500 snr=1.1..2.5:1000
