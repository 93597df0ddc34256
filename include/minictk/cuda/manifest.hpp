#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "minictk/base/digest.hpp"
#include "minictk/base/path.hpp"
#include "minictk/base/subset.hpp"
#include "minictk/cuda/package.hpp"
#include "minictk/cuda/platform.hpp"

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
  std::string origin = {};
  // Where packages take the archive's place.
  Packages packages = {};

  // Also sets the path, the digest and the size, which then stand for them all.
  void set_packages(Packages all);
};

// Why an archive is in a tree.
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

// Stamps and bundles give it as the product of an artifact that is a wheel's.
constexpr auto wheel_product = "wheel";

// For each subset of an archive, a SHA-256 over the files that it keeps.
using SubsetDigests = std::map<Subset, Sha256>;

// One part of a toolkit, which can be asked for and verified.
struct Artifact {
  enum class Kind : std::uint8_t {
    archive,
    // Files that a wheel has installed. The digest is over those that are taken.
    wheel,
    // Packages of conda-forge's. A subset takes fewer of them.
    packages,
  };
  // What a build does with it.
  enum class Role : std::uint8_t {
    tool,
    // cudart, which nvcc links by default.
    runtime,
    library,
  };

  ArchiveInfo info;
  std::string product;
  Version release;
  Sha256 sha256;
  // Of its download.
  std::uint64_t size = 0;
  Kind kind = Kind::archive;
  Role role = Role::tool;
  // An archive's path on a mirror, a wheel's folder on this machine, or the first package's file.
  std::string location = {};
  // Holds the headers and libraries of --target.
  bool for_target = false;
  // It keeps its real library in a toolkit of stubs, since nothing else would give it to the
  // loader.
  bool keeps_library = false;
  Reason reason = {};
  // Nothing unless a lock names it.
  std::optional<SubsetDigests> locked = {};

  // Throws ErrorKind::untrusted for a name or path that escapes, or a missing digest or size.
  static Artifact check(ArchiveInfo info, const std::string& product, const Version& release);

  const std::string& name() const { return info.name; }
  bool is_archive() const { return kind == Kind::archive; }
  // Then nothing of it is downloaded.
  bool is_installed() const { return kind == Kind::wheel; }
  // Such as cuDNN, which has releases of its own.
  bool is_product() const { return !is_installed() && product != "cuda"; }
  // Unique within a tree.
  std::string label() const { return for_target ? name() + "-target" : name(); }
};

// One redistrib_<release>.json. An entry is judged only when it is asked for.
struct Manifest {
  std::string product;
  Version release;
  std::vector<ArchiveInfo> archives = {};

  static Manifest parse(std::string_view text, const std::string& product, const Version& release,
                        const std::string& origin, Source source = Source::nvidia);
  std::string to_text() const;

  // Takes what `other` has for components and platforms that this one lacks.
  void add_missing(const Manifest& other);

  Strings names() const;
  bool has_platform(const Platform& platform, const Version& cuda) const;
  const ArchiveInfo* find(const std::string& name, const Platform& platform,
                          const Version& cuda) const;
};

}  // namespace minictk::cuda
