// SPDX-License-Identifier: MIT OR Apache-2.0
#include "PhotoraOffload.hh"

#include <G4Cerenkov.hh>
#include <G4LossTableManager.hh>
#include <G4OpticalParameters.hh>
#include <G4PhysicalConstants.hh>
#include <G4ProcessManager.hh>
#include <G4Scintillation.hh>
#include <G4SystemOfUnits.hh>
#include <array>
#include <cstring>
#include <stdexcept>

namespace photora {
namespace {

constexpr int32_t kCerenkovType = 18;
constexpr int32_t kScintillationType = 5;
constexpr G4double kNoRiseTime = -1;
constexpr G4double kSpeedUnit = mm / ns;

// An integer field of a genstep holds the integer's bits.
void SetInteger(float& field, int32_t value) { std::memcpy(&field, &value, sizeof field); }

void SetRow(float (&row)[4], G4double x, G4double y, G4double z, G4double w) {
  row[0] = static_cast<float>(x);
  row[1] = static_cast<float>(y);
  row[2] = static_cast<float>(z);
  row[3] = static_cast<float>(w);
}

// Adds a genstep to this thread's light, and fills the rows that both processes share.
Genstep& AddGenstep(int32_t type, G4int photons, const G4Step& step, G4double speed) {
  Light& light = Light::OfThisThread();
  const G4Track& track = *step.GetTrack();
  const G4ParticleDefinition& particle = *track.GetDefinition();
  const G4ThreeVector start = step.GetPreStepPoint()->GetPosition() / mm;
  const G4ThreeVector chord = step.GetDeltaPosition() / mm;
  const G4double time = step.GetPreStepPoint()->GetGlobalTime() - light.origin;

  Genstep& genstep = light.gensteps.emplace_back();
  auto& rows = genstep.q;
  SetInteger(rows[0][0], type);
  SetInteger(rows[0][1], track.GetTrackID());
  SetInteger(rows[0][3], photons);
  SetRow(rows[1], start.x(), start.y(), start.z(), time / ns);
  SetRow(rows[2], chord.x(), chord.y(), chord.z(), step.GetStepLength() / mm);
  SetRow(rows[3], 0, particle.GetPDGCharge() / eplus, track.GetWeight(), speed / kSpeedUnit);
  SetInteger(rows[3][0], particle.GetPDGEncoding());
  return genstep;
}

// Collecting inside the processes, and not in a stepping action, sees each step just as they do
// and never reads a photon count that is left over from an earlier step.
class CerenkovCollector : public G4Cerenkov {
 public:
  G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step& step) override {
    G4VParticleChange* change = G4Cerenkov::PostStepDoIt(track, step);
    if (GetNumPhotons() > 0) Collect(track, step);
    return change;
  }

 private:
  void Collect(const G4Track& track, const G4Step& step) const {
    const G4StepPoint& start = *step.GetPreStepPoint();
    const G4StepPoint& end = *step.GetPostStepPoint();
    const G4Material* material = track.GetMaterial();
    G4MaterialPropertyVector* index = material->GetMaterialPropertiesTable()->GetProperty(kRINDEX);
    const auto yield_at = [&](const G4StepPoint& point) {
      const G4double charge = track.GetDefinition()->GetPDGCharge();
      return GetAverageNumberOfPhotons(charge, point.GetBeta(), material, index) * mm;
    };
    const G4double start_yield = yield_at(start), end_yield = yield_at(end);
    // Geant4 makes no photons for a step that is dark at both ends, whatever it has counted.
    if (start_yield <= 0 && end_yield <= 0) return;

    const auto wavelength = [](G4double energy) { return h_Planck * c_light / energy / nm; };
    const G4double inverse_beta = 2 / (start.GetBeta() + end.GetBeta());
    const G4double cosine = inverse_beta / index->GetMaxValue();
    auto& rows = AddGenstep(kCerenkovType, GetNumPhotons(), step, start.GetVelocity()).q;
    SetRow(rows[4], inverse_beta, wavelength(index->GetMaxEnergy()), wavelength(index->Energy(0)),
           cosine);
    SetRow(rows[5], 1 - cosine * cosine, start_yield, end_yield, end.GetVelocity() / kSpeedUnit);
  }
};

class ScintillationCollector : public G4Scintillation {
 public:
  G4VParticleChange* PostStepDoIt(const G4Track& track, const G4Step& step) override {
    G4VParticleChange* change = G4Scintillation::PostStepDoIt(track, step);
    if (GetNumPhotons() > 0) Collect(track, step);
    return change;
  }

  G4VParticleChange* AtRestDoIt(const G4Track& track, const G4Step& step) override {
    return PostStepDoIt(track, step);
  }

