# shellcheck shell=bash
# Brings in what Command Center needs besides its Python packages. Sourced by ./run and .ci/run.

TOOLS="$PWD/.tools"

have() { command -v "$1" >/dev/null 2>&1; }

# Sets UV. A copy that we install stays inside the checkout.
find_uv() {
  UV=uv
  uv --version >/dev/null 2>&1 && return
  UV="$TOOLS/bin/uv"
  [ -x "$UV" ] && return
  echo "Installing uv into $TOOLS ..."
  python3 -m pip install --quiet --target "$TOOLS" uv 2>/dev/null ||
    curl -LsSf https://astral.sh/uv/install.sh | env UV_UNMANAGED_INSTALL="$TOOLS/bin" sh ||
    true
  [ -x "$UV" ] && return
  echo "Could not install uv. Install it (https://docs.astral.sh/uv/), then run this again." >&2
  exit 1
}

# install_packages PURPOSE "APT PACKAGES" "DNF PACKAGES" "HOMEBREW PACKAGES"
# Without the rights to install them, it prints the command and carries on.
install_packages() {
  local purpose=$1 missing="" package command as_root="sudo "
  [ "$(id -u)" = 0 ] && as_root=""
  if have apt-get; then
    for package in $2; do
      [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
        missing="$missing $package"
    done
    command="${as_root}apt-get update && ${as_root}apt-get install -y --no-install-recommends$missing"
  elif have dnf; then
    for package in $3; do rpm -q --whatprovides "$package" >/dev/null || missing="$missing $package"; done
    command="${as_root}dnf install -y$missing"
  elif have brew; then
    as_root=""
    for package in $4; do brew list "$package" >/dev/null 2>&1 || missing="$missing $package"; done
    command="brew install$missing"
  else
    echo "$purpose needs your system's equivalents of these Debian packages: $2" >&2
    return
  fi
  [ -n "$missing" ] || return 0
  if [ -z "$as_root" ] || sudo -n true 2>/dev/null; then
    echo "Installing$missing ..."
    DEBIAN_FRONTEND=noninteractive sh -c "$command" >/dev/null </dev/null && return
  fi
  printf '%s waits until you run:\n\n  %s\n\n' "$purpose" "$command" >&2
}

install_pdf_support() {
  install_packages "PDF export" \
    "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fontconfig fonts-inter fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji" \
    "pango rsms-inter-fonts google-noto-sans-fonts google-noto-sans-arabic-fonts google-noto-sans-cjk-fonts google-noto-color-emoji-fonts" \
    "pango font-inter font-noto-sans font-noto-sans-cjk"
  # Python does not look in Homebrew's folder for libraries.
  if have brew; then export DYLD_FALLBACK_LIBRARY_PATH="${DYLD_FALLBACK_LIBRARY_PATH:-$(brew --prefix)/lib}"; fi
}

install_test_tools() {
  have chromium || have chromium-headless-shell ||
    install_packages "Browser testing" chromium chromium chromium
}

# Without these, `./run test` skips the tests that need them, and says so.
install_everything_for_ci() {
  install_packages "Testing all of it" \
    "chromium-headless-shell postgresql redis-server dovecot-imapd libreoffice-calc nginx openssl git" \
    "postgresql-server redis dovecot libreoffice-calc nginx openssl git" \
    "postgresql redis libreoffice nginx"
}
