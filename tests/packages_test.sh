#!/usr/bin/env bash
# Usage: tests/packages_test.sh GPUSIM PACKAGE_FOLDER
# Unpacks each package, and checks that its gpusim needs no library and agrees with GPUSIM.
set -euo pipefail

reference=$(realpath "$1")
packages=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# With no GPU the capture itself fails, but its program can ask the loader about the tracer.
check_tracer() {
  local prefix=$1
  "$prefix/bin/gpusim" capture --list -- sh -c 'ldd "$CUDA_INJECTION64_PATH"' >libraries 2>&1 || true
  if ! grep -q 'libsanitizer-public.so => /' libraries; then
    cat libraries >&2
    echo "the tracer of $prefix cannot be loaded" >&2
    exit 1
  fi
}

# A static program cannot load a library or a converter for these.
check_encodings() {
  local gpusim=$1/bin/gpusim packer
  echo 'load 0x1000' | "$reference" convert - -o - >expected 2>/dev/null
  for packer in gzip bzip2 xz zstd; do
    if command -v $packer >/dev/null; then
      echo 'load 0x1000' | iconv -t UTF-16 | $packer | "$gpusim" convert - -o - 2>/dev/null | diff expected -
    fi
  done
  # Ten gigabytes of blank lines, with 200 MiB of address space.
  head -c 10M /dev/zero | tr '\0' '\n' | gzip >member
  for _ in {1..1000}; do cat member; done >bomb
  (ulimit -v 204800 && "$gpusim" info bomb 2>errors) || true
  grep -q 'unpack it first' errors
}

check() {
  local prefix=$1
  local trace=$prefix/share/gpusim/traces/h100/transpose_tiled.gtrace
  if readelf --program-headers "$prefix/bin/gpusim" | grep INTERP; then
    echo "$prefix/bin/gpusim is not static" >&2
    exit 1
  fi
  test -s "$prefix/share/man/man1/gpusim.1"
  "$reference" run "$trace" --config h200 >expected
  env -i "$prefix/bin/gpusim" run "$trace" --config h200 >found
  diff expected found
  check_encodings "$prefix"
  if [[ -e $prefix/lib/gpusim/libgpusim_tracer.so ]]; then
    check_tracer "$prefix"
  fi
  echo "$prefix agrees with $reference"
}

version=$("$reference" --version)
version=${version#gpusim }
mkdir tarball
tar -xf "$packages/gpusim-$version"-linux-*.tar.gz -C tarball --strip-components=1
check tarball
dpkg-deb --extract "$packages/gpusim_$version"_*.deb deb
check deb/usr
