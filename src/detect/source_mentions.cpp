#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/cuda/removed.hpp"
#include "minictk/detect/mentions.hpp"

namespace minictk::detect {
namespace {

// Torch's headers count for what they include.
Strings needs_of_header(const std::string& header) {
  if (auto owner = cuda::owner_of_header(header)) return {*owner};
  if (cuda::find_outsider(header) != nullptr) return {lower_case(name_of(header))};
  const auto folder = header.substr(0, header.find('/') + 1);
  if (folder != "ATen/" && folder != "c10/" && folder != "THC/" && folder != "torch/") return {};
  Strings needs{"torch"};
  if (folder == "THC/" || (!header.starts_with("c10/") && contains(header, "/cud")))
    needs.insert(needs.end(), {"cublas", "cusparse", "cusolver"});
  if (header.starts_with("ATen/cudnn/") || header.starts_with("ATen/native/cudnn/"))
    needs.emplace_back("cudnn");
  if (contains(header, "NCCL") || header.ends_with("/nccl.h")) needs.emplace_back("nccl");
  if (contains(header, "/CuFFT")) needs.emplace_back("cufft");
  if (header.starts_with("ATen/cuda/nvrtc_stub/")) needs.emplace_back("nvrtc");
  if (header.starts_with("ATen/native/cuda/Distribution")) needs.emplace_back("curand");
  return needs;
}

// What stands between the first quotes or angle brackets.
std::string quoted_in(std::string_view text) {
  const auto open = text.find_first_of("<\"");
  const auto close =
      open == std::string::npos ? std::string::npos : text.find_first_of(">\"", open + 1);
  return close == std::string::npos
             ? ""
             : replace_all(text.substr(open + 1, close - open - 1), "\\", "/");
}

Strings needs_of_directive(std::string_view directive) {
  if (directive.starts_with("include")) return needs_of_header(quoted_in(directive));
  if (!directive.starts_with("pragma") || !contains(directive, "comment")) return {};
  const auto owner = cuda::owner_of_library(replace_all(quoted_in(directive), ".lib", ""));
  return owner ? Strings{*owner} : Strings();
}

std::string_view directive_at(std::string_view text, std::size_t hash) {
  const auto line = text.substr(hash + 1, 512);
  auto end = line.find('\n');
  while (end != std::string_view::npos && trim(line.substr(0, end)).ends_with('\\'))
    end = line.find('\n', end + 1);
  return trim(line.substr(0, end));
}

std::string_view string_at(std::string_view text, std::size_t quote) {
  const auto rest = text.substr(quote + 1, 60);
  return rest.substr(0, rest.find('"'));
}

// For a string that begins at `quote` and is a name such as "libnvrtc.so.12", which dlopen takes.
std::optional<std::string> library_named_at(std::string_view text, std::size_t quote) {
  const auto name = string_at(text, quote);
  if (!name.starts_with("lib") || !contains(name, ".so") || contains(name, " "))
    return std::nullopt;
  return cuda::provider_with_release(name);
}

bool is_of_a_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

std::string name_at(std::string_view text, std::size_t at) {
  const auto rest = text.substr(at, 64);
  return {rest.begin(), std::ranges::find_if_not(rest, is_of_a_name)};
}

Strings arguments_in(std::string_view call) {
  Strings arguments(1);
  int depth = 0;
  for (const char c : call.substr(call.find('(') + 1)) {
    if (c == '(' || c == '{') ++depth;
    if ((c == ')' || c == '}') && depth-- == 0) break;
    if (c == ',' && depth == 0)
      arguments.emplace_back();
    else
      arguments.back() += c;
  }
  return arguments;
}

bool is_number_of_a_device(const std::string& argument) {
  const auto text = lower_case(trim(argument));
  const bool names_one = contains(text, "dev") || contains(text, "gpu") || text.ends_with("id");
  return parse_number(text) || (names_one && !contains(text, "loc") && !contains(text, "("));
}

// As "cuCtxCreate(3)"; empty unless later releases refuse that call.
std::string older_call(const std::string& name, std::string_view rest) {
  if (!trim(rest.substr(0, 4)).starts_with('(')) return "";
  const auto arguments = arguments_in(rest);
  auto call = fmt::format("{}({})", name, arguments.size());
  if (!cuda::last_line_with(call)) return "";
  // These take as many as before, but a location in place of a device's number.
  if (call.ends_with("MemAdvise(4)") && !is_number_of_a_device(arguments[3])) return "";
  if (call.ends_with("MemPrefetchAsync(4)") && !is_number_of_a_device(arguments[2])) return "";
  return call;
}

// What a whole file says of names that other code has too.
struct Signs {
  bool has_properties = false;
  bool reads_textures = false;
  // In lower case. Ported code may ask for one, and keep it in a member of the old name.
  std::set<std::string> attributes = {};
};

// As `cuda::last_line_with` takes it; empty unless such a name begins there.
std::string removed_name_at(std::string_view text, std::size_t at, const Signs& signs) {
  if (at > 0 && is_of_a_name(text[at - 1])) return "";
  const bool is_member = at > 0 && (text[at - 1] == '.' || text.substr(0, at).ends_with("->"));
  const auto start = text.substr(at, 9);
  if (start.starts_with("texture<") || start == "texture <")
    return signs.reads_textures && !is_member && !text.substr(0, at).ends_with("::") ? "texture<>"
                                                                                     : "";
  if (is_member ? !signs.has_properties : !start.starts_with("cu") && !start.starts_with("CUFFT_"))
    return "";
  auto name = name_at(text, at);
  if (name.size() < 8) return "";
  if (is_member)
    return cuda::last_line_with("." + name) && !signs.attributes.contains(lower_case(name))
               ? "." + name
               : "";
  return cuda::last_line_with(name) ? name : older_call(name, text.substr(at + name.size(), 512));
}

bool may_read_a_texture(std::string_view text) {
  return contains(text, "texture") &&
         std::ranges::any_of(std::array{"cudaReadMode", "tex1D", "tex2D", "tex3D"},
                             [&](const char* sign) { return contains(text, sign); });
}

// Empty unless the directive includes one.
std::string removed_header_in(std::string_view directive) {
  const auto header = directive.starts_with("include") ? quoted_in(directive) : "";
  return header.ends_with(".h") && cuda::last_line_with(header) ? header : "";
}

bool names_the_properties(std::string_view text) {
  return contains(text, "cudaDeviceProp") || contains(text, "cudaGetDeviceProperties");
}

Signs signs_in(std::string_view text) {
  constexpr std::string_view attribute = "cudaDevAttr";
  Signs signs{names_the_properties(text), may_read_a_texture(text)};
  for (auto at = text.find(attribute); at != std::string::npos; at = text.find(attribute, at + 1))
    signs.attributes.insert(lower_case(name_at(text, at + attribute.size())));
  return signs;
}

// Nearly every file ends here, unlexed.
bool may_mention_anything(std::string_view text) {
  for (auto at = text.find("cuda"); at != std::string::npos; at = text.find("cuda", at + 4)) {
    if (names_the_properties(text.substr(at, 23)) || !removed_name_at(text, at, {}).empty())
      return true;
  }
  if (may_read_a_texture(text)) return true;
  for (auto at = text.find("\"lib"); at != std::string::npos; at = text.find("\"lib", at + 1)) {
    if (library_named_at(text, at)) return true;
  }
  for (auto hash = text.find('#'); hash != std::string::npos; hash = text.find('#', hash + 1)) {
    const auto directive = directive_at(text, hash);
    if (!needs_of_directive(directive).empty() || !removed_header_in(directive).empty())
      return true;
  }
  return false;
}

// Where the comment or the literal that begins at `at` ends; `at` itself if none begins there.
std::size_t end_of_prose(std::string_view text, std::size_t at) {
  const auto past = [&](std::string_view ending, std::size_t from) {
    const auto found = text.find(ending, from);
    return (found == std::string::npos ? text.size() : found + ending.size()) - 1;
  };
  const auto rest = text.substr(at);
  if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size()) - 1;
  if (rest.starts_with("/*")) return past("*/", at + 2);
  if (const auto open = rest.starts_with("R\"") ? rest.substr(0, 19).find('(') : std::string::npos;
      open != std::string::npos)
    return past(")" + std::string(rest.substr(2, open - 2)) + "\"", at + open);
  if (rest.starts_with("'\"'")) return at + 2;
  if (!rest.starts_with('"')) return at;
  auto end = at + 1;
  while (end + 1 < text.size() && text[end] != '"' && text[end + 1] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return std::min(end, text.size() - 1);
}

// The #if blocks around a line.
class Conditions {
 public:
  void take(std::string_view directive) {
    const auto words = split(directive, " \t()!/");
    const auto keyword = words.empty() ? "" : words.front();
    const auto subject = words.size() > 1 ? words[1] : "";
    if (keyword.starts_with("if")) {
      enter(keyword == "if" && subject == "0" ? Block::dead : block_of(directive));
    } else if (keyword.starts_with("el") || keyword == "endif") {
      const auto earlier = blocks_.empty() ? Block::conditional : blocks_.back();
      leave();
      if (keyword != "endif") enter(block_after(earlier, directive));
    } else if (keyword == "define" && blocks_.size() == 1 && subject == tested_) {
      leave();
      enter(Block::include_guard);
    }
    tested_ = keyword == "ifndef" || contains(directive, "!defined") ? words.back() : "#";
  }
  bool is_dead() const { return open_[Block::dead] > 0; }
  bool is_conditional() const {
    return open_[Block::conditional] > 0 || open_[Block::not_for_amd] > 0 || checks_the_toolkit();
  }
  bool checks_the_toolkit() const { return open_[Block::toolkit_check] > 0; }

