#pragma once

#include "minictk/detect/loads.hpp"
#include "minictk/select/decide.hpp"

namespace minictk::select {

// Which release --detect takes where none is named. Nothing here does any I/O.
struct UnnamedRelease {
  project::Release release;
  // One says which, and why.
  Remarks remarks = {};
  // What that rests on, in the order in which to find it out.
  std::vector<Question> questions = {};
};

// torch's, else the major that binaries or packages need, else the newest that can run here.
UnnamedRelease choose_unnamed_release(const Decision& decision, const detect::Loads& of_command);

}  // namespace minictk::select
