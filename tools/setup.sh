# shellcheck shell=bash
# Sourced by the other scripts: enters the workspace, and installs what is missing.

SCRIPT=$(realpath -- "$0")
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

readonly CACHE=$HOME/.cache/rowhouse
PYTHON=/usr/bin/python3
BAZEL=()
read -ra BAZEL_OPTIONS <<<"${ROWHOUSE_BAZEL_OPTIONS:-}"

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Prints the calling script's opening comment and exits, if its first argument asks for help.
offer_help() {
  [[ ${1:-} == --help || ${1:-} == -h ]] || return 0
  sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \?//p' "$SCRIPT"
  exit
}

# Runs a command that fills the cache, while no other script does.
locked() {
  mkdir -p "$CACHE" || die "Rowhouse keeps what it installs and builds in $CACHE; set HOME to a folder of yours"
  exec 9>"$CACHE/lock"
  flock 9
  "$@" 9>&-
  exec 9>&-
}

# shellcheck source=tools/setup/apt.sh
source tools/setup/apt.sh
# shellcheck source=tools/setup/conda.sh
source tools/setup/conda.sh

bazel() {
  local startup=() options=()
  while [[ $# -gt 1 && $1 == -* ]]; do startup+=("$1") && shift; done
  case $1 in build | test | run | coverage | cquery | aquery | info | clean) options=("${BAZEL_OPTIONS[@]}") ;; esac
  "${BAZEL[@]}" "${startup[@]}" "$1" "${options[@]}" "${@:2}"
}

# From now on, this script and those that it starts build with the packages of $1: system or conda.
use_packages() {
  export ROWHOUSE_PACKAGES=$1
  if [[ $1 == conda ]]; then conda_activate; else BAZEL=("$(find_bazel)"); fi
}

# Uses what is installed already for the needs given, or fails.
use_installed() {
  if [[ ${ROWHOUSE_PACKAGES:-} != conda && -z $(missing_among "$@") ]]; then
    use_packages system
  else
    [[ ${ROWHOUSE_PACKAGES:-} != system ]] && conda_is_installed && use_packages conda
  fi
}

# Meets the needs given: by what is installed, else by apt, else by conda-forge. ROWHOUSE_PACKAGES,
# if it is set, rules one source out.
provide_toolchain() {
  local missing variable wanted=${ROWHOUSE_PACKAGES:-} APT_TROUBLE="ROWHOUSE_PACKAGES rules it out"
  [[ $wanted =~ ^(|system|conda)$ ]] || die "ROWHOUSE_PACKAGES=$wanted: give system or conda, or unset it"
  for variable in WNSEARCHDIR=data.noun FASHION_MNIST_DIR=train-images-idx3-ubyte.gz; do
    local name=${variable%=*} file=${variable#*=}
    [[ -z ${!name:-} || -e ${!name}/$file ]] || die "$name=${!name}: it has no $file; correct it, or unset it"
  done
  use_installed "$@" && return
  mapfile -t missing < <(missing_among "$@")
  if [[ $wanted != conda ]] && apt_install "${missing[@]}"; then
    use_installed "$@" && return
    APT_TROUBLE="after it has run, these are still missing: $(missing_among "$@" | xargs)"
  fi
  echo "apt cannot provide the compiler and libraries: $APT_TROUBLE" >&2
  if [[ $wanted != system ]] && conda_can_serve && is_present find_conda; then
    locked conda_install
    use_packages conda
    return
  fi
  local advice=("Get them in one of these ways, and run this again:")
  if ! conda_can_serve; then
    advice+=("- Use an x86-64 Linux with glibc 2.28 or later, where conda-forge can provide them.")
  elif [[ $wanted != system ]]; then
    advice+=("- Install micromamba (https://mamba.readthedocs.io), mamba or conda. That needs no root, and this"
      "  script then fetches the rest.")
  fi
  [[ $wanted == conda ]] ||
    advice+=("- On Debian 12 or 13, run as root:" "    apt-get update && apt-get install ${missing[*]}")
  die "${advice[@]}"
}

# For building, the demo and the C++ tests.
set_up() {
  provide_toolchain "${BUILD_NEEDS[@]}" "$DEMO_NEED" "${OTHER_NEEDS[@]}"
  provide_data WNSEARCHDIR FASHION_MNIST_DIR
}

make_venv() {
  local venv=$CACHE/$1
  cmp -s "$2" "$venv/installed.txt" && [[ -x $venv/bin/python ]] && return
  [[ $PYTHON != /usr/bin/python3 ]] || provide python3-venv=has_venv
  "$PYTHON" -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --requirement "$2"
  cp "$2" "$venv/installed.txt"
}

# Makes the virtual environment $CACHE/$1 hold the packages that the file $2 pins.
provide_venv() { locked make_venv "$@"; }

make_python() {
  local home=$CACHE/python needs=tests/python/requirements.txt
  cmp -s "$needs" "$home/installed.txt" && return
  if is_present find_conda; then
    conda_create "$home" python=3.11 pip pytorch-cpu=2.13.0
    "$home/bin/pip" install --quiet --requirement "$needs"
    cp "$needs" "$home/installed.txt"
  else
    make_venv python "$needs"
  fi
}

# Makes $CACHE/python a Python with PyTorch and all else that the package's tests need. It has
# conda-forge's CPU build; or without a conda, PyPI's far larger one.
provide_python() { locked make_python; }
