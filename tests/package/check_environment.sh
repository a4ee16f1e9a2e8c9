#!/usr/bin/env bash
# check_environment.sh PROGRAM LIBRARY...: checks that the libraries never change the environment,
# and that they cope with PoCL's kernel cache as they find it. PROGRAM is library_user.cpp.
set -euo pipefail

program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset "${!POCL_@}"
# The kernels are compiled twice from nothing, which takes a fifth of the time without optimising.
export POCL_EXTRA_BUILD_FLAGS="-cl-opt-disable -Dalways_inline=noinline"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

for library in "${@:2}"; do
  if nm --dynamic --undefined-only "$library" | grep -wE 'setenv|putenv|unsetenv|clearenv'; then
    fail "$library can change the environment"
  fi
done

# PoCL cannot create its cache inside a file.
touch "$work/file"
status=0
XDG_CACHE_HOME=$work/file "$program" 2> "$work/errors" || status=$?
if ((status != 1)) || ! grep -q POCL_CACHE_DIR "$work/errors"; then
  fail "without a cache, the status is $status and the message is: $(cat "$work/errors")"
fi

# Another program shares the cache, and its files have no checksums.
export XDG_CACHE_HOME=$work/cache
cache=$XDG_CACHE_HOME/pocl/kcache
mkdir -p "$cache/AA/OTHER/kernel"
for file in program.bc kernel/kernel.so; do echo other > "$cache/AA/OTHER/$file"; done
cp -r "$cache/AA/OTHER" "$work/other"
"$program" || fail "the first run failed"

# A power cut can leave files cut short.
find "$cache" -name OTHER -prune -o \( -name '*.so' -o -name program.bc \) -print0 |
  xargs -0 truncate --size=1000
"$program" || fail "the run with a damaged cache failed"
diff -r "$work/other" "$cache/AA/OTHER" || fail "another program's files were changed"
