# shellcheck shell=bash disable=SC2034  # tools/setup.sh reads the variables.
# For tools/setup.sh: the system's own compiler and libraries, and installing them with apt.

# What building the command needs, as DEBIAN_PACKAGE=SIGN. The sign that it is there is a
# header, a file, a program or a function, so that a copy installed in any other way counts too.
readonly BUILD_NEEDS=(
  'g++=has_compiler'
  'bazel-bootstrap=find_bazel'
  'cppzmq-dev=<zmq.hpp>'
  'flatbuffers-compiler=has_flatc'
  'libcpp-httplib-dev=<httplib.h>'
  'libdnnl-dev=<oneapi/dnnl/dnnl.hpp>'
  'libeigen3-dev=<eigen3/Eigen/Core>'
  'libevent-dev=<event2/http.h>'
  'libflatbuffers-dev=<flatbuffers/flatbuffers.h>'
  'libfmt-dev=<fmt/format.h>'
  'libgoogle-glog-dev=<glog/logging.h>'
  'libhwy-dev=<hwy/highway.h>'
  'libonnx-dev=<onnx/onnx_pb.h>'
  'libprotobuf-dev=<google/protobuf/message.h>'
  'librocksdb-dev=<rocksdb/db.h>'
  'libsodium-dev=<sodium.h>'
  'libutf8proc-dev=<utf8proc.h>'
  'libxxhash-dev=<xxhash.h>'
  'libyaml-cpp-dev=<yaml-cpp/yaml.h>'
  'libzmq3-dev=<zmq.h>'
  'nlohmann-json3-dev=<nlohmann/json.hpp>'
  'prometheus-cpp-dev=<prometheus/text_serializer.h>'
  'python3=/usr/bin/python3'
  'zlib1g-dev=<zlib.h>'
)
readonly DEMO_NEED=wordnet-base=${WNSEARCHDIR:-/usr/share/wordnet}/data.noun
# What the package, the benchmarks and the tests need besides.
readonly OTHER_NEEDS=(
  "dataset-fashion-mnist=${FASHION_MNIST_DIR:-/usr/share/datasets/fashion-mnist}/train-images-idx3-ubyte.gz"
  'dpkg-dev=dpkg-shlibdeps'
  'libgmock-dev=<gmock/gmock.h>'
  'libgtest-dev=<gtest/gtest.h>'
  'libbenchmark-dev=<benchmark/benchmark.h>'
  'libhiredis-dev=<hiredis/hiredis.h>'
  'openmpi-bin=mpirun'
  'pkgconf=pkg-config'
)

readonly OLDEST_GCC=12

has_compiler() { is_present g++ && (($(g++ -dumpversion | cut -d. -f1) >= OLDEST_GCC)); }

# Bazel's actions see only these folders, and not those of an activated conda environment.
has_flatc() { PATH=/bin:/usr/bin:/usr/local/bin type -P flatc; }

has_venv() { /usr/bin/python3 -c 'import ensurepip'; }

# Prints the path of a Bazel that needs no network for this workspace: version 4, 5 or 6. Debian's,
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

is_present() {
  case $1 in
    find_* | has_*) "$1" ;;
    '<'*) printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | g++ -xc++ -E - ;;
    /*) test -e "$1" ;;
    *) type -P "$1" ;;
  esac &>/dev/null
}

# Prints the package of each of the needs given that is missing.
missing_among() {
  local need
  for need; do is_present "${need#*=}" || echo "${need%%=*}"; done
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Fails, and leaves the reason in APT_TROUBLE.
reject_apt() { APT_TROUBLE=$1 && false; }

# Succeeds if we may use apt, and it has the packages given in versions that serve.
apt_serves() {
  local plan
  is_present apt-get || reject_apt "this system has no apt" || return
  if ((EUID != 0)) && ! sudo --non-interactive true 2>/dev/null; then
    is_present sudo && [[ -t 0 ]] || reject_apt "it needs root, or sudo and a terminal" || return
    echo "apt would install what is missing. To do without root, run this with ROWHOUSE_PACKAGES=conda." >&2
    sudo --validate || reject_apt "sudo was refused" || return
  fi
  # One unreachable source need not stop us: the plan shows whether it matters.
  as_root apt-get -qq update >&2 || true
  plan=$(apt-get --simulate install --no-remove --no-install-recommends "$@" 2>&1) ||
    reject_apt "${plan##*$'\n'}" || return
  # An old compiler that is there already is not in the plan.
  [[ " $* " != *' g++ '* ]] ||
    { [[ $plan =~ Inst\ g\+\+\ [^\(]*\([0-9]+:([0-9]+) ]] && ((BASH_REMATCH[1] >= OLDEST_GCC)); } ||
    reject_apt "its g++ is older than $OLDEST_GCC" || return
  [[ " $* " != *' bazel-bootstrap '* || $plan =~ Inst\ bazel-bootstrap\ \([456]\. ]] ||
    reject_apt "it has no Bazel from 4 to 6"
}

# Installs the packages given, if apt serves.
apt_install() {
  apt_serves "$@" || return
  echo "Installing $*" >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-remove --no-install-recommends "$@" >&2 </dev/null || reject_apt "the installation failed"
}

# Installs those of the needs given that are missing.
provide() {
  local missing
  mapfile -t missing < <(missing_among "$@")
  ((${#missing[@]} > 0)) || return 0
  apt_install "${missing[@]}" || die "apt cannot be used: $APT_TROUBLE." \
    "Install these Debian packages, or what your system calls them, and run this again:" "  ${missing[*]}"
}
