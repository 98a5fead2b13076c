#!/usr/bin/env bash
# The TagSpace job under a real Slurm: one node on loopback, and then two in network namespaces.
# Installing Slurm's packages enables their services, which this script does not use.
set -euo pipefail
# shellcheck source=tests/deploy/lab.sh
source "$(dirname "$0")/lab.sh"
enter_lab munge=munged slurmctld=slurmctld slurmd=slurmd slurm-client=sbatch

add_hosts node1 node2
mkdir "$LAB/state" /run/munge
export SLURM_CONF=$LAB/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=lab
SlurmctldHost=lab($NET.254)
SlurmUser=root
StateSaveLocation=$LAB/state
SlurmdSpoolDir=$LAB/spool_%n
SlurmdPidFile=/run/slurmd_%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=lab NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
NodeName=node[1-2] CPUs=2 RealMemory=8000
PartitionName=one Nodes=lab Default=YES
PartitionName=two Nodes=node[1-2]
END
# Nothing here uses cgroups, and with this plugin slurmd leaves the machine's alone.
echo CgroupPlugin=cgroup/v1 >"$LAB/cgroup.conf"
mungekey --create --keyfile="$LAB/munge.key"
munged --foreground --force --key-file="$LAB/munge.key" --seed-file="$LAB/munge.seed" \
  &>"$LAB/munged.log" &
await munge --no-input
slurmctld -D &>"$LAB/slurmctld.log" &
slurmd -D -N lab &>"$LAB/lab.log" &
for node in node1 node2; do on "$node" slurmd -D -N "$node" &>"$LAB/$node.log" & done

all_idle() { [[ $(sinfo --noheader --Node --states=idle | wc -l) == 3 ]]; }
await all_idle

readonly COMMAND=(rowhouse --role=auto --pservers=2 "${TRAINING[@]}")
run srun --ntasks=4 "${COMMAND[@]}" --model_dir=srun
expect_same_bytes srun "srun on one node"

# Writes the job $1, and submits it with the options that follow.
submit() {
  [[ -e $1 ]] || run rowhouse job --format=slurm --out="$1" --pservers=2 --trainers=2 \
    --memory_gb=1 "${TRAINING[@]}" --snapshot_steps=500 --model_dir="$1_model"
  sbatch --quiet --wait --output="$LAB/$1.log" "${@:2}" "$1/job.sbatch" &
  submitted=$!
}

submit killed
await test -e killed_model/epoch_1
for victim in $(pgrep --exact rowhouse); do
  if grep -qxz SLURM_PROCID=1 "/proc/$victim/environ"; then break; fi
done
kill -KILL "$victim"
wait "$submitted" || fail "the batch job failed"
grep -q 'resuming from the snapshot' "$LAB/killed.log" || fail "the job did not roll back"
expect_same_bytes killed_model "sbatch on one node, with a server killed"

submit stopped
await test -e stopped_model/epoch_1
scancel --signal=TERM --name=stopped
! wait "$submitted" || fail "a stopped job counted as finished"
grep -q 'stopped by SIGTERM' "$LAB/stopped.log" || fail "the job took no last snapshot"
expect_midway stopped_model
submit stopped
wait "$submitted" || fail "the batch job failed"
expect_same_bytes stopped_model "sbatch, stopped as at its time limit and submitted again"

run rowhouse keygen --key_dir=keys
run srun --partition=two --ntasks=4 "${COMMAND[@]}" --key_dir=keys --model_dir=block
expect_same_bytes block "srun on two nodes"

submit spread --partition=two
wait "$submitted" || fail "the batch job failed"
expect_same_bytes spread_model "sbatch on two nodes"
