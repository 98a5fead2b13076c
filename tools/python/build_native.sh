#!/usr/bin/env bash
# For wheel_backend.py: builds the command and the package's library into the folder $1, and prints
# the source of their libraries: system or conda. It installs nothing, as pip may be any user's.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"

use_installed "${BUILD_NEEDS[@]}" ||
  die "Rowhouse cannot be built here yet. Run tools/wheel.sh in a clone, which installs what is missing."
bazel build --noshow_progress //:rowhouse //tools/python/native:librowhouse.so >&2
install --strip bazel-bin/rowhouse bazel-bin/tools/python/native/librowhouse.so "$1"
echo "$ROWHOUSE_PACKAGES"
