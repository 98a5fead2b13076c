# shellcheck shell=bash
# Sourced by the scripts beside it, which need root. They run in a lab: new namespaces with no way
# to any network, whose processes, links and mounts all end with the script.

# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/setup.sh"

# The hosts' addresses are from a range that is kept for examples.
readonly NET=192.0.2
readonly PASSES=6
readonly TRAINING=(--train_dir=ids/train_data --vocab_text_path=ids/vocab_text.txt
  --vocab_tag_path=ids/vocab_tag.txt --optimizer=adagrad --base_lr=0.05 --hid_dim=64
  "--pass_num=$PASSES" --print_batch=1000)
hosts=0
checks=0

# Installs the needs given, builds unless ROWHOUSE_PROGRAM names a binary, and starts the script
# again in the lab. There it returns, in a folder with data and the model that `launch` trains.
enter_lab() {
  if (($$ != 1)); then
    ((EUID == 0)) || die "This needs root, to make namespaces."
    provide iproute2=ip procps=pgrep 'wordnet-base=/usr/share/wordnet/data.verb' "$@"
    if [[ -z ${ROWHOUSE_PROGRAM:-} ]]; then
      set_up
      bazel build --noshow_progress //:rowhouse
    fi
    LAB=$(mktemp -d)
    trap 'rm -rf "$LAB"' EXIT
    install -D "${ROWHOUSE_PROGRAM:-bazel-bin/rowhouse}" "$LAB/bin/rowhouse"
    chmod 755 "$LAB"
    export LAB SOURCE=$PWD PATH=$LAB/bin:$PATH
    timeout --foreground --signal=KILL 900 \
      unshare --net --mount --uts --pid --kill-child --mount-proc "tests/deploy/${0##*/}"
    exit
  fi
  trap 'exit 1' INT TERM
  cd "$LAB" || exit
  mount -t tmpfs tmpfs /run
  hostname lab
  echo '127.0.0.1 localhost lab' >hosts
  mount --bind hosts /etc/hosts
  ip link set lo up
  mkdir data
  cd data || exit
  # WordNet's verbs: each gloss is tagged with its lexicographer's category.
  awk -F ' [|] ' '/^[0-9]/ { print "__label__" substr($1, 10, 2), $2 }' \
    /usr/share/wordnet/data.verb >verbs.txt
  run rowhouse prepare --input=verbs.txt --out=ids
  run rowhouse launch --pservers=2 --trainers=2 "${TRAINING[@]}" --model_dir=launched
}

fail() {
  tail -n 12 "$LAB"/*.log >&2
  die "FAILED: $1"
}

pass() { echo "ok $((++checks)): $1"; }

# Runs a command that must succeed.
run() { "$@" >"$LAB/last.log" 2>&1 || fail "$*"; }

# Repeats a command until it succeeds, for two minutes at most.
await() {
  local end=$((SECONDS + 120))
  until "$@" &>/dev/null; do
    ((SECONDS < end)) || fail "waited in vain for: $*"
    sleep 0.05
  done
}

# The model in the folder $1 must be the one that `launch` trained.
expect_same_bytes() {
  cmp "$1/epoch_$PASSES/weights.safetensors" "launched/epoch_$PASSES/weights.safetensors" ||
    fail "$2"
  pass "$2"
}

expect_midway() {
  [[ -e $1/epoch_1 && ! -e $1/epoch_$PASSES ]] || fail "$1 is not in the middle of its training"
}

# Makes a network namespace of each name, joined to the others by a link of that name.
add_hosts() {
  local name
  if ((hosts == 0)); then
    ip link add switch type bridge
    ip address add "$NET.254/24" dev switch
    ip link set switch up
  fi
  for name; do
    hosts=$((hosts + 1))
    ip netns add "$name"
    ip link add "$name" type veth peer name eth0 netns "$name"
    ip link set "$name" master switch up
    ip -n "$name" address add "$NET.$hosts/24" dev eth0
    ip -n "$name" link set eth0 up
    ip -n "$name" link set lo up
    echo "$NET.$hosts $name" >>"$LAB/hosts"
  done
  # `on HOST COMMAND...`. As on Debian, a host's own name means loopback to itself.
  cat >"$LAB/bin/on" <<'END'
#!/bin/bash
exec ip netns exec "$1" unshare --uts bash -ec '
  hostname "$1"
  own=$(mktemp -p "$LAB")
  sed "s/^[0-9.]* $1$/127.0.1.1 $1/" /etc/hosts >"$own"
  mount --bind "$own" /etc/hosts
  exec "${@:2}"' - "$@"
END
  chmod +x "$LAB/bin/on"
}
