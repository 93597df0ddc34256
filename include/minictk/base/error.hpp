#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace minictk {

// The values are the exit codes, which users' scripts depend on.
enum class ErrorKind : std::uint8_t {
  machine = 1,
  request = 2,
  unavailable = 3,
  untrusted = 4,
  check = 5,
  not_executable = 126,
  not_found = 127,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string hint = {})
      : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

  ErrorKind kind() const { return kind_; }
  const std::string& hint() const { return hint_; }

 private:
  ErrorKind kind_;
  std::string hint_;
};

// A fault at one place of a JSON document: the keys and indices that lead there.
class BadValue : public Error {
 public:
  BadValue(std::vector<std::string> place, const std::string& message, std::string hint = {})
      : Error(ErrorKind::untrusted, message, std::move(hint)), place_(std::move(place)) {}

  const std::vector<std::string>& place() const { return place_; }
  BadValue within(std::vector<std::string> outer) const {
    outer.insert(outer.end(), place_.begin(), place_.end());
    return {std::move(outer), what(), hint()};
  }

 private:
  std::vector<std::string> place_;
};

}  // namespace minictk
