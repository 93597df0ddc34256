#include "minictk/cuda/version.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "minictk/base/error.hpp"
#include "minictk/base/text.hpp"

namespace minictk::cuda {
namespace {

std::optional<std::vector<unsigned>> parse_numbers(std::string_view text) {
  const auto pieces = split(text, ".");
  if (pieces.empty() || pieces.size() > 6 || join(pieces, ".") != text) return std::nullopt;
  std::vector<unsigned> numbers;
  for (const auto& piece : pieces) {
    const auto number = piece.size() <= 9 ? parse_number(piece) : std::nullopt;
    if (!number) return std::nullopt;
    numbers.push_back(static_cast<unsigned>(*number));
  }
  return numbers;
}

}  // namespace

std::optional<Version> Version::parse(std::string_view label) {
  constexpr std::string_view marker = "-cuda";
  const auto suffix = label.find(marker);
  const auto numbers = parse_numbers(label.substr(0, suffix));
  const auto cuda = suffix == std::string_view::npos
                        ? std::vector<unsigned>()
                        : parse_numbers(label.substr(suffix + marker.size()));
  if (!numbers || !cuda) return std::nullopt;
  Version version;
  version.label_ = label;
  version.numbers_ = *numbers;
  version.cuda_numbers_ = *cuda;
  return version;
}

Version Version::of(const std::vector<unsigned>& numbers) {
  Version version;
  version.numbers_ = numbers;
  for (const auto number : numbers)
    version.label_ += (version.label_.empty() ? "" : ".") + std::to_string(number);
  return version;
}

bool Version::begins_with(const Version& start) const {
  return start.size() <= size() &&
         std::equal(start.numbers_.begin(), start.numbers_.end(), numbers_.begin()) &&
         (start.cuda_numbers_.empty() || start.cuda_numbers_ == cuda_numbers_);
}

std::optional<unsigned> Version::cuda_major() const {
  return cuda_numbers_.empty() ? std::nullopt : std::optional(cuda_numbers_.front());
}

std::strong_ordering Version::operator<=>(const Version& other) const {
  return std::tie(numbers_, cuda_numbers_) <=> std::tie(other.numbers_, other.cuda_numbers_);
}

WantedRelease WantedRelease::parse(std::string_view text) {
  auto plain = replace_all(lower_case(trim(text)), "-", ".");
  if (plain == "latest") return {};
  // PyTorch's cu128 is 12.8.
  if (plain.starts_with("cu") && parse_number(plain.substr(2))) {
    plain.erase(0, 2);
    if (plain.size() > 2) plain.insert(2, ".");
  }
  if (plain.starts_with('v')) plain.erase(0, 1);
  const auto numbers = parse_numbers(plain);
  if (!numbers || numbers->size() > 3) {
    throw Error(ErrorKind::request, in_quotes(text) + " is not a CUDA release",
                "write it as 12.9.1, 12.9, 12, cu129, latest, driver or torch");
  }
  return {Version::of(*numbers)};
}

bool WantedRelease::accepts(const Version& release) const {
  if (oldest_line && release.line() < *oldest_line) return false;
  if (driver_line && release.line() > *driver_line) return false;
  return release.begins_with(start) && (!newest_line || release.line() <= *newest_line);
}

std::string WantedRelease::text() const {
  if (driver_line && driver_line->begins_with(start))
    return fmt::format("{} that this machine's driver runs (up to {})", start.label(),
                       driver_line->label());
  if (oldest_line) return fmt::format("{} ({} or later)", (*oldest_line)[0], oldest_line->label());
  if (newest_line) return newest_line->label() + " or earlier";
  return id();
}

std::string WantedRelease::id() const {
  if (oldest_line)
    return "from-" + oldest_line->label() + (newest_line ? "-up-to-" + newest_line->label() : "");
  if (newest_line) return "up-to-" + newest_line->label();
  return is_latest() ? "latest" : start.label();
}

}  // namespace minictk::cuda
