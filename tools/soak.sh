#!/usr/bin/env bash
# Kills a process in each of 100 real jobs, and 1,000 durable servers under pushes, and then simulates
# 10,000 seeds of faults.
#
# Usage: tools/soak.sh [KILLS [SEEDS [SERVER_KILLS]]]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

kills=${1:-100}
seeds=${2:-10000}
server_kills=${3:-1000}
[[ $# -le 3 && "$kills $seeds $server_kills " =~ ^([1-9][0-9]*\ ){3}$ ]] ||
  die "Usage: tools/soak.sh [KILLS [SEEDS [SERVER_KILLS]]]"

set_up
bazel build //tests/cluster:{kill,serve}_test //tests/simulation:simulation_test
log=$(mktemp)
trap 'rm -f "$log"' EXIT
cd bazel-bin
status=0

ROWHOUSE_KILLS=$kills tests/cluster/kill_test --gtest_filter='Seed/SyncKill.*' --gtest_color=no |
  tee "$log" || status=1
same=$(grep -c '^\[       OK \]' "$log" || true)

counts=exact
ROWHOUSE_KILLS=$server_kills tests/cluster/serve_test --gtest_filter='DurableServers.*' ||
  { counts=WRONG && status=1; }

simulation=passed
SIMULATION_SEEDS=$seeds tests/simulation/simulation_test || { simulation=FAILED && status=1; }

echo "Kills: $same of $kills jobs ended with the unbroken run's bytes"
echo "Counts after $server_kills kills of durable servers: $counts"
echo "Simulation of $seeds seeds: $simulation"
exit "$status"
