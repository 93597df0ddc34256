#pragma once

#include <vector>

#include "minictk/base/text.hpp"

// What goes to stdout: the result alone.
namespace minictk::cli {

void print(std::string_view text);
// The first row is the heading.
std::string table(const std::vector<Strings>& rows);

}  // namespace minictk::cli
