# shellcheck shell=bash
# Sourced by the scripts beside it: checks of what a user gets. They need `rowhouse` on PATH, and
# write into the current folder.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Usage: expect_equal WHAT EXPECTED ACTUAL
expect_equal() { [[ $2 == "$3" ]] || fail "$1: expected \"$2\", but got \"$3\""; }

# As the manual has it: g++ FILE $(pkg-config --cflags --libs rowhouse)
compile() {
  local line options
  line=$(pkg-config --cflags --libs rowhouse)
  read -ra options <<<"$line"
  g++ "$@" "${options[@]}"
}

commands() { rowhouse help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'; }

flags_of() { rowhouse help "$1" | sed -n 's/^  \(--[a-z0-9_]*\).*/\1/p'; }

# What bash's completion, once loaded, offers for the last of the words after `rowhouse`.
offers() {
  # shellcheck disable=SC2034  # The completion reads them.
  local COMP_WORDS=(rowhouse "$@") COMP_CWORD=$# COMPREPLY=()
  _rowhouse
  printf '%s\n' "${COMPREPLY[@]}"
}

check_completion() {
  local command
  expect_equal 'commands offered' "$(echo help && commands)" "$(offers '')"
  for command in $(commands); do
    expect_equal "flags offered for $command" "$(echo --help && flags_of "$command")" \
      "$(offers "$command" -- | tr -d =)"
  done
  expect_equal 'a flag of the default command' --pass_num= "$(offers --pass_n)"
  expect_equal 'a switch' --json "$(offers predict --js)"
  expect_equal 'the version' --version "$(offers --vers)"
  expect_equal 'a topic of help' predict "$(offers help pred)"
  expect_equal 'a value, which is left to the completion of files' '' "$(offers predict --k = -)"
}

# $1 is a file with the text of the page.
check_manual_page() {
  local command flag
  for command in $(commands); do
    grep -qF "rowhouse $command" "$1" || fail "the manual page lacks $command"
  done
  for flag in $(for command in $(commands); do flags_of "$command"; done | sort -u); do
    grep -qE -- "^( {7})?$flag([= ]|\$)" "$1" || fail "the manual page does not describe $flag"
  done
}

# $1 is tag_lines.cc, built.
check_tagger() {
  for _ in {1..100}; do printf '__label__fruit red apple\n__label__tool claw hammer\n'; done >tagged.txt
  rowhouse train --input=tagged.txt --model_dir=model >train.log 2>&1 || fail "$(<train.log)"
  expect_equal tags $'tool\nfruit' "$(printf 'claw hammer\nred apple\n' | "$1" model)"
}

# $1 is examples/factorization_machine.cc, built.
check_client() {
  local endpoint server result
  endpoint=127.0.0.1:$(perl -MIO::Socket::INET -e \
    'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport')
  rowhouse serve --endpoints="$endpoint" &
  server=$!
  result=$(for _ in {1..1000}; do printf '1 item=good\n0 item=bad\n'; done | "$1" "$endpoint") || true
  kill "$server"
  wait "$server" || fail "the server ended with status $?"
  [[ $result =~ ^(19[0-9][0-9]|2000)\ of\ 2000 ]] || fail "the example did not learn: $result"
}
