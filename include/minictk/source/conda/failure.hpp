#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "minictk/base/error.hpp"
#include "minictk/os/process.hpp"

namespace minictk::source::conda {

// A fault of the program or of its settings, and not of the channel or the disk.
class MicromambaFailed : public Error {
 public:
  MicromambaFailed(const std::string& message, const std::string& hint)
      : Error(ErrorKind::machine, message, hint) {}
};

// What micromamba has printed. Nothing here does any I/O.

// The JSON among its output; null if there is none.
nlohmann::json report_in(const std::string& output);

// With only the host left of each address, since the rest may hold a password or a token. Paths go
// too, since it names its folders after the steps of an address.
std::string without_secrets(const std::string& text);

// It may say so and still exit with 0, having removed what it could not finish.
bool tells_of_a_full_disk(const std::string& output);

// Throws the error that a failed run stands for: net::NotFound for a package that the channel no
// longer has, and net::Mismatch for one with other bytes.
[[noreturn]] void throw_failure(const os::Outcome& outcome);

}  // namespace minictk::source::conda
