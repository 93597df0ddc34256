#pragma once

#include <vector>

#include "minictk/base/text.hpp"
#include "minictk/check/check.hpp"

// What goes to stdout: the result alone.
namespace minictk::cli {

void print(std::string_view text);
void print_line(std::string_view text);
// The first row is the heading.
std::string table(const std::vector<Strings>& rows);
std::string check_line(const check::Check& check);
void print_checks(const check::Checks& checks, bool as_json);

}  // namespace minictk::cli
