# shellcheck shell=bash
# Sourced by the other scripts: enters the workspace, and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

readonly CACHE=$HOME/.cache/rowhouse

# What building the command needs, as DEBIAN_PACKAGE=SIGN. The sign that it is there is a
# header, a file or a program, so that a copy installed in any other way counts too.
readonly BUILD_NEEDS=(
  'g++=g++'
  'bazel-bootstrap=find_bazel'
  'cppzmq-dev=<zmq.hpp>'
  'flatbuffers-compiler=flatc'
  'libcpp-httplib-dev=<httplib.h>'
  'libdnnl-dev=<oneapi/dnnl/dnnl.hpp>'
  'libeigen3-dev=<eigen3/Eigen/Core>'
  'libevent-dev=<event2/http.h>'
  'libflatbuffers-dev=<flatbuffers/flatbuffers.h>'
  'libfmt-dev=<fmt/format.h>'
  'libgoogle-glog-dev=<glog/logging.h>'
  'libhwy-dev=<hwy/highway.h>'
  'libonnx-dev=<onnx/onnx_pb.h>'
  'libpmix-dev=find_pmix'
  'libprotobuf-dev=<google/protobuf/message.h>'
  'librocksdb-dev=<rocksdb/db.h>'
  'libsodium-dev=<sodium.h>'
  'libutf8proc-dev=<utf8proc.h>'
  'libxxhash-dev=<xxhash.h>'
  'libyaml-cpp-dev=<yaml-cpp/yaml.h>'
  'libzmq3-dev=<zmq.h>'
  'nlohmann-json3-dev=<nlohmann/json.hpp>'
  'pkgconf=pkg-config'
  'prometheus-cpp-dev=<prometheus/text_serializer.h>'
  'python3=/usr/bin/python3'
  'zlib1g-dev=<zlib.h>'
)
# What the demo, the package and the tests need besides.
readonly OTHER_NEEDS=(
  'dataset-fashion-mnist=/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz'
  'dpkg-dev=dpkg-shlibdeps'
  'libgmock-dev=<gmock/gmock.h>'
  'libgtest-dev=<gtest/gtest.h>'
  'libbenchmark-dev=<benchmark/benchmark.h>'
  'libhiredis-dev=<hiredis/hiredis.h>'
  'openmpi-bin=mpirun'
  "wordnet-base=${WNSEARCHDIR:-/usr/share/wordnet}/data.noun"
)

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Prints the path of a Bazel that can build this workspace: version 4, 5 or 6. Debian's,
# which is 4, does not know its version.
find_bazel() {
  local candidate
  for candidate in $(type -aP bazel); do
    if [[ $("$candidate" --version 2>/dev/null) =~ ^bazel\ ([456]\.|no_version) ]]; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

bazel() { "$(find_bazel)" "$@"; }

is_present() {
  case $1 in
    find_bazel) find_bazel ;;
    find_pmix) pkg-config --exists pmix ;;
    '<'*) printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | g++ -xc++ -E - ;;
    /*) test -e "$1" ;;
    *) type -P "$1" ;;
  esac &>/dev/null
}

is_debian_12() { grep -qsx 'ID=debian' /etc/os-release && grep -qx 'VERSION_ID="12"' /etc/os-release; }

install_packages() {
  local as_root=()
  is_debian_12 || die "Rowhouse installs what it needs only on Debian 12. Install these packages," \
    "or what your system calls them (for bazel-bootstrap: Bazel 6), and run this again:" "  $*"
  if ((EUID != 0)); then
    is_present sudo || die "Packages are missing, and there is no sudo. As root, run:" \
      "  apt-get update && apt-get install $*"
    as_root=(sudo)
  fi
  echo "Installing $*" >&2
  # One unreachable source need not stop us: the installation below says if it matters.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends "$@" >&2 </dev/null || die "Could not install $*"
}

# Prints the package of each of the needs given that is missing.
missing_among() {
  local need
  for need; do is_present "${need#*=}" || echo "${need%%=*}"; done
}

# Installs those.
provide() {
  local missing
  mapfile -t missing < <(missing_among "$@")
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# Makes the virtual environment $CACHE/$1 hold the packages that the file $2 pins.
provide_venv() {
  local venv=$CACHE/$1
  cmp -s "$2" "$venv/installed.txt" && return
  provide python3-venv=/usr/lib/python3.11/ensurepip/__init__.py
  /usr/bin/python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --requirement "$2"
  cp "$2" "$venv/installed.txt"
}

# Makes $CACHE/python a Python with PyTorch and all else that the package's tests need. It has
# conda-forge's CPU build; or without a conda, PyPI's far larger one.
provide_python() {
  local home=$CACHE/python needs=tests/python/requirements.txt conda
  cmp -s "$needs" "$home/installed.txt" && return
  if conda=$(type -P micromamba || type -P mamba || type -P conda); then
    "$conda" create --yes --quiet --prefix "$home" --override-channels --channel conda-forge \
      python=3.11 pip pytorch-cpu=2.13.0 >&2 || die "$conda could not install PyTorch"
    "$home/bin/pip" install --quiet --requirement "$needs"
    cp "$needs" "$home/installed.txt"
  else
    provide_venv python "$needs"
  fi
}

set_up() { provide "${BUILD_NEEDS[@]}" "${OTHER_NEEDS[@]}"; }
