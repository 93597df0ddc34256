#include "minictk/project/edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "minictk/base/json.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/project/project_file.hpp"

namespace minictk::project {
namespace {

struct Span {
  std::size_t begin;
  std::size_t end;
};

// Where a key's value lies. The text has been parsed, so only its strings and comments need care.
struct Value {
  // Of the equals sign.
  std::size_t equals = 0;
  // With their quotes.
  std::vector<Span> strings = {};
  // Of the last bracket; std::string::npos for a lone string.
  std::size_t closing = std::string::npos;
};

std::size_t end_of_string(const std::string& text, std::size_t begin) {
  const bool is_long = text.compare(begin, 3, std::string(3, text[begin])) == 0;
  const std::string quote(is_long ? 3 : 1, text[begin]);
  auto at = begin + quote.size();
  while (at < text.size() && text.compare(at, quote.size(), quote) != 0)
    at += text[at] == '\\' && quote[0] == '"' ? 2 : 1;
  return std::min(at + quote.size(), text.size());
}

std::size_t line_start(const std::string& text, std::size_t at) {
  return at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
}

std::optional<Value> find_value(const std::string& text, const std::string& key) {
  std::optional<Value> value;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '#') {
      at = std::min(text.find('\n', at), text.size());
    } else if (c == '=' && !value) {
      const auto start = line_start(text, at);
      auto before = text.substr(start, at - start);
      if (split(take_utf8(before), " \t\"'") == Strings{key}) value = Value{at};
    } else if (c == '"' || c == '\'') {
      const auto begin = at;
      at = end_of_string(text, at) - 1;
      if (value) value->strings.push_back({begin, at + 1});
      if (value && depth == 0) break;
    } else if (value && c == '[') {
      ++depth;
    } else if (value && c == ']' && --depth == 0) {
      value->closing = at;
      break;
    }
  }
  return value;
}

std::string line_ending(const std::string& text) { return contains(text, "\r\n") ? "\r\n" : "\n"; }

std::string toml_string(const std::string& text) { return std::string(trim(json_text(text))); }

std::string toml_list(Strings items) {
  for (auto& item : items) item = toml_string(item);
  return "[" + join(items, ", ") + "]";
}

// A file's name may be any bytes, and a line of TOML must be UTF-8 within the limits.
std::string as_comment(const std::string& place) {
  constexpr std::size_t longest = 200;
  const auto end = place.substr(place.size() - std::min(place.size(), longest));
  return Json::parse(json_text(end)).get<std::string>();
}

void append(std::string& text, const Value& value, const std::string& name) {
  if (value.closing == std::string::npos) {
    text.insert(text.find_last_not_of("\"'", value.strings.back().end - 1) + 1, ", " + name);
    return;
  }
  const auto last_line = line_start(text, value.closing);
  const bool closes_alone = trim(text.substr(last_line, value.closing - last_line)).empty();
  if (value.strings.empty()) {
    text.insert(
        closes_alone ? last_line : value.closing,
        closes_alone ? "  " + toml_string(name) + "," + line_ending(text) : toml_string(name));
    return;
  }
  const auto last = value.strings.back();
  if (!closes_alone) {
    text.insert(last.end, ", " + toml_string(name));
    return;
  }
  const auto start = line_start(text, last.begin);
  const auto indentation = text.substr(start, text.find_first_not_of(" \t", start) - start);
  const bool has_comma = text[text.find_first_not_of(" \t\r\n", last.end)] == ',';
  text.insert(last_line,
              indentation + toml_string(name) + (has_comma ? "," : "") + line_ending(text));
  if (!has_comma) text.insert(last.end, ",");
}

// With one of the separators beside it, and with its line and comment if it had that to itself.
void erase_item(std::string& text, Span item) {
  auto after = text.find_first_not_of(" \t", item.end);
  const bool has_comma = after != std::string::npos && text[after] == ',';
  if (has_comma) after = text.find_first_not_of(" \t", after + 1);
  const auto start = line_start(text, item.begin);
  const auto before = text.find_last_not_of(" \t", item.begin - 1);
  if (before < start && after != std::string::npos && contains("#\r\n", text.substr(after, 1)))
    text.erase(start, text.find('\n', after) + 1 - start);
  else if (!has_comma && text[before] == ',')
    text.erase(before, item.end - before);
  else
    text.erase(item.begin, after - item.begin);
}

// False if the value does not have it.
bool erase_one(std::string& text, const Value& value, const std::string& name) {
  for (const auto& string : value.strings) {
    const auto words = split(text.substr(string.begin, string.end - string.begin), ", \t\r\n\"'");
    auto at = string.begin;
    for (const auto& word : words) {
      at = text.find(word, at) + word.size();
      if (!is_same_component(lower_case(word), name)) continue;
      erase_item(text, words.size() == 1 && value.closing != std::string::npos
                           ? string
                           : Span{at - word.size(), at});
      return true;
    }
  }
  return false;
}

Strings names_in(const Spec& spec) {
  auto names = spec.names();
  std::ranges::sort(names);
  return names;
}

// The edit knows less of TOML than the parser does, so the parser has the last word.
std::string checked(std::string text, Strings expected, const std::string& origin) {
  std::ranges::sort(expected);
  try {
    if (names_in(ProjectFile::parse(text, origin).spec) == expected) return text;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the same fault as a wrong list.
  }
  throw Error(ErrorKind::request, origin + " has its list in a form that minictk cannot edit",
              R"(write it as components = ["nvcc", "cublas"], or edit it and run `minictk lock`)");
}

