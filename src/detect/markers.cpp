#include "minictk/detect/markers.hpp"

#include <algorithm>
#include <map>

#include "minictk/base/limits.hpp"

namespace minictk::detect {
namespace {

// A string keeps its first quote.
Strings tokens_of(std::string_view marker) {
  Strings tokens;
  for (std::size_t at = 0; at < marker.size();) {
    const char first = marker[at];
    auto end = at + 1;
    const bool is_string = first == '"' || first == '\'';
    if (is_string)
      end = marker.find(first, end);
    else if (contains("<>=!~", {&first, 1}))
      end = marker.find_first_not_of("<>=!~", at);
    else if (!contains("() \t", {&first, 1}))
      end = marker.find_first_of("() \t<>=!~'\"", at);
    end = std::min(end, marker.size());
    if (first != ' ' && first != '\t') tokens.emplace_back(marker.substr(at, end - at));
    at = end + (is_string ? 1 : 0);
  }
  return tokens;
}

Truth compare_python(const std::optional<cuda::Version>& own, const std::string& relation,
                     const std::string& text) {
  const auto other = cuda::Version::parse(join(split(text, ".*"), "."));
  // Only its patch could tell.
  if (!own || !other || (other->line() == *own && (*other)[2] > 0)) return std::nullopt;
  const auto order = *own <=> other->line();
  if (order == 0) return contains(relation, "=") && relation != "!=";
  return relation == "!=" || relation.starts_with(order < 0 ? '<' : '>') ||
         (relation == "~=" && order > 0);
}

class MarkerReader {
 public:
  MarkerReader(std::string_view marker, const Installation& installation)
      : tokens_(tokens_of(marker)), installation_(installation) {}

  Truth any_of(int depth = 0) {
    auto value = all_of(depth);
    while (take("or")) value = either(value, all_of(depth));
    return value;
  }

 private:
  bool take(const char* token) {
    const bool is_next = at_ < tokens_.size() && tokens_[at_] == token;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  std::string next() { return at_ < tokens_.size() ? tokens_[at_++] : ""; }

  Truth all_of(int depth) {
    auto value = test(depth);
    while (take("and")) value = both(value, test(depth));
    return value;
  }

  Truth test(int depth) {
    if (depth > limits::document_nesting) return std::nullopt;
    if (take("(")) {
      const auto value = any_of(depth + 1);
      take(")");
      return value;
    }
    const auto name = next();
    const auto relation = take("not") ? "not " + next() : next();
    const auto text = next();
    if (text.empty()) return std::nullopt;
    // The string may stand first, as in "linux" in sys_platform.
    const bool is_reversed = name.starts_with('"') || name.starts_with('\'');
    if (is_reversed && relation.find_first_of("<>") != std::string::npos) return std::nullopt;
    return is_reversed ? judge(text, relation, name.substr(1))
                       : judge(name, relation, text.substr(1));
  }

  Truth judge(const std::string& name, const std::string& relation, const std::string& text) const {
    if (name == "python_version" || name == "python_full_version")
      return contains(relation, "in") ? std::nullopt
                                      : compare_python(installation_.python, relation, text);
    const bool is_windows = installation_.is_windows;
    const std::map<std::string, std::string> known{
        {"sys_platform", is_windows ? "win32" : "linux"},
        {"platform_system", is_windows ? "Windows" : "Linux"},
        {"os_name", is_windows ? "nt" : "posix"},
        {"platform_machine", is_windows ? "AMD64" : installation_.architecture},
        {"implementation_name", "cpython"},
        {"platform_python_implementation", "CPython"}};
    if (!known.contains(name)) return std::nullopt;
    const bool holds =
        contains(relation, "in") ? contains(text, known.at(name)) : text == known.at(name);
    return holds != (relation == "!=" || relation == "not in");
  }

  Strings tokens_;
  const Installation& installation_;
  std::size_t at_ = 0;
};

}  // namespace

Truth evaluate_marker(std::string_view marker, const Installation& installation) {
  return trim(marker).empty() ? true : MarkerReader(marker, installation).any_of();
}

}  // namespace minictk::detect
