#!/usr/bin/env bash
# Installs what is missing and builds the Debian package.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

set_up
bazel build //:deb
echo "Built $PWD/bazel-bin/rowhouse.deb" >&2
