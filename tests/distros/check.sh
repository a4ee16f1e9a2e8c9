#!/usr/bin/env bash
# check.sh PACKAGES [CHECK...]: builds and tests rangeline on other systems, compilers and drivers.
# `./run test distros` calls it with the Debian packages that the build needs. Each CHECK is a
# function check_CHECK below. It needs root, and the checks `ffmpeg` and `opencl` need micromamba.
# The systems and builds stay in build-distros/, so a second run is quicker.
set -euo pipefail
root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$root/build-distros
packages=$1
shift
mkdir -p "$work"
cpu_kernel_tests='Seeded/*Reference*/?:Seeded/*Reference*/1?'
gpu_kernel_tests='Seeded/*Reference*/2?:Seeded/*Reference*/3?:Shapes.Narrow*'

# run_on_debian SUITE COMMAND: runs the command in a copy of the checkout, on a minimal Debian.
run_on_debian() {
  local system=$work/$1
  [[ -x $system/bin/sh ]] || debootstrap --variant=minbase "$1" "$system" > /dev/null
  cp /etc/resolv.conf /etc/hosts "$system/etc/"
  mkdir -p "$system/rangeline"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null -T - -c | tar -C "$system/rangeline" -x
  # The DDS tests create namespaces, which is forbidden in a chroot, so this uses pivot_root. The
  # mounts disappear with the mount namespace.
  # shellcheck disable=SC2016
  unshare --mount bash -ec 'mount --bind "$1" "$1"
    for folder in proc dev sys; do mount --rbind "/$folder" "$1/$folder"; done
    cd "$1" && pivot_root . mnt && cd /rangeline
    exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin CI=true bash -ec "$2"' - "$system" "$2"
}

check_debian13() { run_on_debian trixie './run; ./run test'; }
check_unstable() { run_on_debian sid './run; ./run test'; }

# Run this after debian13, whose build it uses. llvmpipe gets the CPU's kernels, and then poses as a
# GPU to get the GPU's. It shares most of its compiler with Mesa's drivers for real GPUs.
check_rusticl() {
  local tests='build/test-engine --gtest_brief=1 --gtest_filter=Detector.*:Triangulation.*:Inspector.*'
  run_on_debian trixie "apt-get install -y -qq --no-install-recommends mesa-opencl-icd > /dev/null
    export OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd RUSTICL_ENABLE=llvmpipe
    tests/distros/show_bugs.sh tests/distros/{struct_copy,barrier_in_nested_call}.cl
    $tests:$cpu_kernel_tests
    RUSTICL_DEVICE_TYPE=gpu $tests:$gpu_kernel_tests"
}

# conda FOLDER PACKAGE...: installs packages from conda-forge, unless the folder exists.
conda() { [[ -d $work/$1 ]] || micromamba create -q -y -p "$work/$1" -c conda-forge "${@:2}"; }

# Builds with an old and a new FFmpeg. FFmpeg 4.4, GCC 11 and CMake 3.22 are those of Ubuntu 22.04.
check_ffmpeg() {
  local version prefix
  conda cmake cmake=3.22
  for version in 4.4 9; do
    conda "ffmpeg-$version" "ffmpeg=$version"
    # Make a prefix that holds only libav, so that all other libraries come from the system. libav
    # finds its own dependencies through its run path.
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
  # MALLOC_PERTURB_ fills each new buffer with floats of about 12, as a GPU's memory is not cleared.
  MALLOC_PERTURB_=190 OCL_ICD_VENDORS=$work/pocl-7/etc/OpenCL/vendors LD_LIBRARY_PATH=$work/pocl-7/lib "${tests[@]}"
  local on_intel=(env "OCL_ICD_VENDORS=$work/intel/etc/OpenCL/vendors"
    "LD_LIBRARY_PATH=$work/intel/lib:$work/intel/lib/intel-ocl-cpu")
  "${on_intel[@]}" "$root/tests/distros/show_bugs.sh" "$root/tests/distros/loop_counting_down.cl"
  # These test both shapes. The remaining tests are left out, because each would compile the kernels
  # again.
  "${on_intel[@]}" "${tests[@]}" '--gtest_filter=*Kernels*:Shapes.*'
}

# Cross-builds the program, and ranges one frame under QEMU. PoCL links its kernels with the host's
# cross linker, so no binfmt handler is needed.
check_arm64() {
  local system=$work/arm64 libraries=$work/arm64/usr/lib/aarch64-linux-gnu needed
  needed=$(tr ' ' '\n' <<< "$packages" | grep -vE '^(g\+\+|cmake|ninja-build|pkg-config)$' | paste -sd,)
  if [[ ! -d $system ]]; then
    mmdebstrap --quiet --variant=extract --architectures=arm64 --include="$needed" bookworm "$system"
    find "$system" -type l -lname '/*' -printf '%l\0%p\0' | while IFS= read -rd '' target && IFS= read -rd '' link; do
      ln -sfn "$system$target" "$link"
    done
  fi
  # These linker scripts hold absolute paths, which are wrong here. The cross compiler has its own.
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
