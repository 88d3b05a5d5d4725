// The example's command line.
#pragma once

#include <G4ThreeVector.hh>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

inline constexpr const char* kUsage = R"(usage: photora-geant4 FILE.gdml [--NAME VALUE]...

  --mode offload       Photora follows the photons (default)
         track         Geant4 follows them
         both          each follows its own photons, from the same steps
         dump          Geant4 makes its photons, which are saved and not followed
  --particle mu-       by its name in Geant4
  --energy 4000        kinetic, in MeV
  --position 0,0,0     in mm
  --direction 0,0,-1   or "random"
  --events 10
  --seed 1
  --threads 1          Geant4's worker threads
  --sensitive VOLUME   count arrivals at this logical volume, not detections at surfaces
  --command TEXT       a Geant4 command to run before initialisation; may be repeated
  --photora NAME=VALUE an option of photora_optical_open, such as device=gpu; may be repeated
  --out FOLDER         save each event's gensteps, hits and dumped photons in this new folder
)";

struct Options {
  std::string gdml, mode = "offload", particle = "mu-", sensitive, out;
  double energy_mev = 4000;
  G4ThreeVector position_mm;
  std::optional<G4ThreeVector> direction = G4ThreeVector(0, 0, -1);  // none: isotropic
  int events = 10, seed = 1, threads = 1;
  std::vector<std::string> commands, photora;

  bool UsesPhotora() const { return mode == "offload" || mode == "both"; }
  bool MakesPhotons() const { return mode != "offload"; }
  bool TracksPhotons() const { return mode == "track" || mode == "both"; }

  // Throws std::invalid_argument.
  explicit Options(const std::vector<std::string>& words) {
    if (words.empty()) throw std::invalid_argument("name a GDML file");
    gdml = words[0];
    for (size_t at = 1; at < words.size(); at += 2) {
      if (at + 1 == words.size()) throw std::invalid_argument(words[at] + " needs a value");
      if (!Set(words[at], words[at + 1])) {
        throw std::invalid_argument("cannot use " + words[at] + " " + words[at + 1]);
      }
    }
  }

 private:
  bool Set(const std::string& name, const std::string& value) {
    if (name == "--mode") {
      mode = value;
      return UsesPhotora() || TracksPhotons() || mode == "dump";
    }
    if (name == "--energy") return Read(value, energy_mev) && energy_mev > 0;
    if (name == "--position") return Read(value, position_mm);
    if (name == "--events") return Read(value, events) && events > 0;
    if (name == "--seed") return Read(value, seed) && seed > 0;
    if (name == "--threads") return Read(value, threads) && threads > 0;
    if (name == "--direction" && value != "random") {
      return Read(value, direction.emplace()) && direction->mag() > 0;
    }
    if (name == "--direction") direction.reset();
    else if (name == "--particle") particle = value;
    else if (name == "--sensitive") sensitive = value;
    else if (name == "--command") commands.push_back(value);
    else if (name == "--photora") photora.push_back(value);
    else if (name == "--out") out = value;
    else return false;
    return true;
  }

  template <class Number>
  static bool Read(const std::string& text, Number& number) {
    std::istringstream stream(text);
    return stream >> number && stream.eof();
  }

  static bool Read(const std::string& text, G4ThreeVector& vector) {
    std::istringstream stream(text);
    char commas[2] = {};
    stream >> vector[0] >> commas[0] >> vector[1] >> commas[1] >> vector[2];
    return stream && stream.eof() && commas[0] == ',' && commas[1] == ',';
  }
};
