#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace minictk::fuzz {

// What must hold for a parser, whatever the input. libFuzzer and the seeded tests share these.
struct Property {
  std::string_view name;
  // May throw Error, which is a refusal and always allowed.
  bool (*holds)(const std::string& input);
  // Valid input to mutate.
  std::string example;
};

std::vector<Property> properties();
bool holds_or_refuses(const Property& property, const std::string& input);

}  // namespace minictk::fuzz
