// Finds the programs and shared libraries that --for names, and reads them. Nothing is run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "minictk/base/path.hpp"
#include "minictk/detect/elf.hpp"
#include "minictk/detect/installed_package.hpp"

namespace minictk::detect {

struct Binary {
  Path path;
  Elf elf = {};
  // --for names this very file.
  bool is_named = false;

  bool operator==(const Binary&) const = default;
};

struct Binaries {
  // Sorted by path.
  std::vector<Binary> files = {};
  // Those of pip's records that are for NVIDIA's wheels, such as "nvidia_cudnn_cu12-9.1.0.70".
  Strings wheels = {};
  // Whether torch or JAX lies among them.
  bool has_framework = false;
  // Each a path and why it could not be read.
  Strings unread = {};
  // For each folder and file that was looked at, a number that changes whenever that does. 0 stands
  // for one that may still be changing.
  std::map<std::string, std::uint64_t> fingerprints = {};
  // The Python packages that require such wheels, or that known_packages.hpp has a row for.
  std::vector<InstalledPackage> packages = {};

  bool operator==(const Binaries&) const = default;

  // Whether a scan would find the same again.
  bool is_current(unsigned threads = 1) const;
  // For the cache. Text that is damaged gives nothing.
  std::string to_text() const;
  static std::optional<Binaries> parse(std::string_view text);
};

// A file, with the libraries that it finds beside it or on its own search path; or all that lies
// beneath a folder, but for minictk's own trees. A file that has not changed since `earlier` is not
// read again. Throws for a path that is no folder and no ELF file.
Binaries scan_binaries(const std::vector<Path>& paths, const Binaries& earlier, unsigned threads);

// The path itself, unless it is a python that stands for its environment.
Path what_is_meant_by(const Path& path);

}  // namespace minictk::detect
