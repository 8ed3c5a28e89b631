#!/usr/bin/env bash
# Usage: regenerate.sh [PROGRAM.pl ...]
# Writes SWI-Prolog's output for each NAME.pl to NAME.out, with NAME.in as stdin if it exists.
set -euo pipefail

(($#)) || set -- "$(dirname "${BASH_SOURCE[0]}")"/*.pl
status=0
for program; do
  input=${program%.pl}.in
  [[ -f $input ]] || input=/dev/null
  # Any output on stderr indicates an error in the program.
  if ! errors=$(LC_ALL=C.UTF-8 TZ=UTC timeout 10 swipl -q -f none -t halt "$program" \
    2>&1 <"$input" >"${program%.pl}.out") || [[ -n $errors ]]; then
    echo "$program: $errors" >&2
    status=1
  fi
done
exit $status
