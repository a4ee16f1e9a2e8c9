#!/usr/bin/env bash
# show_bugs.sh FILE...: says whether the OpenCL driver that the environment chooses still has the
# compiler bugs that these .cl files show. The kernels avoid those bugs, so a bug is no failure. A
# file that does not give the right result on PoCL is one.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
on_system() { env -u LD_LIBRARY_PATH OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd "$@"; }
on_system g++ -std=c++20 "$(dirname "${BASH_SOURCE[0]}")/run_kernel.cpp" -lOpenCL -o "$folder/run_kernel"
for file in "$@"; do
  on_system "$folder/run_kernel" "$file"
  status=0
  "$folder/run_kernel" "$file" || status=$?
  case $status in
    0) echo "This driver does not have the bug of $file." ;;
    2) exit 1 ;;
    *) echo "This driver has the bug of $file." ;;
  esac
done
