#!/usr/bin/env bash
# check_no_window.sh PROGRAM: checks a program that was built with RANGELINE_WINDOW=OFF. It must not
# link the window's libraries, and `view` must point to the web page.
set -euo pipefail

program=$1

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

libraries=$(readelf --dynamic "$program")
if grep -iE 'NEEDED.*\[lib(GL\.|GLX|EGL|OpenGL|glfw|imgui|stb|X11)' <<< "$libraries"; then
  fail "the program links a library of the window"
fi

status=0
message=$("$program" view sim 2>&1) || status=$?
[[ $status == 1 && $message == *"no window"*"scan --serve"* ]] ||
  fail "the status of view is $status, and its message is: $message"
