#!/usr/bin/env bash
# Writes the C++ file that defines KernelImage(). STATUS is Bazel's workspace status, in which
# tools/find_nvcc.sh names the compiler if there is one.
#
# Usage: compile_kernels.sh STATUS KERNELS.cu OUT.cc
set -euo pipefail
readonly STATUS=$1 SOURCE=$2 OUT=$3

image=$(mktemp)
trap 'rm -f "$image"' EXIT
nvcc=$(sed -n 's/^STABLE_NVCC //p' "$STATUS")
if [[ -n $nvcc ]]; then
  # Machine code for each major architecture, and PTX for later ones.
  "$nvcc" -std=c++17 -fatbin -arch=all-major -Xfatbin=-compress-all -Wno-deprecated-gpu-targets \
    -I"./${SOURCE%models/*}" -o "$image" "$SOURCE"
fi

{
  echo '#include "models/tagspace/cuda/kernel_image.h"'
  echo 'alignas(8) static const char kImage[] = ""'
  od -An -v -to1 "$image" | sed 's/ /\\/g; s/.*/"&"/'
  echo ';'
  echo 'std::string_view rowhouse::cuda::KernelImage() { return {kImage, sizeof(kImage) - 1}; }'
} >"$OUT"