 private:
  // One genstep for each decay component.
  void Collect(const G4Track& track, const G4Step& step) {
    const G4MaterialPropertiesTable& table = *track.GetMaterial()->GetMaterialPropertiesTable();
    const auto constant = [&](G4int key, G4double otherwise) {
      return table.ConstPropertyExists(key) ? table.GetConstProperty(key) : otherwise;
    };
    std::array shares{constant(kSCINTILLATIONYIELD1, 1), constant(kSCINTILLATIONYIELD2, 0),
                      constant(kSCINTILLATIONYIELD3, 0)};
    std::array decays{constant(kSCINTILLATIONTIMECONSTANT1, 0),
                      constant(kSCINTILLATIONTIMECONSTANT2, 0),
                      constant(kSCINTILLATIONTIMECONSTANT3, 0)};
    const std::array rises{constant(kSCINTILLATIONRISETIME1, 0), constant(kSCINTILLATIONRISETIME2, 0),
                           constant(kSCINTILLATIONRISETIME3, 0)};
    if (GetScintillationByParticleType()) {
      GetScintillationYieldByParticleType(track, step, shares[0], shares[1], shares[2], decays[0],
                                          decays[1], decays[2]);
    }

    // Geant4 rounds each share down. Of one or two components, the last gets what remains.
    const G4int photons = GetNumPhotons();
    const auto part = [&](int component) {
      return static_cast<G4int>(shares[component] / (shares[0] + shares[1] + shares[2]) * photons);
    };
    std::array counts{photons, 0, 0};
    if (table.GetProperty(kSCINTILLATIONCOMPONENT3)) {
      counts = {part(0), part(1), part(2)};
    } else if (table.GetProperty(kSCINTILLATIONCOMPONENT2)) {
      counts = {part(0), photons - part(0), 0};
    }

    const G4double start_speed = step.GetPreStepPoint()->GetVelocity();
    const G4double speed_change = step.GetPostStepPoint()->GetVelocity() - start_speed;
    for (int component = 0; component < 3; ++component) {
      if (counts[component] == 0) continue;
      const G4double mean_speed = start_speed + speed_change / 2;
      const G4double rise = GetFiniteRiseTime() ? rises[component] / ns : kNoRiseTime;
      auto& rows = AddGenstep(kScintillationType, counts[component], step, mean_speed).q;
      SetInteger(rows[4][0], component + 1);
      SetRow(rows[5], decays[component] / ns, rise, speed_change / kSpeedUnit, 0);
    }
  }
};

void Check(photora_status status) {
  if (status != PHOTORA_OK) throw std::runtime_error(photora_last_error());
}

}  // namespace

Light& Light::OfThisThread() {
  thread_local Light light;
  return light;
}

CollectorPhysics::CollectorPhysics(bool keep_photons) : G4VPhysicsConstructor("PhotoraCollector") {
  G4OpticalParameters& parameters = *G4OpticalParameters::Instance();
  parameters.SetProcessActivation("Cerenkov", false);
  parameters.SetProcessActivation("Scintillation", false);
  parameters.SetCerenkovStackPhotons(keep_photons);
  parameters.SetScintStackPhotons(keep_photons);
}

void CollectorPhysics::ConstructParticle() { G4OpticalPhoton::Definition(); }

void CollectorPhysics::ConstructProcess() {
  auto* cerenkov = new CerenkovCollector;
  auto* scintillation = new ScintillationCollector;
  scintillation->AddSaturation(G4LossTableManager::Instance()->EmSaturation());
  auto* particles = GetParticleIterator();
  for (particles->reset(); (*particles)();) {
    const G4ParticleDefinition& particle = *particles->value();
    // Geant4 11.4 would let the energy of an absorbed optical photon scintillate again.
    if (&particle == G4OpticalPhoton::Definition()) continue;
    G4ProcessManager* processes = particle.GetProcessManager();
    if (cerenkov->IsApplicable(particle)) processes->AddDiscreteProcess(cerenkov);
    // Last, so that it sees all the energy that the step deposits.
    if (scintillation->IsApplicable(particle)) {
      processes->AddProcess(scintillation, ordLast, ordInActive, ordLast);
    }
  }
}

Detector::Detector(const std::string& gdml_path, const std::vector<std::string>& options) {
  std::vector<const char*> list;
  for (const std::string& option : options) list.push_back(option.c_str());
  list.push_back(nullptr);
  photora_optical_detector* handle = nullptr;
  Check(photora_optical_open(gdml_path.c_str(), list.data(), &handle));
  handle_.reset(handle, photora_optical_close);
}

std::vector<Photon> Detector::Trace(G4int event, const Light& light) const {
  photora_optical_result* result = nullptr;
  Check(photora_optical_trace(Handle(), static_cast<uint32_t>(event), light.gensteps.data(),
                              light.gensteps.size(), nullptr, 0, &result));
  const std::shared_ptr<photora_optical_result> owner(result, photora_optical_free_result);
  const Photon* hits = nullptr;
  size_t count = 0;
  Check(photora_optical_hits(result, &hits, &count));
  return {hits, hits + count};
}

std::string Detector::Device() const {
  const char* name = nullptr;
  Check(photora_optical_device(Handle(), &name));
  return name;
}

std::string Detector::Warnings() const {
  const char* lines = nullptr;
  Check(photora_optical_warnings(Handle(), &lines));
  return lines;
}

}  // namespace photora
