#include "properties.hpp"

#include <random>

#include "testing.hpp"

namespace minictk::fuzz {
namespace {

std::string mutated(std::string text, std::mt19937& random) {
  for (auto edits = 1 + (random() % 3); edits > 0 && !text.empty(); --edits) {
    const auto at = random() % text.size();
    switch (random() % 4) {
      case 0: text[at] = static_cast<char>(random()); break;
      case 1: text.erase(at, 1 + (random() % 8)); break;
      case 2: text.insert(at, text.substr(random() % text.size(), 1 + (random() % 8))); break;
      default: text[at] = text[random() % text.size()];
    }
  }
  return text;
}

TEST_CASE("Each parser accepts its example and survives its mutations") {
  std::mt19937 random(1);
  for (const auto& property : properties()) {
    INFO(property.name);
    REQUIRE(property.holds(property.example));
    for (int round = 0; round < 1000; ++round) {
      const auto input = mutated(property.example, random);
      INFO(in_quotes(input));
      REQUIRE(holds_or_refuses(property, input));
    }
  }
}

TEST_CASE("Inputs that once broke a parser break none") {
  const Strings inputs{std::string("9.1\0,a]", 7),
                       "a 1b 2.0",
                       "c = \u00e9",
                       "\u3042 = 1",
                       "cuda[a< b]",
                       "cuda[a,9.1]",
                       "a=1 b a=1 9.1",
                       "cuda[a=1] <2",
                       "a;b\nplatform",
                       "a\xc2'\xa0"};
  for (const auto& property : properties()) {
    for (const auto& input : inputs) {
      INFO(property.name << ": " << in_quotes(input));
      CHECK(holds_or_refuses(property, input));
    }
  }
}

}  // namespace
}  // namespace minictk::fuzz
