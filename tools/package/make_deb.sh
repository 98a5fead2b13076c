#!/usr/bin/env bash
# The action of //:deb. A PART is a linker option or an object of the library, a header, which is
# installed if it starts with "// Public.", or a file of the manual.
#
# Usage: make_deb.sh OUT BINARY DESCRIBE PART...
set -euo pipefail
umask 022
# One date for every file, so that equal sources give equal bytes.
export LC_ALL=C TZ=UTC SOURCE_DATE_EPOCH=946684800

readonly OUT=$1 BINARY=$2 DESCRIBE=$3
shift 3
TEMPLATES=$(dirname "$0")
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
# Laid out as dpkg-shlibdeps expects a package under construction.
readonly ROOT=$WORK/debian/rowhouse
readonly DOCS=usr/share/doc/rowhouse

# What the templates' @NAME@ stand for.
declare -A fields=([MAINTAINER]='The Rowhouse project <rowhouse@rowhouse.invalid>')
fields[VERSION]=$("$BINARY" --version | cut -d' ' -f2)
fields[ARCHITECTURE]=$(dpkg --print-architecture)
fields[MULTIARCH]=$(g++ -print-multiarch)
fields[DATE]=$(date --rfc-email --date="@$SOURCE_DATE_EPOCH")
readonly LIBRARIES=usr/lib/${fields[MULTIARCH]}

fill() {
  local name text
  text=$(<"$TEMPLATES/$1.in")
  for name in "${!fields[@]}"; do text=${text//"@$name@"/"${fields[$name]}"}; done
  printf '%s\n' "$text"
}

# Makes standard input a file of the package.
put() {
  mkdir -p "$(dirname "$ROOT/$1")"
  cat >"$ROOT/$1"
}

# -lzmq becomes -l:libzmq.so.5: the version that the objects were compiled for, and a file that is
# there without the library's -dev package.
by_soname() {
  local soname
  soname=$(objdump -p "$(g++ -print-file-name="lib${1#-l}.so")" | awk '$1 == "SONAME" { print $2 }')
  echo "-l:${soname:?$1 is not a shared library}"
}

add_parts() {
  local part path options=()
  mkdir -p "$WORK/objects" "$ROOT/$LIBRARIES"
  for part; do
    path=${part#external/*/}
    case $path in
      -l*) options+=("$(by_soname "$part")") ;;
      -*) options+=("$part") ;;
      # Named by its path, since two folders may have files of one name.
      *.o) strip -D --strip-unneeded -R .comment -o "$WORK/objects/$(tr / _ <<<"${part#*/bin/}")" "$part" ;;
      examples/* | docs/* | *.md) put "$DOCS/$path" <"$part" ;;
      *.h) [[ $(head -n 1 "$part") != '// Public.'* ]] || put "usr/include/rowhouse/$path" <"$part" ;;
      *) echo "$part has no place in the package" >&2 && exit 1 ;;
    esac
  done
  ar rcsD "$ROOT/$LIBRARIES/librowhouse.a" "$WORK"/objects/*
  fields[LIBS]=${options[*]}
  fill rowhouse.pc | put "$LIBRARIES/pkgconfig/rowhouse.pc"
}

add_program() {
  install -D "$BINARY" "$ROOT/usr/bin/rowhouse"
  strip -R .comment "$ROOT/usr/bin/rowhouse"
  "$DESCRIBE" man | gzip -9n | put usr/share/man/man1/rowhouse.1.gz
  "$DESCRIBE" bash | put usr/share/bash-completion/completions/rowhouse
  "$DESCRIBE" zsh | put usr/share/zsh/vendor-completions/_rowhouse
}

# The binary holds the library's code, so what it depends on serves both.
add_control() {
  put "$DOCS/copyright" <"$TEMPLATES/copyright"
  fill changelog | gzip -9n | put "$DOCS/changelog.gz"
  (cd "$ROOT" && find usr -type f -print0 | sort -z | xargs -0 md5sum) | put DEBIAN/md5sums
  printf 'Source: rowhouse\n\nPackage: rowhouse\nArchitecture: any\n' >"$WORK/debian/control"
  fields[DEPENDS]=$(cd "$WORK" && dpkg-shlibdeps --warnings=0 -O "$ROOT/usr/bin/rowhouse" | cut -d= -f2-)
  # Not du, whose answer depends on the file system.
  fields[SIZE]=$(find "$ROOT/usr" -type f -printf '%s\n' | awk '{ k += int(($1 + 1023) / 1024) } END { print k }')
  fill control | put DEBIAN/control
}

add_parts "$@"
add_program
add_control
find "$ROOT" -exec touch --date="@$SOURCE_DATE_EPOCH" {} +
dpkg-deb --root-owner-group -Zxz -z3 --build "$ROOT" "$OUT" >/dev/null
