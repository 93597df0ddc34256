#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minictk::cuda {

// A release's label as NVIDIA writes it: "12.9.1", "22.03.0", "2.32.6-cuda12.9". Ordered by its
// numbers.
class Version {
 public:
  Version() = default;
  static std::optional<Version> parse(std::string_view label);
  static Version of(const std::vector<unsigned>& numbers);

  const std::string& label() const { return label_; }
  std::size_t size() const { return numbers_.size(); }
  // Zero past the last number.
  unsigned operator[](std::size_t index) const { return index < size() ? numbers_[index] : 0; }
  // The first two numbers: 12.9 for 12.9.1.
  Version line() const { return of({(*this)[0], (*this)[1]}); }
  bool begins_with(const Version& start) const;
  // The CUDA major that a label such as "2.32.6-cuda12.9" names.
  std::optional<unsigned> cuda_major() const;

  std::strong_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const {
    return (*this <=> other) == std::strong_ordering::equal;
  }

 private:
  std::string label_;
  std::vector<unsigned> numbers_;
  std::vector<unsigned> cuda_numbers_;
};

// Which CUDA releases would do; the newest of them is meant.
struct WantedRelease {
  // Empty for `latest`.
  Version start;
  // The newest line that a driver runs, or that compiles for an old GPU.
  std::optional<Version> newest_line = {};
  // The oldest line of `start` that compiles for a new GPU.
  std::optional<Version> oldest_line = {};
  // The newest line that this machine's driver runs, where `start` is a major. It is no part of the
  // `id`, so that a new driver moves no root.
  std::optional<Version> driver_line = {};

  // "12.9.1", "12.9", "v12.9", "12-9", "12" or "latest".
  static WantedRelease parse(std::string_view text);

  bool is_exact() const { return start.size() >= 3; }
  bool is_latest() const { return start.size() == 0 && !newest_line; }
  bool accepts(const Version& release) const;
  std::string text() const;
  // As a word for a file's name, such as "up-to-12.9".
  std::string id() const;
  bool operator==(const WantedRelease&) const = default;
};

}  // namespace minictk::cuda
