#!/usr/bin/env bash
# Bazel's workspace status command. Names the nvcc that compiles the GPU kernels, if there is one:
# $NVCC, or else the first on the PATH or in CUDA's usual folder. An empty NVCC means none.
set -euo pipefail

nvcc=$(PATH=$PATH:/usr/local/cuda/bin type -P "${NVCC-nvcc}") || {
  [[ -n ${NVCC-} ]] || exit 0
  echo "NVCC=$NVCC: no such program" >&2
  exit 1
}
echo "STABLE_NVCC $(realpath --no-symlinks "$nvcc")"
echo "STABLE_NVCC_VERSION $("$nvcc" --version | tail -n 1)"
[[ -z ${NVCC-} ]] || echo "STABLE_NVCC_IS_REQUIRED 1"
