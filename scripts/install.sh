# shellcheck shell=bash
# Installs brood with the libraries that it takes from its conda environment, BROOD_PREFIX.

# install_programs BUILD_FOLDER PREFIX COMPONENT...
install_programs() {
  local component prefix=$2 programs=(brood) libraries
  local launchers=(mpiexec.gforker mpiexec.hydra hydra_pmi_proxy)
  for component in "${@:3}"; do
    cmake --install "$1" --prefix "$prefix" --component "$component" --strip >/dev/null
    if [[ $component == training ]]; then programs+=(brood-torch); fi
  done
  libraries=$(ldd "${programs[@]/#/$1/bin/}" | sed -En 's/.* => (.*) \(0x.*/\1/p' |
    grep --fixed-strings "$BROOD_PREFIX/" | sort --unique)
  mapfile -t libraries <<<"$libraries"
  if ((${#programs[@]} > 1)); then
    libraries+=("${launchers[@]/#/$BROOD_PREFIX/bin/}")
    # These are loaded by name, once the processor or the graphics card is known.
    shopt -s nullglob
    libraries+=("$BROOD_PREFIX"/lib/lib{mkl_{,vml_}{def,cmpt,mc3,avx*},cudnn_*,nvrtc*}.so.*)
  fi
  # A running brood keeps the old files open, so they are replaced and not overwritten.
  rm -rf "$prefix/lib/brood"
  mkdir -p "$prefix/lib/brood"
  cp --dereference --no-clobber "${libraries[@]}" "$prefix/lib/brood"
  # shellcheck disable=SC2016 # The loader expands it.
  patchelf --force-rpath --set-rpath '$ORIGIN/../lib/brood' "${programs[@]/#/$prefix/bin/}"
  if ((${#programs[@]} > 1)); then
    # shellcheck disable=SC2016
    patchelf --force-rpath --set-rpath '$ORIGIN' "${launchers[@]/#/$prefix/lib/brood/}"
  fi
  echo "Installed $prefix/bin/brood" >&2
}
