#pragma once

#include <cstdint>
#include <functional>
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
  // Does `work`, and gives a sign of life if that takes a while.
  virtual void show_while(const std::string& /*activity*/, const std::function<void()>& work) {
    work();
  }
};

}  // namespace minictk
