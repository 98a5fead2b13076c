#!/usr/bin/env bash
# Installs what is missing and builds the Debian package.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

offer_help "$@"
[[ ${ROWHOUSE_PACKAGES:=system} == system ]] ||
  die "The Debian package is built with Debian's own libraries; unset ROWHOUSE_PACKAGES"
provide_toolchain "${BUILD_NEEDS[@]}" dpkg-dev=dpkg-shlibdeps
bazel build //:deb
echo "Built $PWD/bazel-bin/rowhouse.deb" >&2
