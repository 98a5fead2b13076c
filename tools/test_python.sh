#!/usr/bin/env bash
# Builds the wheel, installs it beside PyTorch, and runs the Python tests against it.
#
# Usage: tools/test_python.sh [PYTEST_OPTION...]
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

offer_help "$@"
provide_toolchain "${BUILD_NEEDS[@]}"
tools/wheel.sh
provide_python
"$CACHE/python/bin/pip" install --quiet --force-reinstall --no-deps dist/rowhouse-*.whl
"$CACHE/python/bin/python" -B -m pytest -p no:cacheprovider --quiet tests/python "$@"