 private:
  enum Block : std::uint8_t { include_guard, conditional, toolkit_check, not_for_amd, dead };

  // For its version, as with CUDART_VERSION or __CUDACC_VER_MAJOR__.
  static bool tests_the_toolkit(std::string_view directive) {
    const bool names_a_release = contains(directive, "CUDA1") || contains(directive, "CUDA_1");
    return names_a_release ||
           (contains(directive, "VER") && directive.find_first_of("<>=") != std::string_view::npos);
  }

  static Block block_of(std::string_view directive) {
    // Code for AMD's GPUs gives CUDA's names to other functions.
    const bool tests_for_amd = (contains(directive, "_HIP") || contains(directive, "_ROCM")) &&
                               directive.find_first_of("|=") == std::string_view::npos;
    const bool is_negated =
        directive.starts_with("ifndef") || contains(directive, "!") || contains(directive, "not ");
    if (tests_for_amd && !is_negated) return Block::dead;
    if (tests_the_toolkit(directive)) return Block::toolkit_check;
    return tests_for_amd && !contains(directive, "&&") ? Block::not_for_amd : Block::conditional;
  }

  static Block block_after(Block earlier, std::string_view directive) {
    if (earlier == Block::not_for_amd) return Block::dead;
    return earlier == Block::toolkit_check ? earlier : block_of(directive);
  }

