#!/usr/bin/env bash
# Checks that other programs read our models as we do. Installs them from PyPI if they are missing.
#
# Usage: tools/interop.sh
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

set_up
provide_venv interop tests/interop/requirements.txt
bazel build --noshow_progress //:rowhouse
"$CACHE/interop/bin/python" -B tests/interop/check_models.py bazel-bin/rowhouse
"$CACHE/interop/bin/python" -B tests/interop/check_nets.py bazel-bin/rowhouse
