#pragma once

#include <map>
#include <set>

#include "minictk/cuda/soname.hpp"
#include "minictk/detect/binaries.hpp"

namespace minictk::detect {

// Those of CUDA's libraries that a program bundles, or that an environment has as wheels.
//
// Some sonames are the same in two CUDA majors, as libcudnn.so.9 is. A wheel's name then tells
// whether it serves. Beside torch or JAX it always does: a process has one library of each soname,
// so a download could only shadow theirs.
class OwnLibraries {
 public:
  OwnLibraries(const Binaries& binaries, const std::string& architecture);

  // Those that this library is for.
  cuda::Majors majors_of(const Binary& library) const;
  // Of those that one of the libraries is for.
  std::optional<unsigned> newest_major_among(const cuda::Majors& allowed) const;
  bool has_wheel(const std::string& stem, const cuda::Majors& majors) const;
  // For a component whose version follows CUDA's.
  std::optional<cuda::Version> version_of_wheel(const std::string& stem,
                                                const cuda::Majors& majors) const;
  // The first that has one of these names and serves one of those majors, which is from now on in
  // use. Null if there is none.
  const Binary* use(const std::vector<cuda::Soname>& choices, const cuda::Majors& majors);
  // The stems of all that serve this major, since a download may need them. They are then in use.
  Strings use_all_for(const std::optional<unsigned>& major);
  // In the order in which the loader is to try them.
  Strings folders_in_use() const;

 private:
  struct Library {
    const Binary* file;
    cuda::Soname soname;
  };

  bool serves(const Library& library, const cuda::Majors& majors) const;
  const Binary* first_among(const std::vector<cuda::Soname>& choices,
                            const cuda::Majors& majors) const;

  const Binaries& binaries_;
  // Each has its own version as the least.
  std::vector<WheelNeed> wheels_;
  // The wheels come first.
  std::vector<Library> libraries_;
  std::set<const Binary*> in_use_;
  // Thousands of programs ask the same few questions.
  std::map<std::string, const Binary*> answers_;
};

}  // namespace minictk::detect
