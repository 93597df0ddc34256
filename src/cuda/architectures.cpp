#include "minictk/cuda/architectures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/base/error.hpp"

namespace minictk::cuda {
namespace {

// Lines, as 1208 for 12.8; 0 for an open end.
struct Support {
  unsigned architecture;
  unsigned first = 0;
  unsigned last = 0;
};

constexpr auto supports = std::to_array<Support>({
    {20, 0, 800},
    {21, 0, 800},
    {30, 0, 1002},
    {32, 0, 1002},
    {35, 0, 1108},
    {37, 0, 1108},
    {50, 0, 1209},
    {52, 0, 1209},
    {53, 0, 1209},
    {60, 0, 1209},
    {61, 0, 1209},
    {62, 0, 1209},
    {70, 0, 1209},
    {72, 0, 1209},
    {75},
    {80},
    {86},
    {87},
    {88, 1300},
    {89, 1108},
    {90, 1108},
    {100, 1208},
    {101, 1208, 1209},
    {103, 1209},
    {107, 1304},
    {110, 1300},
    {120, 1208},
    {121, 1209},
});

// From here on, a number with no row is taken for a GPU that is newer than this program.
constexpr unsigned first_of_three_digits = 100;
// But 800 is how __CUDA_ARCH__ spells 80.
constexpr unsigned first_implausible = 200;

const Support* support_of(unsigned architecture) {
  for (const auto& support : supports) {
    if (support.architecture == architecture) return &support;
  }
  return nullptr;
}

std::optional<Version> numbered_line(unsigned number) {
  return number == 0 ? std::nullopt : std::optional(Version::of({number / 100, number % 100}));
}

bool remove_prefix(std::string& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.erase(0, prefix.size());
  return true;
}

bool remove_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

// torch knows no sm_100f, and nor does CMake before 4.0. Its members have the same features.
Architectures with_families_spelt_out(const Architectures& named, const Version& release) {
  Architectures all;
  for (const auto& one : named) {
    if (one.suffix != "f") all.push_back(one);
    for (const auto& support : supports) {
      const Architecture member{.number = support.architecture, .suffix = "a", .only_code = true};
      // sm_101 is a family by itself.
      const bool is_member = member.number == one.number ||
                             (member.number > one.number && member.number / 10 == one.number / 10 &&
                              member.number != 101 && one.number != 101);
      if (one.suffix == "f" && is_member && lines_for(member).has(release)) all.push_back(member);
    }
  }
  return all;
}

// torch refuses a number that is not on its own list. The code for these runs on those GPUs too.
Architecture as_torch_takes_it(Architecture one) {
  if (one.number != 88 && one.number != 101 && one.number != 107) return one;
  one.number = one.number == 88 ? 86 : 100;
  one.suffix.clear();
  return one;
}

// Gives the words that are no architecture.
Strings read_into(ArchitectureList& list, std::string_view text) {
  using Word = ArchitectureList::Word;
  Strings unknown;
  for (const auto& word : split(replace_all(lower_case(text), "\u00a0", " "), ",; \t\r\n\"'[]")) {
    const auto architecture = Architecture::parse(word);
    if (architecture && std::ranges::count(list.named, *architecture) == 0)
      list.named.push_back(*architecture);
    else if (word == "native")
      list.word = Word::native;
    else if (word == "all" || word == "all-major")
      list.word = word == "all" ? Word::all : Word::all_major;
    else if (!architecture)
      unknown.push_back(word);
  }
  return unknown;
}

}  // namespace

std::optional<Architecture> Architecture::parse(std::string_view word) {
  auto text = lower_case(word);
  Architecture parsed;
  parsed.wants_ptx = remove_suffix(text, "+ptx");
  parsed.only_code = remove_suffix(text, "-real");
  parsed.only_ptx = remove_suffix(text, "-virtual");
  if (remove_prefix(text, "compute_")) parsed.only_ptx = true;
  if (!remove_prefix(text, "sm_")) remove_prefix(text, "sm");
  for (const auto* suffix : {"a", "f"}) {
    if (parsed.suffix.empty() && remove_suffix(text, suffix)) parsed.suffix = suffix;
  }
  if (text.size() > 2 && text[text.size() - 2] == '.') text.erase(text.size() - 2, 1);

  const auto number = text.size() <= 3 ? parse_number(text) : std::nullopt;
  if (!number || (parsed.only_code && parsed.only_ptx)) return std::nullopt;
  parsed.number = static_cast<unsigned>(*number);
  if (parsed.number < first_of_three_digits && support_of(parsed.number) == nullptr)
    return std::nullopt;
  if (parsed.number >= first_implausible) return std::nullopt;
  if (parsed.suffix == "a" && parsed.number < 90) return std::nullopt;
  if (parsed.suffix == "f" && parsed.number < 100) return std::nullopt;
  return parsed;
}

std::string Architecture::name() const { return fmt::format("sm_{}{}", number, suffix); }

ArchitectureList ArchitectureList::parse(std::string_view text) {
  ArchitectureList list{.spelling = std::string(trim(text))};
  const auto unknown = read_into(list, text);
  if (!unknown.empty())
    throw Error(ErrorKind::request, in_quotes(unknown.front()) + " is no GPU architecture",
                "write it as 80,90, sm_90a, 8.6+PTX, native, all or all-major");
  return list;
}

ArchitectureList ArchitectureList::parse_leniently(std::string_view text) {
  ArchitectureList list;
  read_into(list, text);
  return list;
}

Architectures ArchitectureList::in(const Version& release) const {
  if (word != Word::all && word != Word::all_major) return with_families_spelt_out(named, release);
  Architectures all;
  for (const auto& support : supports) {
    const Architecture next{.number = support.architecture, .only_code = true};
    const bool is_major = all.empty() || next.number % 10 == 0;
    if (lines_for(next).has(release) && (word == Word::all || is_major)) all.push_back(next);
  }
  // nvcc keeps PTX for the newest major.
  const auto newest_major = all.back().number / 10 * 10;
  *std::ranges::find(all, newest_major, &Architecture::number) = {.number = newest_major,
                                                                  .wants_ptx = true};
  std::ranges::copy(with_families_spelt_out(named, release), std::back_inserter(all));
  return all;
}

bool Lines::has(const Version& release) const {
  return (!oldest || *oldest <= release.line()) && (!newest || release.line() <= *newest);
}

bool Lines::is_empty() const {
  // minictk has no release before that.
  return newest && *newest < std::max(oldest.value_or(Version()), Version::of({11, 4}));
}

Lines Lines::shared_with(const Lines& other) const {
  auto shared = *this;
  if (other.oldest && (!oldest || *other.oldest > *oldest)) shared.oldest = other.oldest;
  if (other.newest && (!newest || *other.newest < *newest)) shared.newest = other.newest;
  return shared;
}

std::string Lines::text() const {
  if (oldest && oldest == newest) return "CUDA " + oldest->label();
  if (oldest && newest) return fmt::format("CUDA {} to {}", oldest->label(), newest->label());
  if (oldest) return fmt::format("CUDA {} and later", oldest->label());
  return newest ? fmt::format("CUDA {} and earlier", newest->label()) : "every CUDA";
}

std::string Lines::example() const {
  if (newest) return newest->label();
  return oldest ? oldest->label() : "latest";
}

Lines lines_for(const Architecture& architecture) {
  const auto* support = support_of(architecture.number);
  if (support == nullptr) return {};
  Lines lines{numbered_line(support->first), numbered_line(support->last)};
  if (architecture.suffix == "a") return lines.shared_with({Version::of({12, 0})});
  if (architecture.suffix == "f") return lines.shared_with({Version::of({12, 9})});
  return lines;
}

std::vector<std::pair<std::string, std::string>> variables_for(const Architectures& architectures) {
  if (architectures.empty()) return {};
  Strings cmake;
  Strings torch;
  for (const auto& one : architectures) {
    cmake.push_back(fmt::format("{}{}", one.number, one.suffix));
    if (one.only_code && !one.wants_ptx) cmake.back() += "-real";
    if (one.only_ptx) cmake.back() += "-virtual";
    const auto known = as_torch_takes_it(one);
    const auto word = fmt::format("{}.{}{}{}", known.number / 10, known.number % 10, known.suffix,
                                  one.wants_ptx || one.only_ptx ? "+PTX" : "");
    if (!contains(torch, word)) torch.push_back(word);
  }
  // It takes one number, and builds PTX, which every later GPU runs too.
  const auto oldest = std::ranges::min(architectures, {}, &Architecture::number).number;
  return {{"CUDAARCHS", join(cmake, ";")},
          {"TORCH_CUDA_ARCH_LIST", join(torch, ";")},
          {"CUDA_COMPUTE_CAP", std::to_string(oldest)}};
}

Architectures default_architectures(const Version& release) {
  // CMake gives 80 its PTX too. A superbuild that passes the list on unquoted keeps only that one.
  Architectures all{{80}, {90}};
  if (!lines_for(all.back()).has(release)) all.pop_back();
  all.back().wants_ptx = true;
  return all;
}

}  // namespace minictk::cuda
