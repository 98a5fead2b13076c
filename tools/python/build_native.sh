#!/usr/bin/env bash
# For wheel_backend.py: builds the command and the package's library, and prints their paths. It
# installs nothing, as pip may be running for any user.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../setup.sh"

mapfile -t missing < <(missing_among "${BUILD_NEEDS[@]}")
((${#missing[@]} == 0)) || die "Rowhouse cannot be built here yet. On Debian 12, this provides what it needs:" \
  "  sudo apt-get install ${missing[*]}" \
  "Elsewhere, install a wheel that tools/wheel.sh has built on Debian 12."
bazel build --noshow_progress //:rowhouse //tools/python/native:librowhouse.so >&2
realpath bazel-bin/rowhouse bazel-bin/tools/python/native/librowhouse.so
