#!/usr/bin/env bash
# Runs the benchmarks of docs/performance.md, or those named. Each writes its figures to OUT/NAME.txt,
# and its rounds to OUT/NAME.log. That page has their names, and what they need.
#
# DATA has a folder for each data set. BENCH_PYTHON is a Python with Rowhouse's wheel and the peers
# of tools/bench/requirements.txt. BENCH_CORE is the core to use, by default the last.
#
# Usage: tools/bench/all.sh DATA OUT [NAME...]
# shellcheck disable=SC2317  # The functions are called by name.
set -euo pipefail
readonly CALLER=$PWD
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"

offer_help "$@"
(($# >= 2)) || die "Usage: $0 DATA OUT [NAME...]"
DATA=$(cd "$CALLER" && realpath -m "$1")
OUT=$(cd "$CALLER" && realpath -m "$2")
[[ -d $DATA ]] || die "$1: no such folder; give one with a folder for each data set"
PEERS=$(cd "$CALLER" && type -P "${BENCH_PYTHON:-python3}") || die "BENCH_PYTHON=${BENCH_PYTHON:-}: no such program"
[[ $PEERS == /* ]] || PEERS=$CALLER/$PEERS

readonly SOURCE=$PWD CORE=${BENCH_CORE:-$(($(nproc) - 1))}
readonly IMAGES=${FASHION_MNIST_DIR:-/usr/share/datasets/fashion-mnist}

script() { "$PEERS" -B "$SOURCE/tools/bench/$1.py" "${@:2}"; }
compare() { script "$@" "--core=$CORE"; }

program() { taskset --cpu-list "$CORE" "$SOURCE/bazel-bin/$1" "${@:2}"; }

# Runs a command with a loopback device of its own, which no other traffic crosses.
# shellcheck disable=SC2016  # It is the inner shell's.
in_own_network() { unshare -rn sh -c 'ip link set lo up && "$@"' - "$@"; }

# Prints a command of Rowhouse, its summary, and its largest process's memory.
summarize() {
  echo "rowhouse $*"
  rm -rf model
  command time --format='Peak memory: %M KiB' --output=memory \
    taskset --cpu-list "$CORE" rowhouse "$@" --model_dir=model --summary=summary.json >log
  "$PEERS" -c 'import json
summary = json.load(open("summary.json"))
print({name: value for name, value in summary.items() if name not in ("history", "settings")})
print(*summary["history"][-3:], sep="\n")'
  cat memory
}

prepare_ag_news() {
  rowhouse prepare --input="$DATA/ag_news/train" --test_input="$DATA/ag_news/test.csv" \
    --tokenizer=benchmark --out=ag >&2
}

# Writes AG News' test rows as fastText's lines, and as bare texts.
write_ag_news_lines() {
  "$PEERS" -c 'import csv, sys
for label, *texts in csv.reader(open(sys.argv[1])):
    print("__label__" + label, *texts)' "$DATA/ag_news/test.csv" >lines.txt
  cut -d' ' -f2- lines.txt >texts.txt
}

bench_taggers() { compare compare_taggers "$DATA" --rounds=1; }

bench_tagger_uses() {
  script tagger_uses "$DATA" --sets banking77 clinc150 goemotions cooking germeval wisesight
}

bench_many_tags() { compare many_tags --rounds=1; }

bench_tagspace() {
  prepare_ag_news
  compare compare ag --rounds=2 --passes=3 --examples=10000
}

bench_tagspace_accuracy() {
  prepare_ag_news
  cd ag
  summarize train --test_dir=test_data
  local strategy
  for strategy in sync async ssp geo; do
    summarize launch --pservers=2 --trainers=2 --optimizer=adagrad --pass_num=3 --test_dir=test_data \
      --strategy="$strategy"
  done
}

bench_server_cost() {
  prepare_ag_news
  in_own_network "$PEERS" -B "$SOURCE/tools/bench/server_cost.py" ag "--core=$CORE"
}

bench_scaling() { program tools/bench/scaling_bench; }

bench_clicks() {
  local tables
  script write_r_tables . >tables
  mapfile -t tables <tables
  compare compare_clicks "$DATA/movielens:label:user,item" "$DATA/adult:income" "${tables[@]}"
}

bench_criteo() {
  script generate_clicks test.tsv 100000 --seed=2
  script generate_clicks train.tsv 1000000
  compare compare_clicks --criteo train.tsv test.tsv
  summarize launch --pservers=2 --trainers=2 --network=deepfm --input=train.tsv --test_input=test.tsv
  script generate_clicks train.tsv 10000000
  compare compare_clicks --criteo train.tsv test.tsv --rounds=1
}

bench_serving() {
  write_ag_news_lines
  compare compare_serving lines.txt
}

bench_embeddings() { compare compare_embeddings; }

bench_python() {
  write_ag_news_lines
  rowhouse train --input="$DATA/ag_news/train" --model_dir=model >&2
  compare compare_python model texts.txt "$DATA/movielens"
}

bench_servers() { compare compare_servers --seconds=1 --huge; }

bench_encryption() {
  rowhouse keygen --key_dir=keys >&2
  for _ in 1 2 3; do
    program rowhouse bench sparse --seconds=2 --json
    program rowhouse bench sparse --seconds=2 --json --key_dir=keys
  done
}

bench_snapshots() { for _ in 1 2 3; do rowhouse bench snapshot --keys=10000000 --json; done; }

bench_tier() { compare compare_tier . --rows=5000000 --seconds=10; }

bench_tier_size() { compare compare_tier . --large=500000000; }

bench_log() { compare compare_log; }

bench_fedavg() { compare compare_fedavg "$DATA/mnist" --python="$PEERS"; }

bench_fedavg_rounds() {
  local job=(simulate --strategy=fedavg --data_dir="$DATA/mnist" --batch_size=10 --base_lr=0.1)
  local paper=("${job[@]}" --trainers=100 --cohort=10 --rounds=700)
  summarize "${paper[@]}" --target_accuracy=0.97
  summarize "${paper[@]}" --target_accuracy=0.97 --partition=shards
  summarize "${paper[@]}" --target_accuracy=0.99 --network=cnn --local_epochs=5
  summarize "${job[@]}" --trainers=1000 --cohort=10 --rounds=200
  summarize "${job[@]}" --trainers=1000 --cohort=100 --rounds=50
}

bench_privacy() {
  local private=(train --data_dir="$DATA/mnist" --dp_epsilon=3 --base_lr=2)
  summarize "${private[@]}" --network=softmax --batch_size=600 --pass_num=20
  summarize "${private[@]}" --network=mlp --batch_size=1200 --pass_num=30
}

bench_resnet() { script compare_resnet "$DATA/cifar10" --python="$PEERS"; }

bench_resnet_accuracy() {
  summarize train --network=resnet18 --data_dir="$DATA/cifar10" --batch_size=64 --optimizer=momentum \
    --base_lr=0.05 --warmup=0.1 --lr_decay --pass_num=3 --augment=false
}

bench_traffic() {
  local job=(simulate --data_dir="$IMAGES" --optimizer=momentum --batch_size=16 --base_lr=0.05
    --weight_decay=1e-4 --pass_num=20 --warmup=0.1 --lr_drops=0.8)
  summarize "${job[@]}" --trainers=35
  summarize "${job[@]}" --trainers=35 --push_fraction=0.01
  summarize "${job[@]}" --trainers=35 --push_fraction=0.01 --strategy=hierarchical --clusters=7
  summarize "${job[@]}" --trainers=20
  summarize "${job[@]}" --trainers=20 --strategy=gossip
}

bench_traffic_memory() {
  local job=(simulate --network=resnet18 --data_dir="$DATA/cifar10" --optimizer=momentum --base_lr=0.05
    --pass_num=1)
  summarize "${job[@]}" --batch_size=24 --trainers=35 --push_fraction=0.01
  summarize "${job[@]}" --batch_size=24 --trainers=35 --push_fraction=0.01 --strategy=hierarchical --clusters=7
  summarize "${job[@]}" --batch_size=42 --trainers=20 --strategy=gossip
}

bench_top_k() { program tools/bench/top_k_bench; }

# The difference of the two runs is ten passes, without the start.
bench_reader() {
  local passes
  for passes in 1 11; do
    # shellcheck disable=SC2016  # It is the inner shell's.
    in_own_network sh -ec 'rowhouse train --summary=summary.json "$@" >&2 &
      time --format="%U %S" --append --output=seconds rowhouse --role=reader "$@" >&2 || kill $!
      wait $!' - --reader_endpoints=127.0.0.1:7000 --network=softmax --data_dir="$DATA/cifar10" --augment \
      --batch_size=64 --pass_num="$passes"
  done
  "$PEERS" -c 'import json
short, long = (sum(map(float, line.split())) for line in open("seconds"))
images = json.load(open("summary.json"))["examples"] * 10 / 11
print(f"{images / (long - short):,.0f} images per CPU second of the reader")'
}

mapfile -t known < <(compgen -A function bench_ | cut -d_ -f2-)
names=("${@:3}")
((${#names[@]} > 0)) || names=("${known[@]}")
for name in "${names[@]}"; do
  [[ $(type -t "bench_$name") == function ]] || die "There is no benchmark $name; there are: ${known[*]}"
done

set_up
provide fasttext=fasttext iproute2=ip redis-server=redis-server time=time wrk=wrk
bazel build --noshow_progress //:rowhouse //tools/bench:{{embedding,redis,rows,scaling,top_k}_bench,zmq_floor}
PATH=$SOURCE/bazel-bin:$PATH
mkdir -p "$OUT"
scratch=$(mktemp -d -p "$OUT")
trap 'rm -rf "$scratch"' EXIT
status=0
for name in "${names[@]}"; do
  start=$SECONDS
  mkdir "$scratch/$name"
  # In the background, since a shell ignores `set -e` on the left of `||`.
  (cd "$scratch/$name" && "bench_$name") >"$OUT/$name.txt" 2>"$OUT/$name.log" &
  wait $! || { status=1 && echo "$name failed; see $OUT/$name.log" >&2; }
  rm -rf "${scratch:?}/$name"
  echo "$name: $((SECONDS - start)) s"
done
exit "$status"
