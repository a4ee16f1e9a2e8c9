#!/usr/bin/env bash
# check.sh PACKAGES [CHECK...]: see `./run test distros`. It needs root, and for `ffmpeg` and
# `opencl` micromamba. What it makes stays in build-distros/, so a second run is quicker.
set -euo pipefail
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$root/build-distros
packages=$1
shift
mkdir -p "$work"
cpu_kernel_tests='Seeded/*Reference*/?:Seeded/*Reference*/1?'

# within SUITE COMMAND: in a copy of the checkout on a bare Debian.
within() {
  local system=$work/$1
  [[ -x $system/bin/sh ]] || debootstrap --variant=minbase "$1" "$system" > /dev/null
  cp /etc/resolv.conf /etc/hosts "$system/etc/"
  mkdir -p "$system/rangeline"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null -T - -c | tar -C "$system/rangeline" -x
  # A chroot may make no namespaces, which the tests of DDS need. The mounts end with this one.
  # shellcheck disable=SC2016
  unshare --mount bash -ec 'mount --bind "$1" "$1"
    for folder in proc dev sys; do mount --rbind "/$folder" "$1/$folder"; done
    cd "$1" && pivot_root . mnt && cd /rangeline
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin CI=true bash -ec "$2"' - "$system" "$2"
}

check_debian13() { within trixie './run; ./run test'; }
check_unstable() { within sid './run; ./run test'; }

# After debian13. Only the kernels for a CPU, which are those that it is given: Mesa 25's llvmpipe
# gets the screen of those for a GPU wrong.
check_rusticl() {
  within trixie 'apt-get install -y -qq --no-install-recommends mesa-opencl-icd > /dev/null
    OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe build/test-engine --gtest_brief=1 \
      '"'--gtest_filter=Detector.*:Triangulation.*:Inspector.*:$cpu_kernel_tests'"
}

# conda FOLDER PACKAGE...
conda() { [[ -d $work/$1 ]] || micromamba create -q -y -p "$work/$1" -c conda-forge "${@:2}"; }

# The oldest is Ubuntu 22.04's, as are the compiler and CMake.
check_ffmpeg() {
  local version prefix
  conda cmake cmake=3.22
  for version in 4.4 9; do
    conda "ffmpeg-$version" "ffmpeg=$version"
    # Only libav comes from there, and it finds its own libraries by its own path.
    prefix=$work/ffmpeg-$version/only
    mkdir -p "$prefix/include" "$prefix/lib/pkgconfig"
    for library in avcodec avformat avutil swscale swresample; do
      ln -sfn "../../include/lib$library" "$prefix/include/"
      ln -sfn "../../lib/lib$library.so" "$prefix/lib/"
      printf 'Name: %s\nDescription: -\nVersion: 0\nCflags: -I%s\nLibs: -L%s -l%s\n' \
        "$library" "$prefix/include" "$prefix/lib" "$library" > "$prefix/lib/pkgconfig/lib$library.pc"
    done
    CXX=g++-11 PKG_CONFIG_PATH=$prefix/lib/pkgconfig "$work/cmake/bin/cmake" -S "$root" -B "$prefix/build" -G Ninja \
      -DRANGELINE_WERROR=ON "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined,-rpath,$prefix/../lib" > /dev/null
    ninja -C "$prefix/build" test-files test-live
    OCL_ICD_VENDORS=/etc/OpenCL/vendors "$work/cmake/bin/ctest" --test-dir "$prefix/build" --output-on-failure -R '^(files|live)$'
  done
}

check_opencl() {
  local tests=("$root/build/test-engine" --gtest_brief=1)
  "$root/run" test -R layers
  conda intel intel-opencl-rt
  conda pocl-7 pocl-cpu=7
  # Debian 12's rusticl computes wrong results, and must be refused.
  (OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe \
    "$root/build/rangeline" scan sim --frames 1 2>&1 || true) | grep 'computes wrong results'
  OCL_ICD_VENDORS=$work/pocl-7/etc/OpenCL/vendors LD_LIBRARY_PATH=$work/pocl-7/lib "${tests[@]}"
  tests=(env "OCL_ICD_VENDORS=$work/intel/etc/OpenCL/vendors"
    "LD_LIBRARY_PATH=$work/intel/lib:$work/intel/lib/intel-ocl-cpu" "${tests[@]}")
  "${tests[@]}" "--gtest_filter=$cpu_kernel_tests"
  # Left to itself, Intel's vectoriser gets the GPU's `locate` wrong. Other tests each compile anew.
  CL_CONFIG_CPU_VECTORIZER_MODE=8 "${tests[@]}" '--gtest_filter=*Kernels*:Shapes.*'
}

# PoCL links its kernels with the host's cross linker, so no binfmt handler is needed.
check_arm64() {
  local system=$work/arm64 libraries=$work/arm64/usr/lib/aarch64-linux-gnu needed
  needed=$(tr ' ' '\n' <<< "$packages" | grep -vE '^(g\+\+|cmake|ninja-build|pkg-config)$' | paste -sd,)
  if [[ ! -d $system ]]; then
    mmdebstrap --quiet --variant=extract --architectures=arm64 --include="$needed" bookworm "$system"
    find "$system" -type l -lname '/*' -printf '%l\0%p\0' | while IFS= read -rd '' target && IFS= read -rd '' link; do
      ln -sfn "$system$target" "$link"
    done
  fi
  # These linker scripts name absolute paths. The cross compiler has its own.
  rm -f "$libraries"/lib[cm].{so,a}
  PKG_CONFIG_SYSROOT_DIR=$system PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$system/usr/share/pkgconfig \
    cmake -S "$root" -B "$work/arm64-build" -G Ninja -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_FIND_ROOT_PATH="$system" \
    -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER \
    -DRANGELINE_TESTS=OFF -DRANGELINE_WERROR=ON \
    "-DCMAKE_CXX_FLAGS=-idirafter $system/usr/include -idirafter $system/usr/include/aarch64-linux-gnu" \
    "-DCMAKE_EXE_LINKER_FLAGS=-L$libraries -Wl,--allow-shlib-undefined" > /dev/null
  ninja -C "$work/arm64-build" rangeline_app
  COMPILER_PATH=/usr/aarch64-linux-gnu/bin \
    LIBRARY_PATH=$(dirname "$(aarch64-linux-gnu-g++ -print-libgcc-file-name)"):/usr/aarch64-linux-gnu/lib \
    OCL_ICD_VENDORS=$system/etc/OpenCL/vendors/pocl.icd XDG_CACHE_HOME=$work/arm64-cache \
    qemu-aarch64 -cpu cortex-a72 -L "$system" -E "LD_LIBRARY_PATH=$libraries:$libraries/blas:$libraries/lapack" \
    "$work/arm64-build/rangeline" scan sim:wall:75cm --size 640x360 --frames 1 --summary |
    tee /dev/stderr | grep -q 'centre_m=0.75[5-8]'
}

(($#)) || set -- debian13 rusticl ffmpeg opencl arm64
for check in "$@"; do
  echo "== $check"
  "check_$check"
done
