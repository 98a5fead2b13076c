#!/usr/bin/env bash
# Runs the tests of ps/ and worker/, or the targets given, under AddressSanitizer, UBSan and ThreadSanitizer.
#
# Usage: tools/sanitize.sh [asan|ubsan|tsan]... [//TARGET...]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

configs=()
targets=()
for word; do
  case $word in
    asan | ubsan | tsan) configs+=("$word") ;;
    //*) targets+=("$word") ;;
    *) die "Usage: tools/sanitize.sh [asan|ubsan|tsan]... [//TARGET...]" ;;
  esac
done
((${#configs[@]} > 0)) || configs=(asan ubsan tsan)
((${#targets[@]} > 0)) || targets=(//tests/ps/... //tests/worker/...)

set_up
failed=()
for config in "${configs[@]}"; do
  status=0
  bazel test --keep_going --build_tests_only --config="$config" "${targets[@]}" || status=$?
  ((status != 8)) || die "Interrupted"
  ((status == 0)) || failed+=("$config")
done
((${#failed[@]} == 0)) || die "Failed under: ${failed[*]}"
echo "Clean under: ${configs[*]}"
