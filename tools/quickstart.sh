#!/usr/bin/env bash
# Installs what is missing, builds Rowhouse and runs its demo.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

set_up_toolchain
bazel build //:rowhouse
echo "Built $PWD/bazel-bin/rowhouse" >&2
provide_data WNSEARCHDIR
exec bazel-bin/rowhouse demo
