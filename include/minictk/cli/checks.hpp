// The results of `doctor` and of the self-test, as text.
#pragma once

#include "minictk/base/json.hpp"
#include "minictk/check/check.hpp"
#include "minictk/cli/terminal.hpp"

namespace minictk::cli {

// "files: passed (DETAIL)", with any fix beneath it. Scripts read this form.
std::string check_line(const check::Check& check);
// On a terminal, each check has a mark, and each fix follows once. Elsewhere, `check_line`s.
std::string checks_text(const check::Checks& checks, const Terminal& terminal);
Json checks_json(const check::Checks& checks);

}  // namespace minictk::cli
