#include "minictk/cli/console.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "minictk/os/machine.hpp"

namespace minictk::cli {
namespace {

constexpr int red = 31;
constexpr int yellow = 33;
constexpr int cyan = 36;

}  // namespace

Console::Console(const os::Variables& variables)
    : width_(variables.get("TERM") == "dumb" ? std::nullopt : os::terminal_width()),
      has_colour_(width_ && variables.get("NO_COLOR").empty()) {}

std::string Console::label(std::string_view word, int colour) const {
  return has_colour_ ? fmt::format("\x1b[1;{}m{}:\x1b[0m ", colour, word)
                     : fmt::format("{}: ", word);
}

std::string Console::status_line(const std::string& name, const Transfer& transfer) const {
  constexpr std::uint64_t bar_width = 16;
  const auto seconds =
      std::max(std::chrono::duration<double>(Clock::now() - transfer.start).count(), 0.05);
  const auto rate =
      std::max(static_cast<double>(transfer.bytes - transfer.first_bytes) / seconds, 1.0);
  const auto left = static_cast<double>(transfer.total - transfer.bytes) / rate;
  const std::string filled(bar_width * transfer.bytes / std::max<std::uint64_t>(transfer.total, 1),
                           '=');
  const auto bar = width_ ? fmt::format("[{:<{}}] ", filled, bar_width) : "";
  return fmt::format("{:<17} {}{} / {}  {}/s  {} left", name, bar, human_size(transfer.bytes),
                     human_size(transfer.total), human_size(static_cast<std::uint64_t>(rate)),
                     left < 6000 ? fmt::format("{:.0f}s", left) : "?");
}

void Console::redraw(const std::string& lines_above) {
  auto text = bars_shown_ > 0 ? fmt::format("\x1b[{}A\x1b[J", bars_shown_) : "";
  text += lines_above;
  if (width_) {
    // A line that wrapped would throw the count off.
    for (const auto& [name, transfer] : transfers_)
      text += status_line(name, transfer).substr(0, *width_ - 1) + "\n";
    bars_shown_ = transfers_.size();
  }
  std::fwrite(text.data(), 1, text.size(), stderr);
  last_drawn_ = Clock::now();
}

void Console::print(const std::string& line) { redraw(line + "\n"); }

void Console::note(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (verbosity_ != Verbosity::quiet) print(message);
}

void Console::warn(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (warnings_.insert(message).second) print(label("warning", yellow) + message);
}

void Console::detail(const std::string& message) {
  if (verbosity_ == Verbosity::verbose) note(message);
}

void Console::hint(const std::string& message) { note(label("hint", cyan) + message); }

void Console::error(const std::string& message, const std::string& hint) {
  const std::scoped_lock lock(mutex_);
  print(label("error", red) + message);
  if (!hint.empty()) print(label("hint", cyan) + hint);
}

void Console::error_hint(const std::string& hint) {
  const std::scoped_lock lock(mutex_);
  if (!hint.empty()) print(label("hint", cyan) + hint);
}

void Console::transferred(const std::string& name, std::uint64_t bytes, std::uint64_t total) {
  if (verbosity_ == Verbosity::quiet) return;
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  auto& moved = transfers_.try_emplace(name, Transfer{now, bytes}).first->second;
  moved.bytes = std::max(bytes, moved.first_bytes);
  moved.total = std::max(total, moved.bytes);
  if (now - last_drawn_ < std::chrono::milliseconds(width_ ? 100 : 15'000)) return;
  std::string lines;
  for (const auto& [shown, transfer] : transfers_)
    lines += width_ ? "" : "  " + status_line(shown, transfer) + "\n";
  redraw(lines);
}

void Console::transfer_ended(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto ended = transfers_.extract(name);
  if (!ended) return;
  const auto& transfer = ended.mapped();
  redraw(transfer.bytes == transfer.total
             ? fmt::format("  downloaded {} ({})\n", name, human_size(transfer.total))
             : "");
}

}  // namespace minictk::cli
