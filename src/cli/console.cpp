#include "minictk/cli/console.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <future>

namespace minictk::cli {

Console::Console(const os::Variables& variables)
    : terminal_(Terminal::of(os::Stream::errors, variables)) {}

std::string Console::label(std::string_view word, Style style) const {
  return terminal_.styled(terminal_.styled(fmt::format("{}:", word), style), Style::bold) + " ";
}

void Console::redraw(const std::string& lines_above) {
  auto text = lines_to_erase_ > 0 ? fmt::format("\x1b[{}A\x1b[J", lines_to_erase_) : "";
  text += lines_above;
  last_drawn_ = Clock::now();
  if (const auto width = terminal_.width) {
    auto lines = transfers_.lines(last_drawn_, true);
    if (!activity_line_.empty()) lines.push_back(activity_line_);
    // A line that wrapped would throw the count off.
    for (const auto& line : lines) text += line.substr(0, *width - 1) + "\n";
    lines_to_erase_ = lines.size();
  }
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Console::print(const std::string& line) { redraw(line + "\n"); }

void Console::note(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (verbosity_ != Verbosity::quiet) print(message);
}

void Console::warn(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (warnings_.insert(message).second) print(label("warning", Style::yellow) + message);
}

void Console::detail(const std::string& message) {
  if (verbosity_ == Verbosity::verbose) note(message);
}

void Console::hint(const std::string& message) { note(label("hint", Style::cyan) + message); }

void Console::error(const std::string& message, const std::string& hint) {
  const std::scoped_lock lock(mutex_);
  print(label("error", Style::red) + message);
  if (!hint.empty()) print(label("hint", Style::cyan) + hint);
}

void Console::transfer_planned(const std::string& name, std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  transfers_.plan(name, total);
}

void Console::transferred(const std::string& name, std::uint64_t bytes, std::uint64_t total) {
  if (verbosity_ == Verbosity::quiet) return;
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  transfers_.advance(name, bytes, total, now);
  if (now - last_drawn_ < std::chrono::milliseconds(terminal_.width ? 100 : 15'000)) return;
  redraw(terminal_.width ? "" : join(transfers_.lines(now, false), "\n") + "\n");
}

void Console::transfer_ended(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto size = transfers_.end(name);
  redraw(size ? fmt::format("  downloaded {} ({})\n", name, human_size(*size)) : "");
}

void Console::show_activity(const std::string& activity, std::size_t frame) {
  constexpr std::string_view spinner = R"(|/-\)";
  constexpr std::size_t frames_before_a_log_line = 10;
  const std::scoped_lock lock(mutex_);
  if (verbosity_ == Verbosity::quiet) return;
  if (terminal_.width) {
    activity_line_ = fmt::format("{} {}", spinner[frame % spinner.size()], activity);
    redraw("");
  } else if (frame == frames_before_a_log_line) {
    print(activity);
  }
}

void Console::show_while(const std::string& activity, const std::function<void()>& work) {
  auto done = std::async(work);
  for (std::size_t frame = 0;
       done.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout; ++frame)
    show_activity(activity, frame);
  {
    const std::scoped_lock lock(mutex_);
    activity_line_.clear();
    redraw("");
  }
  done.get();
}

bool Console::has_downloaded() {
  const std::scoped_lock lock(mutex_);
  return transfers_.bytes() > 0;
}

void Console::ready(const std::string& what) {
  const std::scoped_lock lock(mutex_);
  if (verbosity_ == Verbosity::quiet) return;
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  const auto bytes = transfers_.bytes();
  print(fmt::format("{}{}; {} downloaded, {:.1f} s", label("ready", Style::green), what,
                    bytes > 0 ? human_size(bytes) : "nothing", elapsed.count()));
}

}  // namespace minictk::cli
