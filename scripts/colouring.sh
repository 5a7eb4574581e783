#!/usr/bin/env bash
# colouring.sh PHASESCAN: the refined thresholds of planted 5-colouring must cover the
# published ones (arXiv:1109.3041), given to two decimals, and the exact one at 16.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" run potts q=5 epsilon=colouring population=10000 c=12..17:6 --out "$work/run"
awk -F, '
  BEGIN { want["spinodal"] = 12.84; want["first_order"] = 13.23; want["kesten_stigum"] = 16 }
  NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
  {
    c = $column["c"]; error = $column["error"]; rounding = $1 == "kesten_stigum" ? 0 : 0.005
    good = ($1 in want) && (c - want[$1])^2 <= (error + rounding)^2 && error < 0.1
    printf "%-14s %.6f ± %-8s %s\n", $1, c, error, good ? "ok" : "WRONG"
    found += good
  }
  END { exit !(found == 3 && NR == 4) }
' "$work/run/boundaries.csv"
