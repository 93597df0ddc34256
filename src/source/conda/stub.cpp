#include "minictk/source/conda/stub.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

namespace minictk::source::conda {
namespace {

// Appends each value with the width of its type, lowest byte first.
template <class... Numbers>
void put(std::string& bytes, Numbers... values) {
  const auto put_one = [&](auto value) {
    for (std::size_t i = 0; i < sizeof value; ++i)
      bytes += static_cast<char>(std::uint64_t{value} >> (8 * i));
  };
  (put_one(values), ...);
}

struct ElfSection {
  std::string name;
  std::uint32_t type;
  std::uint64_t flags;
  std::string contents;
  std::uint64_t entry_size = 0;
};

// As the ELF specification numbers them.
constexpr std::uint32_t code_type = 1;
constexpr std::uint32_t strings_type = 3;
constexpr std::uint32_t dynamic_type = 6;
constexpr std::uint32_t symbols_type = 11;
constexpr std::uint64_t in_memory = 2;
constexpr std::uint64_t executable = 4;
constexpr std::uint64_t soname_tag = 14;
constexpr std::uint8_t global_function = 0x12;
constexpr std::uint16_t header_size = 64;
constexpr std::uint64_t symbol_size = 24;

// The places of the first two sections of `stub_library`.
constexpr std::uint16_t code_index = 1;
constexpr std::uint32_t strings_index = 2;

std::string elf_file(std::vector<ElfSection> sections, bool is_for_arm) {
  sections.push_back({".shstrtab", strings_type, 0, std::string(1, '\0')});
  std::vector<std::uint32_t> names;
  for (const auto& section : sections) {
    names.push_back(static_cast<std::uint32_t>(sections.back().contents.size()));
    sections.back().contents += section.name + '\0';
  }
  std::string body;
  std::string table(header_size, '\0');
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const auto& [name, type, flags, contents, entry_size] = sections[i];
    const std::uint64_t offset = header_size + body.size();
    const std::uint32_t link = entry_size > 0 ? strings_index : 0;
    const std::uint32_t first_global = type == symbols_type ? 1 : 0;
    put(table, names[i], type, flags, offset, offset, std::uint64_t{contents.size()}, link,
        first_global, std::uint64_t{8}, entry_size);
    body += contents + std::string(8 - (contents.size() % 8), '\0');
  }
  constexpr std::uint16_t shared_library = 3;
  const std::uint16_t machine = is_for_arm ? 183 : 62;
  const auto count = static_cast<std::uint16_t>(sections.size());
  std::string header("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0", 16);
  // It has no entry point and no segments.
  put(header, shared_library, machine, std::uint32_t{1}, std::uint64_t{0}, std::uint64_t{0},
      std::uint64_t{header_size + body.size()}, std::uint32_t{0}, header_size, std::uint16_t{56},
      std::uint16_t{0}, header_size, static_cast<std::uint16_t>(count + 1), count);
  return header + body + table;
}

}  // namespace

Strings functions_named_in(std::string_view headers, std::string_view start) {
  std::set<std::string> names;
  // A name without a bracket counts too, since a macro may rename a function to it.
  for (auto& word : split(headers, " \t\r\n()*,;.:&'\"`[]{}<>/\\-=#@|!?")) {
    if (std::string_view(word)
            .substr(std::min(word.find_first_not_of('_'), word.size()))
            .starts_with(start))
      names.insert(std::move(word));
  }
  return {names.begin(), names.end()};
}

std::string stub_library(const std::string& soname, const Strings& functions, bool is_for_arm) {
  auto strings = '\0' + soname + '\0';
  std::string symbols(symbol_size, '\0');
  for (const auto& function : functions) {
    put(symbols, static_cast<std::uint32_t>(strings.size()), global_function, std::uint8_t{0},
        code_index, std::uint64_t{header_size}, std::uint64_t{0});
    strings += function + '\0';
  }
  std::string dynamic;
  put(dynamic, soname_tag, std::uint64_t{1}, std::uint64_t{0}, std::uint64_t{0});
  return elf_file({{".text", code_type, in_memory | executable, std::string(8, '\0')},
                   {".dynstr", strings_type, in_memory, strings},
                   {".dynsym", symbols_type, in_memory, symbols, symbol_size},
                   {".dynamic", dynamic_type, in_memory, dynamic, 16}},
                  is_for_arm);
}

}  // namespace minictk::source::conda
