# shellcheck shell=bash
# Installs brood with the libraries that it takes from its conda environment, BROOD_PREFIX.

# What a machine has to have itself: glibc, and for a GPU its driver.
system_libraries='^(ld-linux-x86-64|lib(c|dl|m|mvec|pthread|resolv|rt|util|cuda|nvidia-ml))\.so'

# loaded_by LIBRARY: the files that it loads or starts by name, so that no ELF header lists them.
loaded_by() (
  shopt -s nullglob
  case $1 in
    libcudnn.so*) files=("$BROOD_PREFIX"/lib/libcudnn_*.so.*) ;;
    libmkl_core.so*) files=("$BROOD_PREFIX"/lib/libmkl_{,vml_}{def,cmpt,mc3,avx*}.so.*) ;;
    libmpi.so*) files=("$BROOD_PREFIX"/bin/{mpiexec.gforker,mpiexec.hydra,hydra_pmi_proxy}) ;;
    libtorch_cuda.so)
      files=("$BROOD_PREFIX"/lib/lib{caffe2_nvrtc,nvrtc,nvrtc-builtins,torch_cuda_linalg}.so*)
      ;;
    *) return ;;
  esac
  printf '%s\n' "${files[@]}"
)

# install_needed FOLDER FILE: puts into FOLDER all that FILE needs, and all that those need.
# It reads the names from the headers, as ldd shows only one of the names that a library goes by.
install_needed() {
  local names name file
  names=$("$BROOD_PREFIX/bin/x86_64-conda-linux-gnu-readelf" --dynamic "$2" |
    sed -En 's/.*\(NEEDED\).*\[(.*)\]/\1/p')
  for name in $names; do
    if [[ $name =~ $system_libraries ]]; then continue; fi
    file=$BROOD_PREFIX/lib/$name
    # FFmpeg needs PulseAudio, which keeps a library in a folder of its own.
    if [[ ! -e $file ]]; then file=$BROOD_PREFIX/lib/pulseaudio/$name; fi
    if [[ ! -e $file ]]; then
      echo "run: $2 needs $name, which is neither glibc's nor in $BROOD_PREFIX/lib" >&2
      return 1
    fi
    install_file "$1" "$file"
  done
}

# install_file FOLDER FILE
install_file() {
  local name=${2##*/} real other
  if [[ -e $1/$name ]]; then return; fi
  real=$(realpath "$2")
  # A further name is a link. A copy would be loaded as a second library.
  if [[ ${real##*/} != "$name" ]]; then
    ln -s "${real##*/}" "$1/$name"
    install_file "$1" "$real"
  else
    cp --reflink=auto "$real" "$1"
    # shellcheck disable=SC2016 # The loader expands it.
    if [[ $name != *.so* ]]; then patchelf --force-rpath --set-rpath '$ORIGIN' "$1/$name"; fi
    install_needed "$1" "$real"
  fi
  while read -r other; do install_file "$1" "$other"; done < <(loaded_by "$name")
}

# install_programs BUILD_FOLDER PREFIX COMPONENT...
install_programs() {
  local component prefix=$2 programs=(brood) program
  for component in "${@:3}"; do
    cmake --install "$1" --prefix "$prefix" --component "$component" --strip >/dev/null
    if [[ $component == training ]]; then programs+=(brood-torch); fi
  done
  # A running brood keeps the old files open, so they are replaced and not overwritten.
  rm -rf "$prefix/lib/brood"
  mkdir -p "$prefix/lib/brood"
  for program in "${programs[@]}"; do
    install_needed "$prefix/lib/brood" "$prefix/bin/$program"
    # shellcheck disable=SC2016 # The loader expands it.
    patchelf --force-rpath --set-rpath '$ORIGIN/../lib/brood' "$prefix/bin/$program"
  done
  for program in ffmpeg ffprobe; do install_file "$prefix/lib/brood" "$BROOD_PREFIX/bin/$program"; done
  echo "Installed $prefix/bin/brood" >&2
}
