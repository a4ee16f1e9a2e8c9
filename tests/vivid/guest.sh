#!/busybox sh
# shellcheck shell=dash
# The first process of the machine that boot.sh starts. It borrows the host's programs, runs the
# tests, and switches off.

borrow() {
  /busybox mkdir -p "$2"
  /busybox mount -t 9p -o "trans=virtio,msize=512000,cache=$3" "$1" "$2"
}

/busybox mkdir -p /dev /proc /sys /tmp
/busybox mount -t devtmpfs dev /dev
/busybox mount -t proc proc /proc
/busybox mount -t sysfs sys /sys
/busybox modprobe -a virtio_pci 9pnet_virtio 9p
# Three cameras, each with an output that can be looped into it: /dev/video0 and 1 are ordinary,
# 2 and 3 speak the multi-planar dialect, and 4 and 5 are there to be disconnected for good.
/busybox modprobe vivid n_devs=3 node_types=0x101,0x101,0x101 multiplanar=1,2,1

borrow usr /usr loose
borrow etc /etc loose
borrow build "$(/busybox cat /build-folder)" loose
borrow results /results mmap
/busybox rm -r /lib
for folder in bin sbin lib lib64; do /busybox ln -s "usr/$folder" "/$folder"; done

PATH=/usr/bin POCL_CACHE_DIR=/results /bin/bash /command && /busybox touch /results/passed
/busybox sync
/busybox poweroff -f
