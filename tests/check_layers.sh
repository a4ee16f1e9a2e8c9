#!/usr/bin/env bash
# Includes point one way, as docs/architecture.md draws them, and only core/media touches libav.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

base="rangeline core/base"
# What the engine and everything above it may use.
common="$base core/image core/registration core/settings core/rig core/scan core/interfaces"
io="$common core/files core/media core/rig_file core/sim"
core="$io core/engine core/gauge core/poses core/sweep core/surface core/belt core/sweep_files"
core+=" core/sources core/sinks core/pipeline"
calib="calib/model calib/files calib/fit calib/board calib/turntable calib/travel calib/methods calib/guide"
declare -A uses=(
  [core/include]="rangeline"
  [core/base]="rangeline"
  [core/image]="$base"
  [core/settings]="$base"
  [core/interfaces]="$base"
  [core/registration]="$base core/image"
  [core/scan]="$base core/image core/rig"
  [core/rig]="$base core/image core/settings"
  [core/engine]="$common kernels"
  [core/startup]="$base core/engine"
  [core/sim]="$common"
  [core/gauge]="$common"
  [core/sweep]="$common"
  [core/surface]="$common core/gauge"
  [core/belt]="$common core/gauge core/surface"
  [core/sweep_files]="$common core/files core/media core/sweep"
  [core/files]="$base"
  [core/media]="$common core/files"
  [core/rig_file]="$common core/files"
  [core/sources]="$io"
  [core/poses]="$common core/files"
  [core/sinks]="$io core/poses"
  [core/pipeline]="$io core/gauge core/poses core/sweep core/sources"
  [app/model]="$core $calib"
  [app/web]="$core $calib app/model"
  [app/ui]="$core $calib app/model"
  [app/cli]="$core $calib app/model app/web app/ui"
)
below=$core
for folder in $calib; do
  uses[$folder]=$below
  below+=" $folder"
done

faults=0
for folder in core/*/ calib/*/ app/*/; do
  folder=${folder%/}
  allowed="$folder ${uses[$folder]?is not in the table of layers}"
  grep -rnE '^#include "[a-z]+/' "$folder" | grep -vE "#include \"(${allowed// /|})/" && faults=1
  [[ $folder == core/media ]] || ! grep -rnE '#include <(lib(av|sw)|jpeglib)|\bav::|\bAV[A-Z_]' "$folder" || faults=1
done
exit $faults
