#!/usr/bin/env bash
# Installs what is missing and runs the tests: all of them, Python's too, or the targets given.
#
# Usage: tools/test.sh [BAZEL_TEST_OPTION...] [//TARGET...]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

offer_help "$@"
set_up
programs=()
if [[ " $*" != *" //"* ]]; then
  left_out=manual
  [[ $ROWHOUSE_PACKAGES == system ]] || left_out+='|debian'
  # Not //..., for which Bazel compiles each library a second time, as a shared one.
  listing=$(bazel query --noshow_progress "kind('_binary|_test', //...) except attr(tags, '$left_out', //...)")
  mapfile -t programs <<<"$listing"
fi
status=0
bazel test --keep_going "$@" "${programs[@]}" || status=$?
[[ " $*" == *" //"* ]] || tools/test_python.sh || status=$?
exit "$status"
