#!/usr/bin/env bash
# Installs what is missing, and runs Bazel with the compiler and libraries that the other scripts use.
#
# Usage: tools/bazel.sh COMMAND [ARGUMENT...]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

offer_help "$@"
if [[ " $* " == *' test '* ]]; then set_up; else provide_toolchain "${BUILD_NEEDS[@]}"; fi
bazel "${@:-help}"
