#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "minictk/base/digest.hpp"
#include "minictk/base/path.hpp"
#include "minictk/base/subset.hpp"
#include "minictk/cuda/package.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

// An archive as a manifest, a lock or a bundle lists it, before anything of it is believed.
struct ArchiveInfo {
  std::string name;
  std::string version;
  std::string platform_key;
  // "cuda12", "cuda13.3", or empty.
  std::string variant;
  std::string path;
  std::string sha256;
  std::string size;
  // The folder whose manifest listed it; empty if that is not known.
  std::string listed_in = {};
  // Where packages take the archive's place.
  Packages packages = {};

  // Also sets the path, the digest and the size, which then stand for them all.
  void set_packages(Packages all);
};

// Why an artifact is in a tree.
struct Reason {
  enum class Kind : std::uint8_t {
    pinned,
    requested,
    by_default,
    part_of,
    needed_by,
    detected,
    installed
  };

  Kind kind = Kind::pinned;
  // The group, the component, or the file and line.
  std::string cause = {};

  std::string text() const;
};

// One of NVIDIA's files.
struct Archive {
  // Below its product's redist/ folder.
  std::string path;
  // The folder whose manifest listed it; empty if that is not known.
  std::string listed_in = {};
};

// Files of conda-forge's. A subset takes fewer of them.
struct CondaPackages {
  Packages packages;
};

// What pip has put on this machine. The artifact's digest is over the files that are taken.
struct InstalledWheel {
  // Holds include/ and lib/.
  Path folder;
};

// For each subset of an archive, a SHA-256 over the files that it keeps.
using SubsetDigests = std::map<Subset, Sha256>;

// One part of a tree, which can be asked for and verified.
struct Artifact {
  // What a build does with it.
  enum class Role : std::uint8_t {
    tool,
    // cudart, which nvcc links by default.
    runtime,
    library,
  };

  std::string name;
  std::string version = {};
  // The manifest that it is from, and its place there. No manifest lists a wheel, so that has only
  // the release of its toolkit.
  std::string product = {};
  Version release = {};
  std::string platform_key = {};
  std::string variant = {};

  Sha256 sha256 = {};
  // Of its download.
  std::uint64_t size = 0;
  std::variant<Archive, CondaPackages, InstalledWheel> origin = {};
  Role role = Role::tool;
  // Holds the headers and libraries of --target.
  bool for_target = false;
  // It keeps its real library in a toolkit of stubs, since nothing else would give it to the
  // loader.
  bool keeps_library = false;
  Reason reason = {};
  // Nothing unless a lock names it.
  std::optional<SubsetDigests> locked = {};

  // Throws ErrorKind::untrusted for a name or path that escapes, or a missing digest or size.
  static Artifact check(const ArchiveInfo& info, const std::string& product,
                        const Version& release);
  static Artifact of_wheel(std::string name, std::string version, Path folder, Sha256 digest);
  // What `check` was given. Not for a wheel.
  ArchiveInfo as_listed() const;

  bool is_archive() const { return std::holds_alternative<Archive>(origin); }
  // Then nothing of it is downloaded.
  bool is_installed() const { return std::holds_alternative<InstalledWheel>(origin); }
  // Each of these is only for an artifact of that origin.
  const Archive& archive() const { return std::get<Archive>(origin); }
  std::string path_on_mirror() const { return product + "/redist/" + archive().path; }
  const Path& wheel_folder() const { return std::get<InstalledWheel>(origin).folder; }
  // Those that a tree of this subset takes; none unless it comes as packages.
  Packages packages(Subset subset = Subset::all) const;

  // Such as cuDNN, which has releases of its own.
  bool is_product() const { return !is_installed() && product != "cuda"; }
  // "cublas", or the name of its product.
  std::string stem() const;
  // Unique within a tree.
  std::string label() const { return for_target ? name + "-target" : name; }
};

}  // namespace minictk::cuda
