# shellcheck shell=bash
# Sourced by the other scripts: enters the workspace, and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

readonly CACHE=$HOME/.cache/rowhouse
PYTHON=/usr/bin/python3
BAZEL=()
read -ra BAZEL_OPTIONS <<<"${ROWHOUSE_BAZEL_OPTIONS:-}"

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Runs a command that fills the cache, while no other script does.
locked() {
  mkdir -p "$CACHE"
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
  local options=()
  case $1 in build | test | run | coverage | cquery | aquery | info | clean) options=("${BAZEL_OPTIONS[@]}") ;; esac
  "${BAZEL[@]}" "$1" "${options[@]}" "${@:2}"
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
  local missing wanted=${ROWHOUSE_PACKAGES:-}
  [[ $wanted =~ ^(|system|conda)$ ]] || die "ROWHOUSE_PACKAGES=$wanted: give system or conda, or unset it"
  use_installed "$@" && return
  mapfile -t missing < <(missing_among "$@")
  if [[ $wanted != conda ]] && apt_serves "${missing[@]}"; then
    apt_install "${missing[@]}"
    use_installed "$@" && return
  fi
  if [[ $wanted != system ]] && conda_can_serve && is_present find_conda; then
    locked conda_install
    use_packages conda
    return
  fi
  local advice=("Rowhouse needs a compiler and libraries. Get them in one of these ways, and run this again:")
  if ! conda_can_serve; then
    advice+=("- Use an x86-64 Linux with glibc 2.28 or later, where conda-forge can provide them.")
  elif [[ $wanted != system ]]; then
    advice+=("- Install micromamba, mamba or conda. That needs no root, and this script then fetches the rest.")
  fi
  [[ $wanted == conda ]] ||
    advice+=("- On Debian 12 or 13, run as root:" "    apt-get update && apt-get install ${missing[*]}")
  die "${advice[@]}"
}

# For building, the demo and the C++ tests. conda-forge's toolchain comes without their data.
set_up_toolchain() { provide_toolchain "${BUILD_NEEDS[@]}" "${OTHER_NEEDS[@]}"; }

set_up() {
  set_up_toolchain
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
