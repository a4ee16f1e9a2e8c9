#!/busybox sh
# shellcheck shell=dash
# The init process of the virtual machine that boot.sh starts. It mounts the host's programs, runs
# the tests, and powers off.

mount_shared() {
  /busybox mkdir -p "$2"
  /busybox mount -t 9p -o "trans=virtio,msize=512000,cache=$3" "$1" "$2"
}

/busybox mkdir -p /dev /proc /sys /tmp
/busybox mount -t devtmpfs dev /dev
/busybox mount -t proc proc /proc
/busybox mount -t sysfs sys /sys
/busybox modprobe -a virtio_pci 9pnet_virtio 9p
# Create three cameras, each with an output that can be looped back into it. /dev/video0 and 1 are
# ordinary, 2 and 3 use the multi-planar API, and 4 and 5 are for the test that disconnects them.
/busybox modprobe vivid n_devs=3 node_types=0x101,0x101,0x101 multiplanar=1,2,1

mount_shared usr /usr loose
mount_shared etc /etc loose
mount_shared build "$(/busybox cat /build-folder)" loose
mount_shared results /results mmap
/busybox rm -r /lib
for folder in bin sbin lib lib64; do /busybox ln -s "usr/$folder" "/$folder"; done

PATH=/usr/bin POCL_CACHE_DIR=/results /bin/bash /command && /busybox touch /results/passed
/busybox sync
/busybox poweroff -f
