#!/usr/bin/env bash
# Installs the linters if they are missing, and checks the files given, or all of them.
# clang-tidy sees a header through the .cc files that include it. Version 22 is twice as fast as
# older ones, since it leaves system headers alone.
#
# Usage: tools/lint.sh [FILE...]
set -euo pipefail
files=()
for file; do files+=("$(realpath -e -- "$file")"); done
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

readonly VENV=$CACHE/linters
# Highway kernels are checked once, not once for each instruction set.
readonly COMPILE_FLAGS=(-std=c++20 -iquote . -isystem bazel-bin -DHWY_COMPILE_ONLY_STATIC)

generate_headers() {
  bazel build --noshow_progress //ps/wire:generate_messages //worker/federated:generate_scheduler_messages \
    //worker/reader:generate_pages //worker:generate_job_state //ps/server:generate_saved_sessions \
    //ps/wire:generate_shared_memory //ps/log:generate_frame
}

# A hash of all that clang-tidy's verdict on a file depends on.
tidy_key() {
  {
    echo "$1 ${COMPILE_FLAGS[*]} $TIDY_VERSION"
    g++ "${COMPILE_FLAGS[@]}" -M -MT '' "$1" | tr -d ":\\\\" | xargs cat .clang-tidy
  } | sha1sum | cut -d' ' -f1
}

tidy() {
  local passed
  passed=$CACHE/tidy/$(tidy_key "$1") || return
  [[ -e $passed ]] && return
  clang-tidy-22 --quiet "$1" -- "${COMPILE_FLAGS[@]}" && touch "$passed"
}

# Runs one linter, and shows its output only if it fails.
check() {
  local output
  if output=$("$@" 2>&1); then
    echo passed >>"$VERDICTS"
  else
    echo failed >>"$VERDICTS"
    printf 'FAILED: %s\n%s\n' "$*" "$output"
  fi
}

mypy() { "$VENV/bin/mypy" --strict --python-executable="$CACHE/$1/bin/python" "${@:2}"; }

# The package is checked whole, with its examples, when the turn of its __init__.py comes.
check_types() {
  case $1 in
    tools/python/rowhouse/__init__.py)
      check mypy python --config-file=tools/python/mypy.ini --cache-dir="$CACHE/mypy/package" \
        tools/python/rowhouse examples/*.py
      ;;
    tools/python/rowhouse/* | examples/* | tests/python/*) ;;
    *) check mypy interop --cache-dir="$CACHE/mypy/$1" "$1" ;;
  esac
}

check_file() {
  case $1 in
    *.h | *.cu | *.cuh) check clang-format --dry-run --Werror "$1" ;;
    *.cc)
      check clang-format --dry-run --Werror "$1"
      check tidy "$1"
      ;;
    *.sh | .ci/run) check shellcheck --external-sources "$1" ;;
    *.py)
      check "$VENV/bin/ruff" format --no-cache --diff "$1"
      check "$VENV/bin/ruff" check --no-cache "$1"
      check_types "$1"
      ;;
  esac
}

set_up
provide clang-format=clang-format clang-tidy-22=clang-tidy-22 git=git shellcheck=shellcheck
provide_venv linters tools/lint_requirements.txt
provide_venv interop tests/interop/requirements.txt
provide_python
generate_headers
mkdir -p "$CACHE/tidy"
TIDY_VERSION=$(clang-tidy-22 --version | grep version)
VERDICTS=$(mktemp)
trap 'rm -f "$VERDICTS"' EXIT

if (($# == 0)); then
  listing=$(git ls-files --cached --others --exclude-standard)
  mapfile -t files <<<"$listing"
fi
for file in "${files[@]}"; do
  while (($(jobs -pr | wc -l) >= $(nproc))); do wait -n || true; done
  [[ -f $file ]] && check_file "$(realpath --relative-to=. -- "$file")" &
done
wait

passed=$(grep -c passed "$VERDICTS") || true
failed=$(grep -c failed "$VERDICTS") || true
echo "$passed checks passed, $failed failed"
((failed == 0))
