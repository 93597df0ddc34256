#include "minictk/cli/transfers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace minictk::cli {

void Transfers::plan(const std::string& name, std::uint64_t total) { transfers_[name] = {total}; }

void Transfers::advance(const std::string& name, std::uint64_t bytes, std::uint64_t total,
                        Time now) {
  auto& transfer = transfers_[name];
  if (!transfer.is_under_way) transfer = {.start = now, .first_bytes = bytes, .is_under_way = true};
  transfer.bytes = std::max(bytes, transfer.first_bytes);
  transfer.total = std::max(total, transfer.bytes);
}

std::optional<std::uint64_t> Transfers::end(const std::string& name) {
  const auto found = transfers_.find(name);
  if (found == transfers_.end() || !found->second.is_under_way) return std::nullopt;
  auto& transfer = found->second;
  const bool is_whole = transfer.bytes == transfer.total;
  transfer.is_under_way = false;
  // Of an archive that was read by ranges, the rest is not wanted.
  transfer.total = transfer.bytes;
  constexpr std::uint64_t percent = 100;
  const bool is_worth_a_line = is_whole && transfer.bytes * percent >= sum().total;
  return is_worth_a_line ? std::optional(transfer.bytes) : std::nullopt;
}

Transfers::Transfer Transfers::sum() const {
  Transfer all;
  for (const auto& [name, transfer] : transfers_) {
    all.total += transfer.total;
    all.bytes += transfer.bytes;
    all.first_bytes += transfer.first_bytes;
    if (!all.start || (transfer.start && transfer.start < all.start)) all.start = transfer.start;
  }
  return all;
}

std::uint64_t Transfers::bytes() const { return sum().bytes; }

std::string Transfers::line_of(const std::string& name, const Transfer& transfer, Time now,
                               bool with_bar, bool with_forecast) {
  constexpr std::uint64_t bar_width = 16;
  constexpr double longest_forecast = 6000;
  const std::chrono::duration<double> elapsed = now - transfer.start.value_or(now);
  const auto moved = static_cast<double>(transfer.bytes - transfer.first_bytes);
  const auto rate = moved / std::max(elapsed.count(), 0.05);
  const auto seconds_left =
      static_cast<double>(transfer.total - transfer.bytes) / std::max(rate, 1.0);

  const auto filled = bar_width * transfer.bytes / std::max<std::uint64_t>(transfer.total, 1);
  const auto bar = with_bar ? fmt::format("[{:<{}}] ", std::string(filled, '='), bar_width) : "";
  const auto left = seconds_left < longest_forecast ? fmt::format("{:.0f}s", seconds_left) : "?";
  const auto forecast = with_forecast ? fmt::format("  {} left", left) : "";
  return fmt::format("{:<17} {}{} / {}  {}/s{}", name, bar, human_size(transfer.bytes),
                     human_size(transfer.total), human_size(static_cast<std::uint64_t>(rate)),
                     forecast);
}

Strings Transfers::lines(Time now, bool with_bars) const {
  // Only the total says how long is left: a transfer speeds up when its neighbours end.
  const bool has_total = transfers_.size() > 1;
  Strings shown;
  for (const auto& [name, transfer] : transfers_) {
    if (transfer.is_under_way)
      shown.push_back(line_of("  " + name, transfer, now, with_bars, !has_total));
  }
  if (!shown.empty() && has_total)
    shown.insert(shown.begin(), line_of("total", sum(), now, with_bars, true));
  return shown;
}

}  // namespace minictk::cli
