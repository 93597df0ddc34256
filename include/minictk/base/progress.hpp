#pragma once

#include <cstdint>
#include <string>

namespace minictk {

// How the modules speak to the user. Any thread may call it. This base class stays silent.
class Progress {
 public:
  virtual ~Progress() = default;

  virtual void note(const std::string& /*message*/) {}
  virtual void warn(const std::string& /*message*/) {}
  virtual void hint(const std::string& /*message*/) {}
  // Shown with --verbose only.
  virtual void detail(const std::string& /*message*/) {}
  // Before it begins, so that a total can be shown.
  virtual void transfer_planned(const std::string& /*name*/, std::uint64_t /*total*/) {}
  virtual void transferred(const std::string& /*name*/, std::uint64_t /*bytes*/,
                           std::uint64_t /*total*/) {}
  virtual void transfer_ended(const std::string& /*name*/) {}
};

}  // namespace minictk
