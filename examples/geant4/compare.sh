#!/usr/bin/env bash
# usage: compare.sh [--only births|hits] [--device auto|cpu|gpu] [--threads N] [--seed N] [--scale N]
# Installs Geant4 and builds the example as build.sh does, and compares Photora with Geant4.
# Exits with 1 if they differ. Needs what build.sh needs, and Python 3.10.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
target=${CARGO_TARGET_DIR:-$here/../../target}
prefix=${GEANT4_PREFIX:-$target/geant4}
"$here/build.sh"

python=python3
if ! python3 -c 'import numpy' 2>/dev/null; then
  python3 -m venv "$prefix/python"
  python=$prefix/python/bin/python
  "$python" -m pip install --quiet --disable-pip-version-check numpy
fi
exec "$python" -B "$here/comparison/main.py" \
  --application "$prefix/bin/photora-geant4" --photora "$target/release/photora" "$@"
