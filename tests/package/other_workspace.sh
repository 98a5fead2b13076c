#!/usr/bin/env bash
# Makes another Bazel workspace from the lines of docs/install.md, with this repository's last
# commit as its git URL, and builds and runs a client and a tagger in it. It compiles the library
# afresh, so CI leaves it out.
#
# The server is built here, unless ROWHOUSE_BINARY is the absolute path of a `rowhouse`.
#
# Usage: tests/package/other_workspace.sh [BAZEL_BUILD_OPTION...]
set -euo pipefail
# shellcheck source=tests/package/checks.sh
source "$(dirname "$0")/checks.sh"
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"

readonly SOURCE=$PWD

# The manual's code blocks that start with the comment "# $1".
documented() { sed -n "/^# $1/,/^\`\`\`/{/^\`\`\`/!p}" "$SOURCE/docs/install.md"; }

set_up
provide git=git
[[ -n ${ROWHOUSE_BINARY:-} ]] || bazel build //:rowhouse
PATH=$(dirname "${ROWHOUSE_BINARY:-$SOURCE/bazel-bin/rowhouse}"):$PATH
COMMIT=$(git rev-parse HEAD)
OTHER=$(mktemp -d)
trap 'cd "$OTHER" && bazel clean --expunge 2>/dev/null; rm -rf "$OTHER"' EXIT
cd "$OTHER"

workspace=$(documented WORKSPACE)
workspace=${workspace//'"URL"'/"\"file://$SOURCE\""}
printf '%s\n' "${workspace//'"COMMIT"'/"\"$COMMIT\""}" >WORKSPACE
documented BUILD >BUILD.bazel
cp "$SOURCE/examples/factorization_machine.cc" trainer.cc
cp "$SOURCE/tests/package/tag_lines.cc" tagger.cc

bazel build -c opt --nosandbox_debug "$@" //:trainer //:tagger
check_client bazel-bin/trainer
check_tagger bazel-bin/tagger
echo "Another workspace built and ran a client and a tagger"
