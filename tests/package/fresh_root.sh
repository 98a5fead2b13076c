#!/usr/bin/env bash
# Tries Rowhouse as a stranger would, each stage in a fresh Debian root. Needs root, and gets its
# packages from where this machine's apt and pip get theirs.
#
#   package  Builds the package here, unless ROWHOUSE_DEB names one, and installs it there by the
#            Dockerfile's commands. Runs the demo as the image's user, and then installed.sh.
#   wheel    Builds the wheel here, unless ROWHOUSE_WHEEL names one. In Debian 13, with only Python
#            and pip: installs it, and runs the README's Python and `rowhouse launch`.
#   clone    In a clone of the last commit: the README's two commands, and the Dockerfile's build.
#   debian13 In such a clone on Debian 13: the README's two commands. Then that build and the one
#            here open each other's models and snapshots.
#   conda    The same, as an ordinary user in a bare Debian 13 with only this machine's micromamba.
#   ci       In such a clone: .ci/run.
#   shell    In such a clone: the commands of standard input.
#
# With ROWHOUSE_ROOTS=FOLDER the roots stay there, and the next run goes on in them.
#
# Usage: tests/package/fresh_root.sh [STAGE...]    (the default is package and clone)
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/../../tools/setup.sh"

# Runs a command in mount and process namespaces of its own. All that it mounts or starts ends with
# it, however it ends, and no mount is ever visible to the clean-up.
isolated() {
  setpriv --pdeathsig=KILL \
    unshare --mount --propagation=private --pid --fork --kill-child --mount-proc "$@"
}

