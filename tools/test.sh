#!/usr/bin/env bash
# Installs what is missing and runs the tests: all of them, or the targets given.
#
# Usage: tools/test.sh [BAZEL_TEST_OPTION...] [//TARGET...]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

set_up
[[ " $*" == *" //"* ]] || set -- "$@" //...
bazel test --keep_going "$@"
