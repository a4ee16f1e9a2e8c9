#!/usr/bin/env bash
# check_deb.sh FILE.deb WINDOW: unpacks the package into a scratch folder, and checks it there.
# Nothing is installed. WINDOW is ON or OFF, as RANGELINE_WINDOW was in the build.
set -euo pipefail

deb=$(readlink -f "$1")
window=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
dpkg-deb --extract "$deb" "$scratch"
share=$scratch/usr/share

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

depends=$(dpkg-deb --field "$deb" Depends)
for needed in opencl-icd libavformat libopencv-calib3d libyaml-cpp; do
  [[ $depends == *"$needed"* ]] || fail "the package does not depend on $needed"
done
apt-get --simulate --quiet install "$deb" > /dev/null || fail "its dependencies cannot be met"
if readelf --dynamic "$scratch/usr/bin/rangeline" | grep -E 'RPATH|RUNPATH'; then
  fail "the program looks for libraries in a folder of its own"
fi

if [[ $window == ON ]]; then
  [[ $depends == *libglfw* ]] || fail "the package does not depend on libglfw"
  desktop-file-validate "$share/applications/rangeline.desktop"
  [[ -f $share/icons/hicolor/scalable/apps/rangeline.svg ]] || fail "there is no icon"
else
  if dpkg-deb --field "$deb" Depends Recommends | grep -E 'lib(gl1|glx|glfw|opengl|stb|x11)|fonts-'; then
    fail "the package has no window, but asks for the window's packages"
  fi
  [[ ! -e $share/applications ]] || fail "the package has no window, but a desktop entry"
fi

manual=$(MANWIDTH=120 man --warnings --local-file "$share/man/man1/rangeline.1.gz" 2> "$scratch/warnings")
[[ ! -s $scratch/warnings ]] || fail "the manual page: $(cat "$scratch/warnings")"
[[ $manual == *"rangeline calibrate board"* ]] || fail "the manual page lacks the commands"

"$(dirname "$0")/check_prefix.sh" "$scratch/usr"
echo "$(basename "$deb") passed"
