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
system=$(uname -s)

has_browser() {
  has google-chrome-stable || has google-chrome || has chromium || has chromium-browser ||
    [[ -d "/Applications/Google Chrome.app" ]]
}

# The same places as in test/support/postgres-server.ts.
has_postgres() {
  has initdb && has postgres && return
  for program in /usr/lib/postgresql/*/bin/initdb {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin/initdb; do
    [[ -x $program ]] && return
  done
  return 1
}

# Prints the missing packages, by their Debian names.
missing_packages() {
  [[ $system != Linux ]] || has bwrap || echo bubblewrap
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
  elif has brew; then
    packages=${packages/chromium/homebrew/cask/google-chrome}
    echo "brew install ${packages/postgresql/postgresql@17}"
  else
    stop "Found no apt, dnf or Homebrew. Install these with your package manager, then try again: $packages"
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
  if [[ $system != Linux ]]; then
    say "The sandbox needs Linux, so bugbot cannot write or prove fixes here. Use a Linux virtual machine."
    return
  fi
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
