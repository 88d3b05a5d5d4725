// A Geant4 application whose optical photons are followed by Photora: a GDML file, a particle gun
// and standard electromagnetic physics. See docs/geant4.md.
#include <G4DecayPhysics.hh>
#include <G4EmParameters.hh>
#include <G4EmStandardPhysics.hh>
#include <G4Event.hh>
#include <G4GDMLParser.hh>
#include <G4LogicalVolumeStore.hh>
#include <G4OpticalPhysics.hh>
#include <G4ParticleGun.hh>
#include <G4RandomDirection.hh>
#include <G4RunManagerFactory.hh>
#include <G4UImanager.hh>
#include <G4UserEventAction.hh>
#include <G4VModularPhysicsList.hh>
#include <G4VUserActionInitialization.hh>
#include <G4VUserDetectorConstruction.hh>
#include <G4VUserPrimaryGeneratorAction.hh>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <mutex>
#include <utility>

#include "Npy.hh"
#include "Options.hh"
#include "OwnPhotons.hh"
#include "PhotoraOffload.hh"

namespace {

class Stopwatch {
 public:
  // The seconds since the last call.
  double Lap() {
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

// What all threads share.
struct Job {
  explicit Job(Options given) : options(std::move(given)) {}

  const Options options;
  std::optional<photora::Detector> detector;

  std::mutex mutex;  // guards the rest
  size_t gensteps = 0, photons = 0, photora_hits = 0, geant4_hits = 0;
  double geant4_seconds = 0, photora_seconds = 0;
  std::string failure;
};

class Geometry : public G4VUserDetectorConstruction {
 public:
  explicit Geometry(const std::string& path) { parser_.Read(path, /* validate */ false); }
  G4VPhysicalVolume* Construct() override { return parser_.GetWorldVolume(); }

 private:
  G4GDMLParser parser_;
};

class Physics : public G4VModularPhysicsList {
 public:
  explicit Physics(const Options& options) {
    SetVerboseLevel(0);
    RegisterPhysics(new G4EmStandardPhysics(0));
    RegisterPhysics(new G4DecayPhysics(0));
    RegisterPhysics(new photora::CollectorPhysics(options.MakesPhotons()));
    if (options.TracksPhotons()) RegisterPhysics(new G4OpticalPhysics);
  }
};

class Gun : public G4VUserPrimaryGeneratorAction {
 public:
  explicit Gun(const Options& options) : options_(options) {}

  void GeneratePrimaries(G4Event* event) override {
    gun_.SetParticleDefinition(G4ParticleTable::GetParticleTable()->FindParticle(options_.particle));
    gun_.SetParticleEnergy(options_.energy_mev * MeV);
    gun_.SetParticlePosition(options_.position_mm * mm);
    gun_.SetParticleMomentumDirection(options_.direction.value_or(G4RandomDirection()).unit());
    gun_.GeneratePrimaryVertex(event);
  }

 private:
  const Options& options_;
  G4ParticleGun gun_;
};

class EventAction : public G4UserEventAction {
 public:
  explicit EventAction(Job& job) : job_(job) {}

  // Geant4's own hits, or its dumped photons.
  std::vector<photora::Photon> own_photons;

  void BeginOfEventAction(const G4Event* event) override {
    stopwatch_.Lap();
    photora::Light::OfThisThread().Begin(event->GetPrimaryVertex()->GetT0());
    own_photons.clear();
  }

  void EndOfEventAction(const G4Event* event) override {
    try {
      Finish(event->GetEventID());
    } catch (const std::exception& error) {
      const std::lock_guard lock(job_.mutex);
      job_.failure = "event " + std::to_string(event->GetEventID()) + ": " + error.what();
      G4RunManager::GetRunManager()->AbortRun();
    }
  }

 private:
  void Finish(G4int event) {
    const Options& options = job_.options;
    const photora::Light& light = photora::Light::OfThisThread();
    const double geant4_seconds = stopwatch_.Lap();
    std::vector<photora::Photon> hits;
    if (job_.detector) hits = job_.detector->Trace(event, light);
    const double photora_seconds = stopwatch_.Lap();

    if (!options.out.empty()) {
      const std::filesystem::path out = options.out;
      char name[20];
      std::snprintf(name, sizeof name, "%06d.npy", event);
      SaveNpy(out / "gensteps" / name, light.gensteps);
      if (options.UsesPhotora()) SaveNpy(out / "photora_hits" / name, hits);
      if (options.TracksPhotons()) SaveNpy(out / "geant4_hits" / name, own_photons);
      if (options.mode == "dump") SaveNpy(out / "geant4_photons" / name, own_photons);
    }

    const std::lock_guard lock(job_.mutex);
    job_.gensteps += light.gensteps.size();
    for (const photora::Genstep& genstep : light.gensteps) {
      uint32_t photons = 0;
      std::memcpy(&photons, &genstep.q[0][3], sizeof photons);
      job_.photons += photons;
    }
    job_.photora_hits += hits.size();
    job_.geant4_hits += options.TracksPhotons() ? own_photons.size() : 0;
    job_.geant4_seconds += geant4_seconds;
    job_.photora_seconds += photora_seconds;
  }

  Job& job_;
  Stopwatch stopwatch_;
};

class Actions : public G4VUserActionInitialization {
 public:
  explicit Actions(Job& job) : job_(job) {}

  void Build() const override {
    const Options& options = job_.options;
    auto* events = new EventAction(job_);
    SetUserAction(events);
    SetUserAction(new Gun(options));
    if (options.TracksPhotons()) SetUserAction(new HitFinder(events->own_photons, options.sensitive));
    if (options.mode == "dump") SetUserAction(new PhotonDump(events->own_photons));
  }

 private:
  Job& job_;
};

void Require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

void OpenPhotora(Job& job) {
  std::vector<std::string> settings = job.options.photora;
  const auto sets_seed = [](const std::string& setting) { return setting.rfind("seed=", 0) == 0; };
  if (std::none_of(settings.begin(), settings.end(), sets_seed)) {
    settings.push_back("seed=" + std::to_string(job.options.seed));
  }
  if (!job.options.sensitive.empty()) settings.push_back("sensitive=" + job.options.sensitive);
  job.detector.emplace(job.options.gdml, settings);
  std::cerr << "Photora runs on " << job.detector->Device() << '\n';
  if (const std::string lines = job.detector->Warnings(); !lines.empty()) std::cerr << lines << '\n';
}

std::unique_ptr<G4RunManager> StartGeant4(Job& job) {
  const Options& options = job.options;
  G4Random::setTheSeed(options.seed);
  const auto type = options.threads > 1 ? G4RunManagerType::MTOnly : G4RunManagerType::SerialOnly;
  std::unique_ptr<G4RunManager> manager(G4RunManagerFactory::CreateRunManager(type, options.threads));
  auto* geometry = new Geometry(options.gdml);
  manager->SetUserInitialization(geometry);
  manager->SetUserInitialization(new Physics(options));
  manager->SetUserInitialization(new Actions(job));
  Require(G4ParticleTable::GetParticleTable()->contains(options.particle),
          "Geant4 has no particle '" + options.particle + "'");
  Require(options.particle != "opticalphoton", "the gun fires no optical photons");
  const G4VSolid& world = *geometry->Construct()->GetLogicalVolume()->GetSolid();
  Require(world.Inside(options.position_mm * mm) != kOutside, "the gun is outside the world");
  Require(options.sensitive.empty() ||
              G4LogicalVolumeStore::GetInstance()->GetVolume(options.sensitive, false),
          "there is no volume '" + options.sensitive + "'");
  for (const std::string& command : options.commands) {
    Require(G4UImanager::GetUIpointer()->ApplyCommand(command) == 0, "Geant4 refused " + command);
  }
  manager->Initialize();
  manager->BeamOn(0);  // builds the physics tables and the voxels
  return manager;
}

void Run(Job& job) {
  const Options& options = job.options;
  Require(std::filesystem::is_regular_file(options.gdml), "there is no file " + options.gdml);
  Require(!std::filesystem::exists(options.out), options.out + " exists already");
  Stopwatch stopwatch;
  if (options.UsesPhotora()) OpenPhotora(job);
  const double photora_setup = stopwatch.Lap();
  const auto manager = StartGeant4(job);
  const double geant4_setup = stopwatch.Lap();
  manager->BeamOn(options.events);
  if (!job.failure.empty()) throw std::runtime_error(job.failure);

  // The last line is JSON. The seconds in Geant4 and in Photora are sums over events and threads.
  std::printf(
      "{\"mode\": \"%s\", \"events\": %d, \"gensteps\": %zu, \"photons\": %zu, "
      "\"photora_hits\": %zu, \"geant4_hits\": %zu, \"seconds\": {\"geant4_setup\": %.4g, "
      "\"photora_setup\": %.4g, \"geant4\": %.4g, \"photora\": %.4g, \"run\": %.4g}}\n",
      options.mode.c_str(), options.events, job.gensteps, job.photons, job.photora_hits,
      job.geant4_hits, geant4_setup, photora_setup, job.geant4_seconds, job.photora_seconds,
      stopwatch.Lap());
}

}  // namespace

int main(int count, char** words) {
  if (count == 2 && std::string(words[1]) == "--help") return std::puts(kUsage) < 0;
  try {
    Job job(Options({words + 1, words + count}));
    Run(job);
    return 0;
  } catch (const std::invalid_argument& error) {
    std::cerr << "error: " << error.what() << "; see --help\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
