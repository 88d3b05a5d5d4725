// NumPy files of gensteps and photons.
#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

// Saves rows of four little-endian floats as an (N, sizeof(Item) / 16, 4) array.
template <class Item>
void SaveNpy(const std::filesystem::path& path, const std::vector<Item>& items) {
  constexpr char kStart[] = "\x93NUMPY\x01\x00\x76\x00";  // version 1.0, 118 bytes of header
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" +
                       std::to_string(items.size()) + ", " + std::to_string(sizeof(Item) / 16) +
                       ", 4)}";
  header.resize(117, ' ');
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file.write(kStart, sizeof kStart - 1) << header << '\n';
  file.write(reinterpret_cast<const char*>(items.data()),
             static_cast<std::streamsize>(items.size() * sizeof(Item)));
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}
