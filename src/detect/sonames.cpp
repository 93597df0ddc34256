#include "minictk/detect/sonames.hpp"

#include <algorithm>

namespace minictk::detect {

using cuda::Majors;
using cuda::Soname;

Majors span_of(const std::vector<Soname>& choices) {
  auto span = choices.front().majors();
  for (const auto& choice : choices) {
    span.oldest = std::min(span.oldest, choice.majors().oldest);
    span.newest = std::max(span.newest, choice.majors().newest);
  }
  return span;
}

SonameChoices sonames_of(const Elf& elf) {
  SonameChoices by_library;
  for (const auto& name : elf.named) {
    if (const auto soname = Soname::parse(name))
      by_library[std::string(soname->library())].push_back(*soname);
  }
  for (auto& [library, choices] : by_library) {
    if (std::ranges::any_of(choices, &Soname::has_version))
      std::erase_if(choices, [](const Soname& one) { return !one.has_version(); });
  }
  for (const auto& name : elf.needed) {
    if (const auto soname = Soname::parse(name))
      by_library[std::string(soname->library())] = {*soname};
  }
  return by_library;
}

bool names_the_driver(const Elf& elf) {
  const auto is_driver = [](const std::string& name) { return name.starts_with("libcuda.so"); };
  return std::ranges::any_of(elf.needed, is_driver) || std::ranges::any_of(elf.named, is_driver);
}

}  // namespace minictk::detect
