// The downloads of one command, and the lines that show them. Nothing here prints.
#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "minictk/base/text.hpp"

namespace minictk::cli {

class Transfers {
 public:
  using Time = std::chrono::steady_clock::time_point;

  void plan(const std::string& name, std::uint64_t total);
  void advance(const std::string& name, std::uint64_t bytes, std::uint64_t total, Time now);
  // Gives its size if it has just arrived whole, unless it is under a hundredth of the total.
  std::optional<std::uint64_t> end(const std::string& name);

  // One for each that is under way, beneath one for the total if several were planned.
  Strings lines(Time now, bool with_bars) const;
  std::uint64_t bytes() const;

 private:
  struct Transfer {
    std::uint64_t total = 0;
    std::uint64_t bytes = 0;
    // Nothing before its first byte. A resumed one starts with `first_bytes`.
    std::optional<Time> start = {};
    std::uint64_t first_bytes = 0;
    bool is_under_way = false;
  };

  static std::string line_of(const std::string& name, const Transfer& transfer, Time now,
                             bool with_bar, bool with_forecast);
  Transfer sum() const;

  std::map<std::string, Transfer> transfers_;
};

}  // namespace minictk::cli
