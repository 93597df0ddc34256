#pragma once

#include <map>
#include <string>

#include "minictk/cuda/advice.hpp"
#include "minictk/cuda/installed_cuda.hpp"
#include "minictk/os/process.hpp"
#include "minictk/toolkit/toolkit.hpp"

// Keeps the user's variables from bringing another CUDA into a build. Nothing here does any I/O.
namespace minictk::select {

struct WithoutOtherCuda {
  // By the list that they leave.
  std::map<std::string, Strings> left_out = {};
  // Variables whose paths now lead to the toolkit.
  std::map<std::string, std::string> rewritten = {};
  // Folders that hold other software too. They stay, but behind the toolkit and its guards.
  Strings shared = {};
  // Those of them that were on CPATH, which would come first.
  Strings later_headers = {};
  // Such a folder, or one of the system's, holds another CUDA. A -L or CMake would look there
  // first.
  bool is_crowded = false;
  // What could not be mended.
  cuda::Findings findings = {};
};

WithoutOtherCuda without_other_cuda(const os::Variables& own, const toolkit::Toolkit& toolkit,
                                    const cuda::FindCuda& find);

// As PATH or CPATH.
bool is_search_list(const std::string& name);

// By a compiler's -l options.
Strings cuda_components_linked_by(const Strings& words);
// Whether -I puts this folder before the toolkit's. A compiler keeps its own in their places.
bool puts_headers_first(const std::string& path, const Strings& words);
// The path in a word such as -I/a, -Wl,-rpath,/a or NAME=/a; empty if it has none.
std::string path_in(const std::string& word);

// The CUDA that the path belongs to, unless that is of the toolkit's release.
std::optional<cuda::InstalledCuda> other_cuda_at(const std::string& path,
                                                 const toolkit::Toolkit& toolkit,
                                                 const cuda::FindCuda& find);

}  // namespace minictk::select
