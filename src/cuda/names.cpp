#include "minictk/cuda/names.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "minictk/base/json.hpp"

namespace minictk::cuda {
namespace {

constexpr auto renamed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"thrust", "cccl"},
    {"cub", "cccl"},
    {"runtime", "cudart"},
    {"cudatoolkit", "toolkit"},
    {"cuda", "toolkit"},
    {"all", "toolkit"},
    {"sanitizer", "sanitizer_api"},
    {"compute_sanitizer", "sanitizer_api"},
    {"visual_profiler", "nvvp"},
    {"gds", "cufile"},
    {"profiler", "profiler_api"},
    {"cusparse_lt", "cusparselt"},
    {"nvjpeg_2k", "nvjpeg2000"},
    {"nvjpeg2k", "nvjpeg2000"},
    {"npp_plus", "nppplus"},
    {"drivers", "display_driver"},
});

// Words that a package manager adds after a name: -dev, -static, -12-9, -cu12, -cuda-12, _linux-64.
bool is_packaging(const std::string& word) {
  return parse_number(word) ||
         (word.starts_with("cu") && parse_number(word.substr(word.starts_with("cuda") ? 4 : 2))) ||
         contains({"dev", "devel", "static", "tools", "impl", "cuda", "linux", "win", "aarch64"},
                  word);
}

constexpr std::size_t longest_name = 500;
constexpr std::string_view relation_marks = "<>=!~";

bool begins_with_digit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

bool begins_with_version(std::string_view text) {
  return begins_with_digit(text) || text.starts_with('*');
}

bool begins_with_relation(std::string_view text) { return text.find_first_of(relation_marks) == 0; }

bool ends_with_relation(std::string_view text) {
  return !text.empty() && contains(relation_marks, text.substr(text.size() - 1));
}

// conda's "cudnn 9.1". A dot after a relation belongs to the word's own version.
bool is_bare_version(const std::string& word) {
  return begins_with_digit(word) && word.find('.') < word.find_first_of(relation_marks);
}

// The numbers at the start of "9.1.0-1", "12.9.*" or "1:2.3".
Version leading_version(std::string text) {
  text = text.substr(text.find(':') + 1);
  return Version::parse(
             join(split(text.substr(0, text.find_first_not_of("0123456789.")), "."), "."))
      .value_or(Version());
}

// Without comments, pip's markers, quotes and the backslashes that continue a line.
std::string bare_text(std::string text) {
  std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
  std::string bare;
  for (const auto& line : split(lower_case(replace_all(text, "\u00a0", " ")), "\r\n")) {
    auto code = " " + line;
    code = code.substr(0, code.find(" #"));
    const auto marker = code.find(';');
    if (contains(code, "platform") || contains(code, "python_")) code = code.substr(0, marker);
    bare += replace_all(code + " ", " \\ ", " ");
  }
  return bare;
}

Strings packages_in(const std::string& text) {
  Strings packages;
  for (const auto& word : split(bare_text(text), ",; \t")) {
    const auto last = packages.empty() ? "" : packages.back();
    const bool ends_open = ends_with_relation(last);
    const bool has_bound = last.find_first_of(relation_marks) != std::string::npos;
    const bool may_grow = !last.empty() && last.size() < longest_name;
    if (may_grow && contains(last, "[") && !contains(last, "]"))
      packages.back() += "," + word;
    else if (may_grow && ((ends_open && begins_with_version(word)) || begins_with_relation(word)))
      packages.back() += (has_bound && !ends_open ? "," : "") + word;
    else if (may_grow && is_bare_version(word) && !has_bound)
      packages.back() += "=" + word;
    else
      packages.push_back(word);
  }
  return packages;
}

// Only the toolkit's extras are components; another package's name nothing of NVIDIA's.
Strings without_extras(const std::string& package) {
  const auto open = package.find('[');
  const auto close = package.find(']', open);
  if (close == std::string::npos || package.find_first_of("[]", close + 1) != std::string::npos ||
      package.find('[', open + 1) < close || package.find_first_of(relation_marks) < close)
    return {package};
  const auto rest = package.substr(close + 1);
  if (open == 0 || stem_of(package.substr(0, open)) != "toolkit") return {package};
  auto names = split(package.substr(open + 1, close - open - 1), ",");
  if (!rest.empty()) names.push_back("cuda-version" + rest);
  return names;
}

// An empty variable leaves "cudnn==" or "==9.1", which must not pass for a wish.
void require_whole(const std::string& name) {
  if (begins_with_relation(name) || is_bare_version(name))
    throw Error(ErrorKind::request, "the version " + in_quotes(name) + " belongs to no name",
                "write it as cudnn==9.1; --cuda chooses CUDA's own release");
  if (ends_with_relation(name))
    throw Error(ErrorKind::request, in_quotes(name) + " lacks its version",
                "write it as cudnn==9.1, or give the name alone");
}

// conda's channel may stand before a name, but with no secret: a list is printed and locked.
void refuse_address(const std::string& name) {
  const bool is_open_channel = contains(name, "::") && !contains(name, "@") && !contains(name, "?");
  if (may_be_an_address(name) && !is_open_channel)
    throw Error(ErrorKind::request, "an address was given where a name is expected",
                "give the name alone, such as cublas; --mirror says where to download from");
}

