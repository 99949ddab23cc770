# shellcheck shell=bash
# Sourced by the other scripts, and by an installed CLI. Finds or installs the tools that they need.
# Written for bash 3.2, which is what macOS has.

TRUNK_VERSION=0.21.14
# Must equal the wasm-bindgen crate's version in Cargo.toml.
WASM_BINDGEN_VERSION=0.2.132
WASM_TARGET=wasm32-unknown-unknown

# Installed tools go here, so that plain `trunk serve` finds them afterwards.
CARGO_BIN=${CARGO_HOME:-$HOME/.cargo}/bin
CONDA_TOOLS=${XDG_DATA_HOME:-$HOME/.local/share}/tensormark/tools
PATH=$PATH:$CARGO_BIN

# Either would replace the flags in .cargo/config.toml, and so turn simd128 off.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS

on_path() { command -v "$1" >/dev/null; }

reports_version() { "$1" --version 2>/dev/null | grep -Fw "$2" >/dev/null; }

has() {
  case $1 in
    wasm-target) [ -d "$(rustc --print target-libdir --target "$WASM_TARGET" 2>/dev/null)" ] ;;
    rustfmt) cargo fmt --version >/dev/null 2>&1 ;;
    clippy) cargo clippy --version >/dev/null 2>&1 ;;
    trunk) reports_version trunk "$TRUNK_VERSION" ;;
    wasm-bindgen) reports_version wasm-bindgen "$WASM_BINDGEN_VERSION" ;;
    chromium)
      on_path chromium || on_path google-chrome || on_path google-chrome-stable || on_path chromium-browser ||
        [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ]
      ;;
    firefox) on_path firefox-esr || on_path firefox || [ -d /Applications/Firefox.app ] ;;
    node) on_path npm && node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' 2>/dev/null ;;
    *) on_path "$1" ;;
  esac
}

# Each `by_` function prints the command for one way of installing, if this machine has that way.
by_cargo() { echo "cargo install --locked --force $1"; }

by_brew() { if on_path brew; then echo "brew install $*"; fi; }

by_apt() {
  local sudo="sudo "
  if [ "$(id -u)" = 0 ]; then sudo=""; fi
  if on_path apt-get; then echo "${sudo}apt-get update; ${sudo}apt-get install -y --no-install-recommends $*"; fi
}

by_conda() {
  local prefix=$CONDA_TOOLS/$2
  if on_path micromamba; then
    printf 'micromamba create -y -p %q --override-channels -c conda-forge %s && mkdir -p %q && ln -sf %q %q\n' \
      "$prefix" "$1" "$CARGO_BIN" "$prefix/bin/$2" "$CARGO_BIN"
  fi
}

# Optimizing only the crates that do its work nearly halves the time that it takes to compile.
quick_wasm_bindgen() {
  local crate
  printf -- '--bin wasm-bindgen --config profile.release.opt-level=0'
  for crate in walrus wasm-bindgen-cli-support wasm-encoder wasmparser; do
    printf ' --config profile.release.package.%s.opt-level=1' "$crate"
  done
}

# The commands that install a tool, one a line, quickest first.
ways_to_install() {
  case $1 in
    wasm-target) echo "rustup target add $WASM_TARGET" ;;
    rustfmt | clippy) echo "rustup component add $1" ;;
    cc) if [ "$(uname)" = Darwin ]; then echo "xcode-select --install"; else by_apt build-essential; fi ;;
    trunk) by_conda "trunk=$TRUNK_VERSION" trunk && by_cargo "trunk@$TRUNK_VERSION" ;;
    wasm-bindgen) by_cargo "wasm-bindgen-cli@$WASM_BINDGEN_VERSION $(quick_wasm_bindgen)" ;;
    chromium) by_apt chromium && by_brew --cask google-chrome ;;
    chromedriver) by_apt chromium-driver && by_brew --cask chromedriver ;;
    firefox) by_apt firefox-esr && by_apt firefox && by_brew --cask firefox ;;
    geckodriver) by_conda geckodriver geckodriver && by_brew geckodriver && by_cargo geckodriver ;;
    shellcheck) by_apt shellcheck && by_brew shellcheck && by_conda shellcheck shellcheck ;;
    node) by_apt nodejs npm && by_brew node ;;
    ps) by_apt procps ;;
  esac
}

advice_for() {
  local way
  way=$(ways_to_install "$1" | sed -n 1p)
  echo "  ${way:-(install $1 with the package manager of this system)}"
}

# Prints the command for each of these tools that is missing, and installs nothing.
list_missing() {
  local tool
  for tool in "$@"; do has "$tool" || advice_for "$tool"; done
}

install_tool() {
  local way
  while IFS= read -r way <&3; do
    [ -n "$way" ] || continue
    echo "Installing $1: $way" >&2
    eval "$way" >&2 || continue
    # Another version may come earlier on PATH.
    PATH=$CARGO_BIN:$PATH
    if has "$1"; then return; fi
  done 3<<<"$(ways_to_install "$1")"
  return 1
}

# Installs each of these tools that is missing, or exits with the command that would.
need() {
  local tool
  if ! on_path cargo; then
    echo "Rust is missing. Install it from https://rustup.rs and run this again." >&2
    exit 3
  fi
  for tool in "$@"; do
    if ! has "$tool" && ! install_tool "$tool"; then
      printf 'Could not install %s. Run this, then try again:\n%s\n' "$tool" "$(advice_for "$tool")" >&2
      exit 3
    fi
  done
}

need_site_tools() {
  need cc wasm-target trunk
  if ! has wasm-bindgen; then
    # The slowest module keeps one core busy for minutes, so it starts while the tool compiles.
    cargo build --quiet --locked --target "$WASM_TARGET" --profile worker-burn \
      --package tensormark-engine-burn --features burn-ndarray --bin burn-ndarray &
  fi
  need wasm-bindgen
}

# The CLI embeds dist/ only when TENSORMARK_SITE_DIGEST holds this, and again whenever it changes.
site_digest() { find dist -type f -exec cksum {} + | LC_ALL=C sort | cksum; }
