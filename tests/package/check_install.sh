#!/usr/bin/env bash
# check_install.sh BUILD_FOLDER: installs into a scratch prefix, and checks what is there.
set -euo pipefail

prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
cmake --install "$1" --prefix "$prefix" > /dev/null
"$(dirname "$0")/check_prefix.sh" "$prefix"
