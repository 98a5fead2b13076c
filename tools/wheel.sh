#!/usr/bin/env bash
# Installs what is missing, and builds the Python wheel into dist/.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

offer_help "$@"
provide_toolchain "${BUILD_NEEDS[@]}"
provide_venv wheel tools/python/build_requirements.txt
rm -f dist/rowhouse-*.whl
PATH=$CACHE/wheel/bin:$PATH pip wheel --quiet --no-deps --no-build-isolation --wheel-dir=dist .
echo "Built $PWD/$(echo dist/rowhouse-*.whl)" >&2
