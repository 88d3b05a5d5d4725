#!/usr/bin/env bash
# Installs Geant4 from conda-forge in $GEANT4_PREFIX (default target/geant4; about 1 GB) unless it is
# there, and builds Photora and bin/photora-geant4 in that folder.
# Needs Linux, cargo, micromamba and a C++17 compiler.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
target=$(realpath -m "${CARGO_TARGET_DIR:-$root/target}")
prefix=$(realpath -m "${GEANT4_PREFIX:-$target/geant4}")
data=$prefix/share/Geant4/data

# Without its dependencies Geant4 comes without graphics, and without gigabytes of hadronic data.
if [[ ! -e $prefix/lib/libG4run.so || ! -d $data/EMLOW8.8 ]]; then
  command -v micromamba >/dev/null || { echo "error: micromamba is needed to install Geant4" >&2; exit 1; }
  action=$([[ -d $prefix/conda-meta ]] && echo install || echo create)
  micromamba "$action" --yes --quiet --prefix "$prefix" --channel conda-forge --override-channels --no-deps \
    'geant4=11.4.2=noqt*' geant4-data-emlow=8.8 geant4-data-ensdfstate=3.0 geant4-data-photonevaporation=6.1.2 \
    clhep=2.4.7.2 xerces-c=3.3.0 icu=78 libnsl libexpat libzlib libstdcxx libgcc
fi

"${CARGO:-cargo}" build --release --manifest-path "$root/Cargo.toml" -p photora -p photora-capi
release=$target/release

mkdir -p "$prefix/libexec"
"${CXX:-c++}" -std=c++17 -O2 -Wall -Wextra -pthread -o "$prefix/libexec/photora-geant4" \
  "$here/main.cc" "$here/PhotoraOffload.cc" \
  -I"$root/crates/capi/include" -isystem "$prefix/include/Geant4" -isystem "$prefix/include" \
  -L"$release" -Wl,-rpath,"$release" -lphotora -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" \
  -lG4{physicslists,gdml,run,event,tracking,processes_core,track,particles,geometry,materials} \
  -lG4{graphics_reps,intercoms,global,ptl} -lCLHEP -lxerces-c

# Geant4 finds its data through the environment.
cat >"$prefix/bin/photora-geant4" <<'END'
#!/bin/sh
prefix=$(dirname "$(realpath "$0")")/..
export G4LEDATA="$prefix/share/Geant4/data/EMLOW8.8"
export G4ENSDFSTATEDATA="$prefix/share/Geant4/data/ENSDFSTATE3.0"
export G4LEVELGAMMADATA="$prefix/share/Geant4/data/PhotonEvaporation6.1.2"
exec "$prefix/libexec/photora-geant4" "$@"
END
chmod +x "$prefix/bin/photora-geant4"
echo "Built $prefix/bin/photora-geant4"