// The line in the words that follow a name: nvcc-12-9, cublas_12.9, cudnn-cu12, cudnn9-cuda-12.
// A number after a dot is never CUDA's major, as cudnn@9.10 shows.
Version line_in(const std::string& base) {
  const auto words = split(base, "-_");
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto digits = replace_all(replace_all(words[i], "cuda", ""), "cu", "");
    auto numbers = split(digits, ".");
    const auto major = numbers.empty() ? 0 : parse_number(numbers.front()).value_or(0);
    if (major < 10 || major > 19) continue;
    if (i + 1 < words.size()) numbers.push_back(words[i + 1]);
    const bool has_minor = numbers.size() > 1 && parse_number(numbers[1]);
    return leading_version(has_minor ? numbers[0] + "." + numbers[1] : numbers[0]);
  }
  return {};
}

// As ">=9.1", "==v8" or "~=12.1.0".
void add_bound(const std::string& text, PackageName& package) {
  const auto relation = text.substr(0, text.find_first_not_of(relation_marks));
  auto digits = text.substr(relation.size());
  if (digits.starts_with('v')) digits.erase(0, 1);
  const auto version = leading_version(digits);
  package.has_unreadable_version |=
      version.size() == 0 && !digits.starts_with('*') && digits != "latest";
  if (relation != "~=") {
    package.bounds.push_back({replace_all(relation, "==", "="), version});
    return;
  }
  // Only its last number may grow.
  package.bounds.push_back({">=", version});
  const auto& label = version.label();
  package.bounds.push_back({"<=", leading_version(label.substr(0, label.rfind('.')))});
}

}  // namespace

Strings parse_list(std::string_view text) {
  std::string words(trim(text));
  if (words.starts_with('[')) {
    const std::string hint = R"(write it as nvcc,cublas or ["nvcc", "cublas"])";
    const auto array = parse_json(words, "the list " + in_quotes(text), ErrorKind::request, hint);
    words.clear();
    for (const auto& item : array) {
      if (!item.is_string())
        throw Error(ErrorKind::request, "the list " + in_quotes(text) + " holds more than names",
                    hint);
      words += item.get<std::string>() + "\n";
    }
  }
  Strings list;
  std::set<std::string> seen;
  for (const auto& word : packages_in(words)) {
    for (const auto& name : without_extras(word)) {
      refuse_address(name);
      require_whole(name);
      if (seen.insert(name).second) list.push_back(name);
    }
  }
  return list;
}

std::string stem_of(std::string_view name) {
  // Every start asks this of hundreds of names, which have no version to take apart.
  const bool is_bare =
      std::ranges::all_of(name, [](char c) { return c == '_' || (c >= 'a' && c <= 'z'); });
  auto words = split(is_bare ? std::string(name) : PackageName::parse(name).base, "-_.");
  // apt's and conda's cuda-runtime is all the libraries; pip's nvidia-cuda-runtime is cudart.
  if (words.size() > 1 && words[0] == "cuda" && words[1] == "runtime") return "libraries";
  if (words.size() > 1 && words[0] == "cuda" && parse_number(words[1])) return "toolkit";
  while (words.size() > 1 && (words.front() == "nvidia" || words.front() == "cuda"))
    words.erase(words.begin());
  // apt's cuda-driver-dev is the libcuda stub, which the runtime's archive holds.
  if (words.size() > 1 && words[0] == "driver" && words[1].starts_with("dev")) return "cudart";
  while (words.size() > 1 && is_packaging(words.back())) words.pop_back();
  auto stem = join(words, "_");
  if (stem.starts_with("lib") && stem != "libraries") stem.erase(0, 3);
  for (const auto& [from, to] : renamed) {
    if (stem == from) return std::string(to);
  }
  return stem;
}

bool PackageName::Bound::allows(const Version& other) const {
  if (other.begins_with(version)) return contains(relation, "=") && relation != "!=";
  return relation == "!=" || relation.starts_with(other < version ? '<' : '>');
}

PackageName PackageName::parse(std::string_view name) {
  auto text = lower_case(name.substr(0, longest_name));
  if (const auto channel = text.rfind("::"); channel != std::string::npos)
    text.erase(0, channel + 2);
  for (const std::string_view architecture : {":amd64", ":arm64", ".x86_64", ".aarch64", ".noarch"})
    text = replace_all(text, architecture, "");
  PackageName package;
  const auto bounds = std::min(text.find_first_of(relation_marks), text.size());
  package.base = text.substr(0, bounds);
  for (const auto& bound : split(text.substr(bounds), ",")) add_bound(bound, package);
  // dnf has the version after a dash, with three numbers or more.
  for (auto dash = package.base.find('-'); dash != std::string::npos;
       dash = package.base.find('-', dash + 1)) {
    const auto version = leading_version(package.base.substr(dash + 1));
    if (!begins_with_digit(package.base.substr(dash + 1)) || version.size() < 3) continue;
    package.bounds.push_back({"=", version});
    package.base.resize(dash);
  }
  const auto build = text.find("+cuda");
  package.cuda =
      build == std::string::npos ? line_in(package.base) : leading_version(text.substr(build + 5));
  return package;
}

std::optional<Version> PackageName::exact() const {
  const auto found = std::ranges::find(bounds, "=", &Bound::relation);
  return found == bounds.end() ? std::nullopt : std::optional(found->version);
}

}  // namespace minictk::cuda
