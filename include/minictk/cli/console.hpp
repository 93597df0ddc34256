#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <set>

#include "minictk/base/progress.hpp"
#include "minictk/cli/terminal.hpp"
#include "minictk/cli/transfers.hpp"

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
  void transfer_planned(const std::string& name, std::uint64_t total) override;
  void transferred(const std::string& name, std::uint64_t bytes, std::uint64_t total) override;
  void transfer_ended(const std::string& name) override;
  void show_while(const std::string& activity, const std::function<void()>& work) override;
  void error(const std::string& message, const std::string& hint);

  // The closing line, with the bytes and the time of this command.
  void ready(const std::string& what);
  bool has_downloaded();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label(std::string_view word, Style style) const;
  void show_activity(const std::string& activity, std::size_t frame);
  // Both with the mutex held.
  void print(const std::string& line);
  void redraw(const std::string& lines_above);

  Terminal terminal_;
  Verbosity verbosity_ = Verbosity::normal;
  std::mutex mutex_;
  Transfers transfers_;
  std::string activity_line_;
  std::set<std::string> warnings_;
  // On a terminal, the last lines are drawn again and again.
  std::size_t lines_to_erase_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_drawn_ = start_;
};

}  // namespace minictk::cli
