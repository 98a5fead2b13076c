#!/usr/bin/env bash
# Unpacks the Debian package, and uses what it holds. fresh_root.sh installs it for real.
set -euo pipefail
# shellcheck source=tests/package/checks.sh
source tests/package/checks.sh

readonly DEB=$PWD/rowhouse.deb TAG_LINES=$PWD/tests/package/tag_lines.cc ROOT=$TEST_TMPDIR/root
LIBRARIES=$ROOT/usr/lib/$(g++ -print-multiarch)
# Promised for good: see "What stays stable" in docs/architecture.md.
readonly PUBLIC_HEADERS=(
  models/export/tagger.h
  models/model.h
  ps/base/error.h
  ps/base/floats.h
  ps/client/client.h
  ps/client/lookups.h
  ps/table/spec.h
  ps/table/view.h
)

cd "$TEST_TMPDIR"
dpkg-deb --extract "$DEB" "$ROOT"
export PATH=$ROOT/usr/bin:$PATH PKG_CONFIG_SYSROOT_DIR=$ROOT PKG_CONFIG_LIBDIR=$LIBRARIES/pkgconfig

all_parts_have_one_version() {
  local version
  version=$(dpkg-deb --field "$DEB" Version)
  expect_equal 'the program' "rowhouse $version" "$(rowhouse --version)"
  expect_equal pkg-config "$version" "$(pkg-config --modversion rowhouse)"
}

dependencies_are_declared() {
  local depends name
  depends=$(dpkg-deb --field "$DEB" Depends)
  for name in libc6 librocksdb libzmq wordnet-base; do
    [[ $depends == *"$name"* ]] || fail "$name is not among: $depends"
  done
}

only_public_headers_are_installed_and_each_stands_alone() {
  local header
  expect_equal headers "$(printf 'rowhouse/%s\n' "${PUBLIC_HEADERS[@]}")" \
    "$(find "$ROOT/usr/include" -type f -printf '%P\n' | LC_ALL=C sort)"
  expect_equal 'headers of other libraries' '' "$(grep -rE '#include <.*[./]' "$ROOT/usr/include")"
  for header in "${PUBLIC_HEADERS[@]}"; do
    compile -Wall -Wextra -Wpedantic -Werror -fsyntax-only -xc++ - <<<"#include \"$header\""
  done
}

the_client_example_builds() {
  compile "$ROOT/usr/share/doc/rowhouse/examples/factorization_machine.cc" -o example
  [[ $(./example 2>&1) == usage:* ]] || fail 'the example does not start'
}

a_users_header_of_the_same_name_wins() {
  mkdir -p own/models
  echo 'struct Mine {};' >own/models/model.h
  # shellcheck disable=SC2046  # They are several options.
  g++ $(pkg-config --cflags rowhouse) -Iown -fsyntax-only -xc++ - <<<$'#include "models/model.h"\nMine mine;'
}

the_manual_has_no_dead_link() {
  local page link
  for page in "$ROOT"/usr/share/doc/rowhouse/{,docs/}*.md; do
    while read -r link; do
      [[ $link == http* || -e ${page%/*}/$link ]] || fail "$page links to $link"
    done < <(grep -oP '\]\(\K[^)#]+' "$page")
  done
}

a_program_tags_text() {
  compile "$TAG_LINES" -o tag_lines
  check_tagger ./tag_lines
}

the_whole_library_links_into_a_shared_object() {
  compile -shared -Wl,-z,defs,-z,text -o all.so \
    -Wl,--whole-archive "$LIBRARIES/librowhouse.a" -Wl,--no-whole-archive
}

the_manual_page_has_every_command_and_flag() {
  zcat "$ROOT/usr/share/man/man1/rowhouse.1.gz" | sed -E 's/\\(f.|&)//g; s/\\-/-/g' >page.txt
  check_manual_page page.txt
}

bash_completes_every_command_and_flag() {
  # shellcheck source=/dev/null
  source "$ROOT/usr/share/bash-completion/completions/rowhouse"
  check_completion
}

for check in \
  all_parts_have_one_version \
  dependencies_are_declared \
  only_public_headers_are_installed_and_each_stands_alone \
  the_client_example_builds \
  a_users_header_of_the_same_name_wins \
  the_manual_has_no_dead_link \
  a_program_tags_text \
  the_whole_library_links_into_a_shared_object \
  the_manual_page_has_every_command_and_flag \
  bash_completes_every_command_and_flag; do
  echo "$check"
  "$check"
done