# Runs a shell command in the root, with nothing of this environment but its proxies.
inside() {
  local name settings=(HOME=/root LANG=C.UTF-8 PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin)
  for name in {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY; do
    [[ -z ${!name:-} ]] || settings+=("$name=${!name}")
  done
  # This shell is process 1, and stays to reap orphans.
  # shellcheck disable=SC2016
  isolated bash -ec '
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    mount -t sysfs -o ro sysfs "$0/sys"
    mount -t tmpfs tmpfs "$0/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$0/dev/pts"
    chroot "$0" env -i "$@"
    exit' "$ROOT" "${settings[@]}" sh -ec "$1"
}

# Lines of "URL SUITE", for Debian 12 and its updates.
debian_sources() {
  # shellcheck disable=SC2016  # They are apt's fields.
  apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Origin: Debian' 'Component: main' |
    grep -E ' bookworm(-updates|-security)?$' | sort -u
}

copy_apt_settings() {
  debian_sources | sed "s/ bookworm/ $1/; s/.*/deb & main/" >"$ROOT/etc/apt/sources.list"
  cp --dereference --remove-destination /etc/hosts /etc/resolv.conf "$ROOT/etc/"
  apt-config dump | sed -n '/^Acquire::https\?::Proxy/Ip' >"$ROOT/etc/apt/apt.conf.d/host"
  if [[ -e /etc/ssl/certs/ca-certificates.crt ]]; then
    cp /etc/ssl/certs/ca-certificates.crt "$ROOT/etc/apt/host.crt"
    echo 'Acquire::https::CaInfo "/etc/apt/host.crt";' >>"$ROOT/etc/apt/apt.conf.d/host"
  fi
  # As in Debian's images: a package that is installed starts no service.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$ROOT/usr/sbin/policy-rc.d"
}

copy_pip_settings() {
  local listing name value
  listing=$(python3 -m pip config list 2>/dev/null) || return 0
  echo '[global]' >"$ROOT/etc/pip.conf"
  for name in index-url extra-index-url trusted-host proxy cert; do
    # The environment's come first, and win.
    value=$(sed -n "s/^[^.]*\.$name='\(.*\)'\$/\1/p;T;q" <<<"$listing")
    [[ -n $value ]] || continue
    if [[ $name == cert ]]; then
      cp "$value" "$ROOT/etc/pip.crt"
      value=/etc/pip.crt
    fi
    echo "$name = $value" >>"$ROOT/etc/pip.conf"
  done
}

make_root() {
  local mirror proxy='' suite=bookworm
  [[ ! $1 =~ wheel|debian13|conda ]] || suite=trixie
  ROOT=$WORK/$1
  [[ ! -e $ROOT/usr/sbin/policy-rc.d ]] || return 0
  rm -rf --one-file-system "$ROOT"
  mirror=$(debian_sources | sed -n 's/ bookworm$//p;T;q') || true
  [[ -n $mirror ]] || die "apt knows no mirror of Debian 12; run apt-get update"
  eval "$(apt-config shell proxy "Acquire::${mirror%%:*}::Proxy")"
  echo "== A fresh root for the stage $1"
  isolated env ${proxy:+"${mirror%%:*}_proxy=$proxy"} debootstrap --variant=minbase "$suite" \
    "$ROOT" "$mirror" >"$WORK/log" 2>&1 || die "debootstrap failed:" "$(tail "$WORK/log")"
  copy_apt_settings "$suite"
  copy_pip_settings
}

clone() {
  rm -rf "$ROOT/src"
  git clone --quiet --no-hardlinks . "$ROOT/src"
}

# The arguments of the Dockerfile's instructions $2 in its stage $1, a line for each.
docker_lines() {
  sed -e ':join' -e '/\\$/{N;s/\\\n//;b join' -e '}' Dockerfile |
    sed -n "/^FROM .* AS $1\$/,/^FROM/s/^$2 //p" | grep . || die "The Dockerfile's stage $1 has no $2"
}

# A line that ends in a failed `&&` would not stop a shell by itself.
docker_script() { docker_lines "$1" RUN | sed 's/.*/(&) || exit/'; }

stage_package() {
  local script user folder
  script=$(docker_script image)
  user=$(docker_lines image USER)
  folder=$(docker_lines image WORKDIR)
  [[ -n ${ROWHOUSE_DEB:-} ]] || tools/package.sh
  cp "${ROWHOUSE_DEB:-bazel-bin/rowhouse.deb}" "$ROOT/rowhouse.deb"
  inside "$script"
  echo "== The demo, as user $user"
  inside "cd $folder && HOME=$folder setpriv --reuid=${user%:*} --regid=${user#*:} --clear-groups rowhouse demo"
  cp -r tests/package "$ROOT/checks"
  inside /checks/installed.sh
}

stage_wheel() {
  [[ -n ${ROWHOUSE_WHEEL:-} ]] || tools/wheel.sh
  mkdir -p "$ROOT/try"
  cp "${ROWHOUSE_WHEEL:-$(echo dist/rowhouse-*.whl)}" README.md tests/package/wheel_installed.sh "$ROOT/try"
  inside 'apt-get -qq update && apt-get -qq install --no-install-recommends python3-venv >/dev/null
    cd /try && ./wheel_installed.sh'
}

stage_clone() {
  local script
  script=$(docker_script build)
  clone
  inside "cd /src
    tools/quickstart.sh
    tools/test.sh
    $script
    dpkg-deb --info /rowhouse.deb"
}

# The build in the root and the one here open what the other has written.
exchange_files() {
  local here=${ROWHOUSE_BINARY:-bazel-bin/rowhouse} script=tests/package/exchange.sh
  [[ -n ${ROWHOUSE_BINARY:-} ]] || tools/bazel.sh build //:rowhouse
  rm -rf "$ROOT"/tmp/{ours,theirs}
  "$script" write "$here" "$ROOT/tmp/ours"
  inside "cd /src; $script read bazel-bin/rowhouse /tmp/ours; $script write bazel-bin/rowhouse /tmp/theirs"
  "$script" read "$here" "$ROOT/tmp/theirs"
}

stage_debian13() {
  clone
  inside 'cd /src; tools/quickstart.sh; tools/test.sh'
  exchange_files
}

stage_conda() {
  local micromamba
  micromamba=$(type -P micromamba) || die "This stage needs micromamba"
  clone
  inside 'id user >/dev/null 2>&1 || useradd --create-home user; chown -R user: /src'
  install "$micromamba" "$ROOT/usr/local/bin"
  # Any desktop or server has certificates, but a bare root has none.
  install -D --mode=644 /etc/ssl/certs/ca-certificates.crt "$ROOT/etc/ssl/certs/ca-certificates.crt"
  inside 'cd /src; export HOME=/home/user USER=user SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
    setpriv --reuid=user --regid=user --clear-groups sh -ec "tools/quickstart.sh; tools/test.sh"'
  exchange_files
}

stage_ci() { clone && inside 'cd /src && .ci/run'; }

stage_shell() { clone && inside 'cd /src && bash'; }

clean_up() {
  grep -qF " $WORK/" /proc/self/mounts && die "Something is mounted under $WORK, so it is left in place"
  rm -rf --one-file-system "$WORK"
}

(($# > 0)) || set -- package clone
for stage; do
  [[ $(type -t "stage_$stage") == function ]] || die "Usage: $0 [package|wheel|clone|debian13|conda|ci|shell]..."
done
((EUID == 0)) || die "Making and entering a root needs root; run this with sudo"
provide debootstrap=debootstrap git=git

WORK=$(realpath "${ROWHOUSE_ROOTS:-$(mktemp -d -p /var/tmp)}")
mkdir -p "$WORK"
[[ -n ${ROWHOUSE_ROOTS:-} ]] || trap clean_up EXIT
for stage; do
  start=$SECONDS
  make_root "$stage"
  "stage_$stage"
  echo "== The stage $stage passed in $((SECONDS - start)) s"
done
