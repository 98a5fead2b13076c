#!/usr/bin/env bash
# Writes the C++ file that defines KernelImage(). STATUS is Bazel's workspace status, in which
# tools/find_nvcc.sh names the compiler if there is one.
#
# Usage: compile_kernels.sh STATUS KERNELS.cu OUT.cc
set -euo pipefail
readonly STATUS=$1 SOURCE=$2 OUT=$3

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
image=$scratch/image
touch "$image" "$scratch/empty.cu"
nvcc=$(sed -n 's/^STABLE_NVCC //p' "$STATUS")

# Machine code for each major architecture, and PTX for later ones.
compile() {
  "$nvcc" -std=c++17 -fatbin -arch=all-major -Xfatbin=-compress-all -Wno-deprecated-gpu-targets \
    -I"./${SOURCE%models/*}" "$@"
}

# An nvcc that is too old, for its options or for this g++, must not stop those who want no GPU.
if [[ -n $nvcc ]] && ! compile -o "$scratch/empty" "$scratch/empty.cu"; then
  ! grep -q '^STABLE_NVCC_IS_REQUIRED ' "$STATUS" || exit 1
  echo "warning: $nvcc does not work with this g++, so this build has no GPU kernels" >&2
elif [[ -n $nvcc ]]; then
  compile -o "$image" "$SOURCE"
fi

{
  echo '#include "models/tagspace/cuda/kernel_image.h"'
  echo 'alignas(8) static const char kImage[] = ""'
  od -An -v -to1 "$image" | sed 's/ /\\/g; s/.*/"&"/'
  echo ';'
  echo 'std::string_view rowhouse::cuda::KernelImage() { return {kImage, sizeof(kImage) - 1}; }'
} >"$OUT"
