#!/usr/bin/env bash
# unchanged-by.sh COMMAND...: fail if COMMAND changes or adds a file that git would track.
set -euo pipefail

snapshot() { git ls-files -z --cached --others --exclude-standard | xargs -0 sha256sum | sort -k 2; }

before=$(snapshot)
"$@"
if ! diff <(echo "$before") <(snapshot); then
  echo "\`$*\` changed the files above: commit them" >&2
  exit 1
fi
