#!/usr/bin/env bash
# Installs what is missing and builds the Debian package.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

# Its dependencies are the Debian packages that it was built with.
ROWHOUSE_PACKAGES=system
set_up
bazel build //:deb
echo "Built $PWD/bazel-bin/rowhouse.deb" >&2
