#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "minictk/base/progress.hpp"
#include "minictk/check/check.hpp"
#include "minictk/os/process.hpp"

namespace minictk::cli {

// Everything that goes to stderr: bars on a terminal, a few plain lines in a log.
class Console : public Progress {
 public:
  enum class Verbosity : std::uint8_t { quiet, normal, verbose };

  explicit Console(const os::Variables& variables);
  void set_verbosity(Verbosity verbosity) { verbosity_ = verbosity; }

  void note(const std::string& message) override;
  // Each only once.
  void warn(const std::string& message) override;
  void hint(const std::string& message) override;
  void detail(const std::string& message) override;
  void transferred(const std::string& name, std::uint64_t bytes, std::uint64_t total) override;
  void transfer_ended(const std::string& name) override;
  void error(const std::string& message, const std::string& hint);
  // One more for the last error. Unlike `hint`, it is shown with --quiet too.
  void error_hint(const std::string& hint);

 private:
  using Clock = std::chrono::steady_clock;
  struct Transfer {
    Clock::time_point start;
    std::uint64_t first_bytes = 0;
    std::uint64_t bytes = 0;
    std::uint64_t total = 0;
  };

  std::string label(std::string_view word, int colour) const;
  std::string status_line(const std::string& name, const Transfer& transfer) const;
  // Both with the mutex held.
  void print(const std::string& line);
  void redraw(const std::string& lines_above);

  std::optional<unsigned> width_;
  bool has_colour_;
  Verbosity verbosity_ = Verbosity::normal;
  std::mutex mutex_;
  std::map<std::string, Transfer> transfers_;
  std::set<std::string> warnings_;
  std::size_t bars_shown_ = 0;
  Clock::time_point last_drawn_ = Clock::now();
};

}  // namespace minictk::cli
