#!/usr/bin/env bash
# Checks that what one build of Rowhouse writes opens in another, with other library versions.
#
# Usage: exchange.sh write|read ROWHOUSE FOLDER
set -euo pipefail
# shellcheck source=tests/package/checks.sh
source "$(dirname "$0")/checks.sh"

PROGRAM=$(realpath "$2")
rowhouse() { "$PROGRAM" "$@"; }
mkdir -p "$3"
cd "$3"

# Each job's flags, and what its model is asked.
declare -rA JOBS=(
  [tagger]='--input=texts.csv'
  [tiered]='--input=texts.csv --disk_dir=tier --cache_gb=0.0001'
  [clicks]='--input=clicks.csv --network=deepfm --tag_column=clicked'
)
declare -rA QUESTIONS=([tagger]=lines.txt [tiered]=lines.txt [clicks]=clicks.csv)

launch() {
  local flags
  read -ra flags <<<"${JOBS[$1]}"
  rowhouse launch --pservers=2 --trainers=2 "${flags[@]}" --snapshot_dir="$1.snapshots" --model_dir="$1"
}

answers() { rowhouse predict --model_dir="$1" "${QUESTIONS[$1]}"; }

# A line ends in a score, which builds may round differently.
expect_same_answers() {
  answers "$1" | paste - "$1.answers" | awk -F '\t' '
    NF % 2 || (NF == 4 && $1 != $3) || ($(NF / 2) - $NF) ^ 2 > 1e-6 { wrong = 1 }
    END { exit wrong || NR < 400 }' || fail "$1 gives other answers"
}

write_all() {
  local row job
  for row in {1..400}; do
    echo "topic$((row % 3)),word$((row % 3)) other$((row % 7)) rare$row"
  done | sed '1i label,text' >texts.csv
  cut -d, -f2 texts.csv >lines.txt
  for row in {1..400}; do echo "$((row % 4 == 0)),u$((row % 20)),i$((row % 8))"; done |
    sed '1i clicked,user,item' >clicks.csv
  for job in "${!JOBS[@]}"; do
    launch "$job" >"$job.log" 2>&1 || fail "$job: $(cat "$job.log")"
    answers "$job" >"$job.answers"
  done
}

read_all() {
  local job
  for job in "${!JOBS[@]}"; do
    expect_same_answers "$job"
    rowhouse inspect "$job.snapshots" >/dev/null
    # A job that has finished saves its model again, from its last snapshot.
    mv "$job" "$job.first"
    launch "$job" >"$job.log" 2>&1 || fail "$job: $(cat "$job.log")"
    grep -q 'resuming from the snapshot' "$job.log" || fail "$job did not resume"
    cmp "$(printf '%s\n' "$job"/epoch_*/weights.safetensors | sort -V | tail -n 1)" \
      "$(printf '%s\n' "$job".first/epoch_*/weights.safetensors | sort -V | tail -n 1)"
  done
}

"$1_all"
echo "exchange: $1 $3 passed"
