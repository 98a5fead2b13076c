# shellcheck shell=bash disable=SC2034  # tools/setup.sh reads the variables.
# For tools/setup.sh: the compiler, the libraries and Bazel from conda-forge, which needs no root.

readonly CONDA_PINS=tools/setup/conda_packages.txt
# In an environment of its own, since it needs another protobuf than ONNX does.
readonly CONDA_BAZEL=bazel=6.6.0
# New pins give a new folder, and with it a build from nothing.
CONDA_HOME=$CACHE/conda/$(cat "$CONDA_PINS" - <<<"$CONDA_BAZEL" | sha256sum | cut -c1-8)
readonly CONDA_HOME

# micromamba's installer may leave only a shell function and MAMBA_EXE, and conda's only CONDA_EXE.
find_conda() {
  local candidate
  for candidate in micromamba "${MAMBA_EXE:-}" mamba "${CONDA_EXE:-}" conda; do
    type -P "$candidate" && return
  done
}

# Makes the environment $1, of the packages that follow.
conda_create() {
  local conda
  conda=$(find_conda)
  rm -rf "$1"
  "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2 ||
    die "$conda could not make $1; see its message above"
}

conda_is_installed() { [[ -e $CONDA_HOME/complete ]]; }

# conda-forge's programs need glibc 2.28, and the pins are for one kind of processor.
conda_can_serve() {
  [[ $(uname -m) == x86_64 && $(getconf GNU_LIBC_VERSION 2>/dev/null) =~ ^glibc\ 2\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] >= 28))
}

conda_install() {
  conda_is_installed && return
  echo "Installing a compiler, Bazel and the libraries from conda-forge into $CONDA_HOME" >&2
  conda_create "$CONDA_HOME/bazel" "$CONDA_BAZEL"
  conda_create "$CONDA_HOME/libraries" --file "$CONDA_PINS"
  touch "$CONDA_HOME/complete"
}

conda_activate() {
  local prefix=$CONDA_HOME/libraries
  [[ $PATH == "$prefix/bin:"* ]] || PATH=$prefix/bin:$PATH
  PYTHON=$prefix/bin/python3
  # As the wrapper beside it does, but that splits arguments at their spaces. Only under that root
  # do Bazel's helper programs find their libraries.
  BAZEL=(env "JAVA_HOME=$CONDA_HOME/bazel/lib/jvm" "$CONDA_HOME/bazel/bin/bazel-real"
    "--output_user_root=$CONDA_HOME/bazel/share/bazel")
  BAZEL_OPTIONS+=(--define=packages=conda "--repo_env=CC=$prefix/bin/gcc"
    {--repo_env,--action_env,--host_action_env}"=PATH=$prefix/bin:/usr/bin:/bin")
}

# conda-forge has neither the demo's data nor the tests', so they come out of Debian's packages.
# Takes the variables that name the data sets wanted.
provide_data() {
  [[ $ROWHOUSE_PACKAGES == conda ]] || return 0
  local data=$CACHE/data variable
  local -A places=([WNSEARCHDIR]=usr/share/wordnet [FASHION_MNIST_DIR]=usr/share/datasets/fashion-mnist)
  for variable; do export "$variable=${!variable:-$data/${places[$variable]}}"; done
  locked "$PYTHON" tools/setup/fetch_data.py "$data" "$@"
}
