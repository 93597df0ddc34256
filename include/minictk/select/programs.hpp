#pragma once

#include "minictk/detect/loads.hpp"
#include "minictk/select/facts.hpp"
#include "minictk/select/remark.hpp"

// What the programs of --for ask for. Nothing here does any I/O.
namespace minictk::select {

struct ForPrograms {
  // With their components in place of the default set, and with their release.
  project::Spec asked;
  SubsetSwitches switches = {};
  std::optional<detect::Loads> loads = {};
  // As in `Decision`.
  bool needs_no_component = false;
  Remarks remarks = {};
  // What all this rests on, in the order in which to find it out.
  std::vector<Question> questions = {};
};

detect::LoadSettings load_settings(const Facts& facts, const project::Spec& asked,
                                   const cuda::Platform& platform);
bool names_programs(const Facts& facts);
ForPrograms weigh_programs(const Facts& facts, project::Spec asked, const cuda::Platform& platform);

}  // namespace minictk::select
