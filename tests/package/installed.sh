#!/usr/bin/env bash
# Run by fresh_root.sh, in a root where the package is installed. Each tool that a user would add
# is installed only when its turn comes, so that it cannot hide a missing dependency.
set -euo pipefail
HERE=$(realpath "$(dirname "$0")")
# shellcheck source=tests/package/checks.sh
source "$HERE/checks.sh"

add() { DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null; }

cd "$(mktemp -d)"
expect_equal 'changed files' '' "$(dpkg --verify rowhouse)"
apt-get -qq update

echo '== A client and a tagger, with pkg-config'
add g++ pkg-config
compile /usr/share/doc/rowhouse/examples/factorization_machine.cc -o example
check_client ./example
compile "$HERE/tag_lines.cc" -o tag_lines
check_tagger ./tag_lines

echo '== The manual page'
add man-db
man --warnings rowhouse >page.txt 2>warnings.txt
expect_equal "man's warnings" '' "$(<warnings.txt)"
check_manual_page page.txt

echo '== Completion'
add bash-completion zsh
(
  # As an interactive bash does at the first Tab.
  set +eu
  # shellcheck source=/dev/null
  source /usr/share/bash-completion/bash_completion
  _completion_loader rowhouse
  [[ $(complete -p rowhouse) == *'-F _rowhouse '* ]] || fail 'bash does not find the completion'
  check_completion
)
# shellcheck disable=SC2016  # It is for zsh to expand.
expect_equal "zsh's completion" _rowhouse \
  "$(zsh -fc 'autoload -U compinit && compinit -D && autoload +X _rowhouse && echo $_comps[rowhouse]')"

echo '== Removal'
dpkg --purge rowhouse
expect_equal 'files left' '' "$(find /usr -iname '*rowhouse*')"
