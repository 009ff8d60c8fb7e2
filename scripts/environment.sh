# shellcheck shell=bash
# Conda environments in .conda and npm's packages, for ./run and the Dockerfile.
# Call these from the top of the checkout.

micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0
micromamba_sha256=9496f94a8b78c536573c93d946ec9bba74bd9ff79ee55aaa4b546e30db8f511b

fetch_micromamba() {
  local url=$micromamba_release/micromamba-linux-64 partial=.conda/micromamba.partial
  echo "Fetching $url" >&2
  curl --fail --location --silent --show-error --retry 3 --output "$partial" "$url" || return
  if ! sha256sum --check --status <<<"$micromamba_sha256  $partial"; then
    rm "$partial"
    echo "run: $url does not have the pinned checksum, so it was not run" >&2
    return 1
  fi
  chmod +x "$partial"
  mv "$partial" .conda/micromamba
}

package_manager() {
  command -v micromamba || command -v mamba || command -v conda || {
    [[ -x .conda/micromamba ]] || fetch_micromamba || return
    echo "$PWD/.conda/micromamba"
  }
}

# create_environment NAME FILE
create_environment() {
  local prefix=$PWD/.conda/$1 manager stamp
  # An environment holds its own path, so a moved checkout needs a new one.
  stamp=$(echo "$prefix" && cat "$2")
  if [[ -f $prefix/stamp && $(<"$prefix/stamp") == "$stamp" ]]; then return; fi
  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "run: brood needs Linux on x86-64, and this is $(uname -sm)" >&2
    return 1
  fi
  mkdir -p .conda
  manager=$(package_manager) || return
  echo "Creating $prefix from $2" >&2
  rm -rf "$prefix"
  "$manager" env create --yes --prefix "$prefix" --file "$2" >&2
  echo "$stamp" >"$prefix/stamp"
}

# use_environment NAME FILE
use_environment() {
  create_environment "$@"
  export BROOD_PREFIX=$PWD/.conda/$1
  export PATH=$BROOD_PREFIX/bin:$PATH
}

# Needs npm on the PATH. It compares contents, as a copied checkout has other times.
install_packages() {
  if cmp --silent package-lock.json node_modules/stamp; then return; fi
  npm ci >&2
  cp package-lock.json node_modules/stamp
}