  void enter(Block block) {
    blocks_.push_back(block);
    ++open_.at(block);
  }
  void leave() {
    if (blocks_.empty()) return;
    --open_.at(blocks_.back());
    blocks_.pop_back();
  }

  std::vector<Block> blocks_;
  std::array<std::size_t, 5> open_{};
  // The name that the directive before this one found undefined.
  std::string tested_ = "#";
};

void add_mentions_of(std::string_view directive, std::size_t line, const Conditions& conditions,
                     Mentions& mentions) {
  const auto needs = needs_of_directive(directive);
  for (const auto& stem : needs) {
    mentions.push_back({.stem = stem,
                        .line = line,
                        .is_conditional = conditions.is_conditional(),
                        .header = quoted_in(directive),
                        .is_for_torch = stem != "torch" && needs.front() == "torch"});
  }
  const auto header = removed_header_in(directive);
  // Most projects use NVTX only in a build for profiling.
  const bool is_left_out = header == "nvToolsExt.h" && conditions.is_conditional();
  if (!header.empty() && !conditions.checks_the_toolkit() && !is_left_out)
    mentions.push_back({.stem = "cudart", .line = line, .header = header, .removed_name = header});
}

// A use of a removed name, or the project's own definition of one, which is marked as off.
std::optional<Mention> removed_at(std::string_view text, std::size_t at, const Signs& signs,
                                  const Conditions& conditions) {
  auto name = conditions.is_dead() ? "" : removed_name_at(text, at, signs);
  if (name.empty()) return std::nullopt;
  const auto before = std::min<std::size_t>(at, 12);
  const bool is_defined = trim(text.substr(at - before, before)).ends_with("define");
  if (!is_defined && conditions.checks_the_toolkit()) return std::nullopt;
  return Mention{.stem = "cudart", .is_off = is_defined, .removed_name = std::move(name)};
}

}  // namespace

Mentions mentions_in_source(std::string_view text) {
  Mentions mentions;
  if (!may_mention_anything(text)) return mentions;
  const auto signs = signs_in(text);
  Conditions conditions;
  std::size_t line = 1;
  bool is_line_blank = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') {
      ++line;
      is_line_blank = true;
    } else if (c == '#' && is_line_blank) {
      is_line_blank = false;
      const auto directive = directive_at(text, at);
      conditions.take(directive.substr(0, std::min(directive.find("//"), directive.find("/*"))));
      if (!conditions.is_dead()) add_mentions_of(directive, line, conditions, mentions);
    } else if (c == '/' || c == '"' || c == '\'' || c == 'R') {
      const auto library =
          c == '"' && !conditions.is_dead() ? library_named_at(text, at) : std::nullopt;
      if (library)
        mentions.push_back({.stem = *library,
                            .line = line,
                            .is_conditional = conditions.is_conditional(),
                            .soname = std::string(string_at(text, at))});
      const auto end = std::max(end_of_prose(text, at), at);
      line += static_cast<std::size_t>(std::ranges::count(text.substr(at + 1, end - at), '\n'));
      is_line_blank &= c == '/';
      at = end;
    } else if (c != ' ' && c != '\t') {
      is_line_blank = false;
      if (auto removed = removed_at(text, at, signs, conditions)) {
        removed->line = line;
        mentions.push_back(std::move(*removed));
      }
    }
  }
  return mentions;
}

}  // namespace minictk::detect
