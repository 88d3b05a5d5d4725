// Hands Geant4's Cerenkov and scintillation light to Photora. Copy this file and PhotoraOffload.cc
// into an application; docs/geant4.md shows the three places that call them.
// SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include <photora.h>

#include <G4VPhysicsConstructor.hh>
#include <memory>
#include <string>
#include <vector>

namespace photora {

using Genstep = photora_optical_genstep;
using Photon = photora_optical_photon;

// The light of the event that this thread is simulating.
struct Light {
  static Light& OfThisThread();

  // Call at the start of each event. Times are floats, so take an origin near the event's light.
  void Begin(G4double origin_time) {
    origin = origin_time;
    gensteps.clear();
  }

  G4double origin = 0;  // the global time that the times of gensteps and hits count from
  std::vector<Genstep> gensteps;
};

// Geant4's own Cerenkov and scintillation processes, which also note each step in this thread's
// Light. They take the place of those of G4OpticalPhysics, and follow G4OpticalParameters.
class CollectorPhysics : public G4VPhysicsConstructor {
 public:
  // With `keep_photons`, Geant4 still makes its own photons, for a comparison.
  explicit CollectorPhysics(bool keep_photons = false);
  void ConstructParticle() override;
  void ConstructProcess() override;
};

// A geometry on Photora's device. All threads share one. Failures throw std::runtime_error.
class Detector {
 public:
  // The options are those of photora_optical_open, such as "device=gpu".
  Detector(const std::string& gdml_path, const std::vector<std::string>& options = {});

  // Follows the photons of one event, and returns its hits.
  std::vector<Photon> Trace(G4int event, const Light& light) const;

  std::string Device() const;
  std::string Warnings() const;
  // For the rest of the C interface, such as photora_optical_sensor.
  const photora_optical_detector* Handle() const { return handle_.get(); }

 private:
  std::shared_ptr<photora_optical_detector> handle_;
};

}  // namespace photora