std::string erased(std::string text, const std::string& name) {
  for (const auto* key : {"components", "with"}) {
    auto value = find_value(text, key);
    while (value && erase_one(text, *value, name)) value = find_value(text, key);
  }
  return text;
}

Strings all_but(const std::string& name, Strings names) {
  std::erase_if(names, [&](const std::string& other) { return is_same_component(other, name); });
  return names;
}

}  // namespace

std::string new_project_text(const NewProject& project) {
  const auto& [spec, subsets, platforms, programs, needed, suggested] = project;
  auto text = fmt::format(
      "# The CUDA toolkit of this project. Commit this file and minictk.lock.\n"
      "# `minictk run -- COMMAND` builds with it.\n\n"
      "# 12.9.1, 12.9, 12, latest, driver or torch. The lock pins what it means.\ncuda = {}\n\n",
      toml_string(spec.cuda.value_or(Release()).text()));
  if (!programs.empty())
    text += fmt::format("# The toolkit has what these load.\nfor = {}\n\n", toml_list(programs));
  text +=
      "# Change these with `minictk add` and `minictk remove`. What they need comes with "
      "them.\ncomponents = [\n";
  for (const auto& name : spec.components) {
    const auto place = needed.find(name);
    text += fmt::format("  {},{}\n", toml_string(name),
                        place == needed.end() ? "" : "  # " + as_comment(place->second));
  }
  text += "]\n";
  for (const auto& [name, place] : suggested)
    text += fmt::format("# Perhaps {} too: see {}\n", name, as_comment(place));
  for (const auto& option : spec_options()) {
    if (std::holds_alternative<bool Spec::*>(option.field) && option.is_set_in(spec))
      text += fmt::format("{} = true\n", option.name);
  }
  for (const auto& [subset, is_on] : subsets) {
    if (is_on) text += fmt::format("{} = true\n", row_of(subset).name);
  }
  if (!spec.without.empty())
    text += fmt::format("without = {}\n", toml_string(join(spec.without, ", ")));
  for (const auto& option : spec_options()) {
    const auto* value = std::get_if<SpecOption::Parsed>(&option.field);
    if (value != nullptr && option.name != "cuda" && option.is_set_in(spec))
      text += fmt::format("{} = {}\n", option.name, toml_string(value->text(spec)));
  }
  if (!platforms.empty()) text += fmt::format("platforms = {}\n", toml_list(platforms));
  return text +
         "\n# The toolkit's root, which stays put when the rest changes.\nprefix = \".cuda\"\n";
}

bool is_same_component(const std::string& a, const std::string& b) {
  return cuda::component_stem(a) == cuda::component_stem(b);
}

std::string with_component(std::string text, const std::string& name, const std::string& origin) {
  const auto spec = ProjectFile::parse(text, origin).spec;
  const auto is_it = [&](const std::string& other) { return is_same_component(other, name); };
  if (std::ranges::any_of(spec.without, is_it))
    throw Error(ErrorKind::request, fmt::format("{} leaves out {}", origin, in_quotes(name)),
                "take it out of `without` there first");
  // A list of components would replace the default set, which `with` adds to.
  const std::string key = spec.components.empty() ? "with" : "components";
  text = erased(std::move(text), name);
  if (const auto value = find_value(text, key)) {
    append(text, *value, name);
  } else {
    const auto ending = line_ending(text);
    text += fmt::format("{}with = [{}]{}", text.empty() || text.ends_with('\n') ? "" : ending,
                        toml_string(name), ending);
  }
  auto expected = all_but(name, names_in(spec));
  expected.push_back(name);
  return checked(std::move(text), expected, origin);
}

std::string without_component(std::string text, const std::string& name,
                              const std::string& origin) {
  const auto spec = ProjectFile::parse(text, origin).spec;
  const auto expected = all_but(name, names_in(spec));
  if (expected == names_in(spec)) {
    throw Error(ErrorKind::request, fmt::format("{} does not name {}", origin, in_quotes(name)),
                "`minictk fetch --dry-run` shows what brings each component in");
  }
  if (!spec.components.empty() && all_but(name, spec.components).empty()) {
    throw Error(
        ErrorKind::request,
        in_quotes(name) + " is the last of the components, and no list means the default set",
        "add another first");
  }
  return checked(erased(std::move(text), name), expected, origin);
}

std::string with_release(std::string text, const Release& release, const std::string& origin) {
  if (const auto value = find_value(text, "cuda")) {
    const auto begin = text.find_first_not_of(" \t", value->equals + 1);
    const bool is_string = !value->strings.empty() && value->strings.front().begin == begin;
    const auto end = is_string ? value->strings.front().end
                               : std::min(text.find_first_of(" \t\r\n#", begin), text.size());
    text.replace(begin, end - begin, toml_string(release.text()));
  }
  if (ProjectFile::parse(text, origin).spec.cuda == release) return text;
  throw Error(ErrorKind::request, origin + " has its release in a form that minictk cannot edit",
              fmt::format("write cuda = {} there, and run `minictk lock --upgrade`",
                          toml_string(release.text())));
}

}  // namespace minictk::project
