#!/usr/bin/env bash
# check_prefix.sh PREFIX: checks an installation. The installed program must range a scene. The
# README's example must build against the installed library, and give the same distance.
set -euo pipefail

prefix=$1
readme=$prefix/share/doc/rangeline/README.md
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Prints the first block of code in the given language under the README's heading "Library".
library_block() {
  awk -v fence="\`\`\`$1" '/^#+ Library/ { here = 1 }
    inside && /^```/ { exit } inside { print } here && $0 == fence { inside = 1 }' "$readme"
}

# The wall stands 75 cm ahead and the laser 10 cm above the camera: hypot(0.75, 0.1) is 0.7566 m.
wall=sim:wall:75cm
"$prefix/bin/rangeline" scan $wall --frames 1 --summary | grep -E 'centre_m=0\.75[5-8]' ||
  fail "the installed program did not range the wall"

library_block cpp > main.cpp
library_block cmake > CMakeLists.txt
cp "$prefix/share/rangeline/demo-rig.yaml" rig.yaml
cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror" > /dev/null
cmake --build build > /dev/null
build/nearest $wall > ranges.txt
[[ -s ranges.txt ]] || fail "the README's example printed nothing"
if grep -vE '^stop 0\.75[4-8] m$' ranges.txt; then fail "the README's example printed other ranges"; fi

if grep -rE '#include [<"](opencv|libav|imgui|CL/|Eigen|core/)' "$prefix/include/rangeline"; then
  fail "a public header needs more than the standard library"
fi
