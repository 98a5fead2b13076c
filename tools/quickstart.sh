#!/usr/bin/env bash
# Installs what is missing, builds Rowhouse and runs its demo.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

offer_help "$@"
provide_toolchain "${BUILD_NEEDS[@]}" "$DEMO_NEED"
bazel build //:rowhouse
echo "Built $PWD/bazel-bin/rowhouse" >&2
provide_data WNSEARCHDIR
exec bazel-bin/rowhouse demo
