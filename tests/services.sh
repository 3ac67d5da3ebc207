#!/usr/bin/env bash
# Installs the services and the browser that the tests use, other than triple stores.
#   services.sh install
# It needs Debian, and micromamba for PostgreSQL 18. The tests start and stop each service themselves.
set -euo pipefail

# Not in a home directory, since tests that run as root start the server as the user postgres.
postgres_18=/opt/triplewire-tests/postgresql-18
debian_packages=(chromium mosquitto nats-server nginx-light openssl pgbouncer postgresql)

die() {
  echo "services.sh: $*" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_debian_packages() {
  local package missing=()
  for package in "${debian_packages[@]}"; do
    if [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
      missing+=("$package")
    fi
  done
  if [ ${#missing[@]} -gt 0 ]; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  fi
}

install_postgres_18() {
  if [ ! -x "$postgres_18/bin/postgres" ]; then
    command -v micromamba >/dev/null || die "install micromamba, which fetches PostgreSQL 18"
    as_root install --directory --owner "$(id -u)" "$(dirname "$postgres_18")"
    micromamba create --yes --quiet --prefix "$postgres_18" \
      --override-channels --channel conda-forge postgresql=18 >/dev/null
  fi
}

[ "$*" = install ] || die "usage: services.sh install"
install_debian_packages
install_postgres_18
