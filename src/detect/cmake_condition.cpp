#include "minictk/detect/cmake_condition.hpp"

#include "minictk/base/limits.hpp"
#include "minictk/detect/truth.hpp"

namespace minictk::detect {
namespace {

class ConditionReader {
 public:
  ConditionReader(const Strings& words, const Switches& given) : words_(words), given_(given) {}

  Truth read(int depth = 0) {
    auto value = read_operand(depth);
    // CMake gives the two the same precedence.
    while (is_next("AND") || is_next("OR")) {
      const bool is_and = words_[at_++] == "AND";
      const auto other = read_operand(depth);
      value = is_and ? both(value, other) : either(value, other);
    }
    return value;
  }

 private:
  bool is_next(const char* word) const { return at_ < words_.size() && words_[at_] == word; }

  Truth read_operand(int depth) {
    if (depth > limits::document_nesting) return std::nullopt;
    if (is_next("NOT")) {
      ++at_;
      return negated(read_operand(depth + 1));
    }
    if (is_next("(")) {
      ++at_;
      const auto value = read(depth + 1);
      ++at_;
      return value;
    }
    Strings test;
    while (at_ < words_.size() && !is_next("AND") && !is_next("OR") && !is_next(")"))
      test.push_back(words_[at_++]);
    return judge(test);
  }

  Truth judge(const Strings& test) const {
    if (test.size() == 2 && test[0] == "DEFINED" && given_.contains(test[1])) return true;
    const auto value = test.empty() ? given_.end() : given_.find(test[0]);
    // Only the shell knows what a $ comes to.
    if (value == given_.end() || contains(value->second, "$")) return std::nullopt;
    if (test.size() == 1) return is_true_for_cmake(value->second);
    return test.size() == 3 && test[1] == "STREQUAL" ? Truth(value->second == test[2])
                                                     : std::nullopt;
  }

  const Strings& words_;
  const Switches& given_;
  std::size_t at_ = 0;
};

}  // namespace

std::optional<bool> evaluate_condition(const Strings& words, const Switches& given) {
  return ConditionReader(words, given).read();
}

bool is_true_for_cmake(const std::string& value) {
  return !contains({"", "0", "off", "no", "false", "n", "ignore"}, lower_case(value));
}

}  // namespace minictk::detect
