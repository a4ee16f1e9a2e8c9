#!/usr/bin/env bash
# Runs BUILD_FOLDER/test-vivid in a virtual machine whose kernel has the virtual camera, vivid, and
# a serial port whose output lands in a file.
# It needs no root and no camera, and the machine has no network. The first run downloads Debian's
# kernel into the build folder; nothing is installed.
#
#   tests/vivid/boot.sh BUILD_FOLDER [GOOGLETEST_OPTION...]
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
build=$(realpath "$1")
shift
machine=$build/vivid
image=$machine/image
same_processor=(POCL_LLVM_CPU_NAME=nehalem POCL_KERNELLIB_NAME=sse41)

# Downloads Debian's kernel, and keeps its image and the modules that the guest loads.
fetch_kernel() {
  local unpacked=$machine/unpacked package release
  rm -rf "$machine"
  mkdir -p "$unpacked" "$image"
  package=$(apt-cache show --no-all-versions linux-image-amd64 | sed -n 's/^Depends: \([^ ]*\).*/\1/p')
  release=${package#linux-image-}
  echo "Downloading $package" >&2
  (cd "$unpacked" && apt-get download -qq "$package" && dpkg-deb --extract ./*.deb .)
  [[ -d $unpacked/lib ]] || ln -s usr/lib "$unpacked/lib"
  depmod --basedir "$unpacked" "$release"
  modprobe --dirname "$unpacked" --set-version "$release" --show-depends --all \
    virtio_pci 9pnet_virtio 9p vivid | while read -r verb module _; do
    [[ $verb == insmod ]] || continue
    install -D "$module" "$image${module#"$unpacked"}"
  done
  cp "$unpacked/lib/modules/$release/modules.dep" "$image/lib/modules/$release/"
  mv "$unpacked/boot/vmlinuz-$release" "$machine/kernel"
  rm -rf "$unpacked"
}

[[ -f $machine/kernel ]] || fetch_kernel
install "$(command -v busybox)" "$image/busybox"
install "$(dirname "$0")/guest.sh" "$image/init"
echo "$build" >"$image/build-folder"
printf '%q ' env "${same_processor[@]}" "$build/test-vivid" "$@" >"$image/command"
(cd "$image" && find . | busybox cpio -o -H newc 2>/dev/null) >"$machine/image.cpio"

# This is the only folder that the guest can write to. It holds the test result and PoCL's cache.
# The OpenCL kernels take minutes to compile under emulation, so the host first compiles them for
# the guest's processor.
mkdir -p "$machine/results"
rm -f "$machine/results/passed"
for size in 1280x720 320x180; do
  env "${same_processor[@]}" POCL_CACHE_DIR="$machine/results" "$build/rangeline" scan sim \
    --size "$size" --frames 2 --strobe external --device cpu --out "$machine/warm-up.csv"
done
lend() { echo "local,security_model=none,multidevs=remap,mount_tag=$1,path=${2//,/,,},readonly=$3"; }
timeout --foreground 30m qemu-system-x86_64 -nodefaults -no-reboot -display none -serial stdio \
  -serial "file:$machine/results/serial-port" \
  -cpu Nehalem -smp 2 -m 1536 -kernel "$machine/kernel" -initrd "$machine/image.cpio" \
  -append "console=ttyS0 quiet loglevel=1 panic=-1" \
  -virtfs "$(lend usr /usr on)" -virtfs "$(lend etc /etc on)" -virtfs "$(lend build "$build" on)" \
  -virtfs "$(lend results "$machine/results" off)" </dev/null
[[ -f $machine/results/passed ]]
