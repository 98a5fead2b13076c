#!/usr/bin/env bash
# Kills a process in each of 100 real jobs, and then simulates 10,000 seeds of faults.
#
# Usage: tools/soak.sh [KILLS [SEEDS]]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

kills=${1:-100}
seeds=${2:-10000}
[[ $# -le 2 && $kills =~ ^[1-9][0-9]*$ && $seeds =~ ^[1-9][0-9]*$ ]] ||
  die "Usage: tools/soak.sh [KILLS [SEEDS]]"

set_up
bazel build //tests/cluster:kill_test //tests/simulation:simulation_test
log=$(mktemp)
trap 'rm -f "$log"' EXIT
cd bazel-bin
status=0

ROWHOUSE_KILLS=$kills tests/cluster/kill_test --gtest_filter='Seed/SyncKill.*' --gtest_color=no |
  tee "$log" || status=1
same=$(grep -c '^\[       OK \]' "$log" || true)

simulation=passed
SIMULATION_SEEDS=$seeds tests/simulation/simulation_test || { simulation=FAILED && status=1; }

echo "Kills: $same of $kills jobs ended with the unbroken run's bytes"
echo "Simulation of $seeds seeds: $simulation"
exit "$status"
