#!/usr/bin/env bash
# Gets a checkout ready: system packages, npm packages and the build. With --tests, also what only the tests need.
# It does nothing that is already done. It prints only to stderr, so that stdout stays the next command's.
set -euo pipefail
cd "$(dirname "$0")/.."
exec >&2

say() { printf 'setup: %s\n' "$*"; }
stop() { say "$*"; exit 1; }
has() { command -v "$1" >/dev/null; }

case "${1:-}" in
  "") tests=false ;;
  --tests) tests=true ;;
  *) stop "Unknown option $1. The only option is --tests." ;;
esac
[[ $(uname -s) == Linux ]] ||
  stop "bugbot's sandbox needs Linux, so macOS and Windows are not supported. Use a Linux virtual machine, or the container in deploy/ (see docs/operation.md)."

has_browser() {
  has google-chrome-stable || has google-chrome || has chromium || has chromium-browser
}

# test/support/postgres-server.ts looks in these places.
has_postgres() {
  has initdb && has postgres && return
  for program in /usr/lib/postgresql/*/bin/initdb /home/linuxbrew/.linuxbrew/opt/postgresql*/bin/initdb; do
    [[ -x $program ]] && return
  done
  return 1
}

# Prints the missing packages, by their Debian names.
missing_packages() {
  has bwrap || echo bubblewrap
  if $tests; then
    has_browser || echo chromium
    has_postgres || echo postgresql
  fi
}

# Prints the command that installs the given packages. $1 is "sudo ", or empty for root.
install_command() {
  local sudo=$1 packages=$2
  if has apt-get; then
    echo "${sudo}apt-get update; ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $packages"
  elif has dnf; then
    echo "${sudo}dnf install -y ${packages/postgresql/postgresql-server}"
  else
    stop "Found neither apt nor dnf. Install these with your package manager, then try again: $packages"
  fi
}

install_system_packages() {
  local packages command answer sudo=""
  packages=$(missing_packages | xargs)
  [[ -n $packages ]] || return 0
  [[ $(id -u) == 0 ]] || sudo="sudo "
  command=$(install_command "$sudo" "$packages") || exit
  say "These system packages are missing: $packages"
  if [[ $command == sudo* ]]; then
    has sudo || stop "There is no sudo. Run this as root, then try again: ${command//sudo /}"
    [[ -t 0 ]] || stop "There is no terminal to ask on. Run this, then try again: $command"
    read -r -p "setup: Run \`$command\`? [y/N] " answer || true
    [[ $answer == [yY]* ]] || stop "Nothing was installed. Run that command yourself, then try again."
  fi
  eval "$command" || stop "The installation failed. Mend the error above, then run: $command"
}

# Only explains. Each command that needs the sandbox refuses to run without it.
check_sandbox() {
  local problem restriction=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
  problem=$(bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc --dev /dev true 2>&1) && return
  say "bubblewrap cannot make a sandbox here, so bugbot cannot write or prove fixes: $problem"
  if [[ -r $restriction && $(<"$restriction") == 1 ]]; then
    say "Ubuntu 24.04 and later restrict the user namespaces that it needs. Give bwrap an AppArmor profile that allows"
    say "\`userns\`, or lift the restriction for every program until the next boot:"
    say "  sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
  else
    say "It needs unprivileged user namespaces. Allow them in the kernel, or in the container's seccomp profile."
  fi
}

node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 1000 + +minor < 20019 ? 1 : 0)' ||
  stop "bugbot needs Node 20.19 or later, and this is $(node --version). Install Node 24."
install_system_packages
check_sandbox
if ! node scripts/check-packages.mjs; then
  say "Installing npm packages."
  npm ci --include=dev --ignore-scripts --no-audit --no-fund
fi
[[ -f dist/.tsbuildinfo ]] || say "Building."
node_modules/.bin/tsc
