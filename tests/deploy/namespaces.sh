#!/usr/bin/env bash
# Two servers and two trainers on four hosts, which are network namespaces, with keys.
set -euo pipefail
# shellcheck source=tests/deploy/lab.sh
source "$(dirname "$0")/lab.sh"
enter_lab openmpi-bin=mpirun

readonly HOSTS=(server0 server1 trainer0 trainer1)
add_hosts "${HOSTS[@]}"

# Cuts the link of the host $1 for 10 seconds, in the middle of a job without snapshots.
train_through_a_cut() {
  local name pid pids=() model=cut_$1
  run rowhouse job --out="job_$1" --endpoints=server0:6000,server1:6000 --trainers=2 \
    "${TRAINING[@]}" --model_dir="$model"
  for name in "${HOSTS[@]}"; do
    on "$name" rowhouse train --job="job_$1/$name" --bind=0.0.0.0 &>"$LAB/$name.log" &
    pids+=($!)
  done
  await test -e "$model/epoch_1"
  ip link set "$1" down
  sleep 10
  expect_midway "$model"
  ip link set "$1" up
  for pid in "${pids[@]}"; do wait "$pid" || fail "a process failed"; done
  expect_same_bytes "$model" "the link of $1 is cut for 10 seconds"
}

train_through_a_cut server1
train_through_a_cut trainer0

# In the place of ssh.
cat >"$LAB/bin/remote" <<'END'
#!/bin/bash
exec on "$1" bash -c "${*:2}"
END
chmod +x "$LAB/bin/remote"
readonly ACROSS_HOSTS=(mpirun --allow-run-as-root --mca plm_rsh_agent remote --bind-to none
  --host "server0,server1,trainer0,trainer1" rowhouse --role=auto --pservers=2 "${TRAINING[@]}")

if "${ACROSS_HOSTS[@]}" &>"$LAB/last.log" || ! grep -q 'beyond loopback' "$LAB/last.log"; then
  fail "mpirun across hosts was not refused for lack of keys"
fi
pass "mpirun across hosts is refused without keys"

run rowhouse keygen --key_dir=keys
run "${ACROSS_HOSTS[@]}" --key_dir=keys --model_dir=mpirun
expect_same_bytes mpirun "mpirun across hosts"
