// Prints where Geant4 finds pairs of points that lie on both sides of a boundary in a GDML file:
//
//   g++ -std=c++17 $(geant4-config --cflags) locate.cc $(geant4-config --libs) -o locate
//   ./locate placements.gdml 2 placements.txt
//
// The number is how many pairs start in each place of the tree. A line has the point, the same in the frame of its
// volume, the placements that hold it, the volume, its skin, and the border surface towards the other of the pair.
#include <G4GDMLParser.hh>
#include <G4GeometryManager.hh>
#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4Navigator.hh>
#include <G4ReflectionFactory.hh>
#include <G4SurfaceProperty.hh>
#include <G4TouchableHistory.hh>
#include <Randomize.hh>
#include <cstdio>
#include <map>
#include <memory>

struct Place {
  G4ThreeVector point, local;
  std::string path;
  G4VPhysicalVolume* placement;
};

static Place locate(G4Navigator& navigator, G4ThreeVector point) {
  // Printed exactly, and never on a face at a round coordinate.
  for (int axis = 0; axis < 3; axis++) point[axis] = std::floor(point[axis] * 100) / 100 + 0.003 + 0.002 * axis;
  Place place{point, {}, "/", navigator.LocateGlobalPointAndSetup(point, nullptr, false)};
  place.local = navigator.GetGlobalToLocalTransform().TransformPoint(point);
  // Geant4 reflects the solid in z, where the reader keeps the reflection in the placement.
  if (G4ReflectionFactory::Instance()->IsReflected(place.placement->GetLogicalVolume())) place.local[2] *= -1;
  std::unique_ptr<G4TouchableHistory> history(navigator.CreateTouchableHistory());
  for (int up = history->GetHistoryDepth() - 1; up >= 0; up--)
    place.path += history->GetVolume(up)->GetName() + "#" + std::to_string(history->GetCopyNumber(up)) + "/";
  return place;
}

static void print(FILE* out, const Place& here, const Place& other) {
  auto name = [](G4LogicalSurface* surface) { return surface ? surface->GetSurfaceProperty()->GetName().c_str() : "-"; };
  auto* volume = here.placement->GetLogicalVolume();
  fprintf(out, "%.3f %.3f %.3f %.3f %.3f %.3f %s %s %s %s\n", here.point.x(), here.point.y(), here.point.z(),
          here.local.x(), here.local.y(), here.local.z(), here.path.c_str(), volume->GetName().c_str(),
          name(G4LogicalSkinSurface::GetSurface(volume)),
          name(G4LogicalBorderSurface::GetSurface(here.placement, other.placement)));
}

int main(int count, char** arguments) {
  if (count != 4) return 2;
  G4GDMLParser parser;
  parser.Read(arguments[1], false);
  FILE* out = fopen(arguments[3], "w");
  if (!out) return 2;
  G4Navigator navigator;
  navigator.SetWorldVolume(parser.GetWorldVolume());
  G4GeometryManager::GetInstance()->CloseGeometry(true);
  auto* world = parser.GetWorldVolume()->GetLogicalVolume();
  std::map<std::string, int> pairs;
  for (size_t index = 0; index < world->GetNoDaughters(); index++) {
    auto* daughter = world->GetDaughter(index);
    G4ThreeVector low, high;
    daughter->GetLogicalVolume()->GetSolid()->BoundingLimits(low, high);
    auto nearby = [&] {
      G4ThreeVector point;
      for (int axis = 0; axis < 3; axis++) point[axis] = low[axis] + (high[axis] - low[axis]) * (1.2 * G4UniformRand() - 0.1);
      return locate(navigator, daughter->GetObjectRotationValue() * point + daughter->GetObjectTranslation());
    };
    bool is_empty = daughter->GetLogicalVolume()->GetNoDaughters() == 0;
    for (int trial = 0; trial < (is_empty ? 2000 : 40000); trial++) {
      Place from = nearby();
      if (from.path == "/" || pairs[from.path] == atoi(arguments[2])) continue;
      Place to = nearby();
      if (to.path == from.path) continue;
      while ((to.point - from.point).mag() > 0.05) {
        Place middle = locate(navigator, (from.point + to.point) / 2);
        (middle.path == from.path ? from : to) = middle;
      }
      pairs[from.path]++;
      print(out, from, to);
      print(out, to, from);
    }
  }
  G4GeometryManager::GetInstance()->OpenGeometry();
  return fclose(out);
}
