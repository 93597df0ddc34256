#pragma once

#include "minictk/detect/elf.hpp"

namespace minictk::detect {

// A shared library for x86-64 with no sections: one segment that holds all, and a dynamic one.
inline std::string elf_with(const Strings& needed, const std::string& data,
                            const std::string& runpath = "") {
  const auto number = [](std::uint64_t value, std::size_t width) {
    std::string bytes;
    for (std::size_t i = 0; i < width; ++i, value >>= 8U) bytes += static_cast<char>(value & 255U);
    return bytes;
  };
  constexpr std::size_t names_at = 64 + (2 * 56);
  std::string names(1, '\0');
  auto dynamic = number(5, 8) + number(names_at, 8);
  const auto add = [&](unsigned tag, const std::string& text) {
    dynamic += number(tag, 8) + number(names.size(), 8);
    names += text + '\0';
  };
  for (const auto& name : needed) add(1, name);
  if (!runpath.empty()) add(29, runpath);
  const auto segment = [&](unsigned type, std::size_t offset, std::size_t size) {
    return number(type, 8) + number(offset, 8) + number(offset, 8) + number(0, 8) +
           number(size, 8) + number(size, 8) + number(0, 8);
  };
  const auto header = "\177ELF\2\1" + std::string(10, '\0') + number(3, 2) + number(62, 2) +
                      std::string(12, '\0') + number(64, 8) + std::string(14, '\0') +
                      number(56, 2) + number(2, 2) + std::string(6, '\0');
  const auto body = names + dynamic + data;
  return header + segment(1, 0, names_at + body.size()) +
         segment(2, names_at + names.size(), dynamic.size()) + body;
}

inline std::optional<Elf> read_elf_in(std::string_view bytes) {
  const auto read = [&](std::uint64_t at, std::span<char> buffer) {
    return at > bytes.size() ? 0 : bytes.copy(buffer.data(), buffer.size(), at);
  };
  return read_elf(read, bytes.size());
}

}  // namespace minictk::detect
