#!/usr/bin/env bash
# For wheel_backend.py: builds the command and the package's library. Prints the source of their
# libraries, system or conda, and then their paths. It installs nothing: pip may be any user's.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"

use_installed "${BUILD_NEEDS[@]}" ||
  die "Rowhouse cannot be built here yet. Run tools/wheel.sh in a clone, which installs what is missing."
bazel build --noshow_progress //:rowhouse //tools/python/native:librowhouse.so >&2
echo "$ROWHOUSE_PACKAGES"
realpath bazel-bin/rowhouse bazel-bin/tools/python/native/librowhouse.so
