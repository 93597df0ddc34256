// The part of `decide` that --for adds.
#pragma once

#include "minictk/select/decide.hpp"

namespace minictk::select {

bool names_programs(const Facts& facts);

// Puts their components in place of the default set, and chooses the release and the subset.
void add_what_programs_load(Decision& decision);

}  // namespace minictk::select
