// Reads what an ELF file says that it loads. The file is hostile: no offset or count in it is
// believed, no byte is searched twice, and memory does not grow with its size.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "minictk/base/text.hpp"

namespace minictk::detect {

struct Elf {
  // As `os::architecture` names it; empty for one that CUDA does not run on.
  std::string architecture = {};
  // DT_NEEDED.
  Strings needed = {};
  // DT_RUNPATH, or else DT_RPATH, with $ORIGIN as it is written.
  Strings search_path = {};
  // The other sonames of CUDA and of its driver among its strings, as dlopen would get them.
  Strings named = {};
  // It is DT_RPATH, which also serves the libraries that this file loads.
  bool is_path_inherited = false;
  // The loader takes no program and no file of debugging symbols for one.
  bool is_library = true;

  bool operator==(const Elf&) const = default;
};

// Fills the buffer from that offset, and says how many bytes there were.
using ReadAt = std::function<std::size_t(std::uint64_t, std::span<char>)>;

// Nothing if it is no ELF file. Throws ErrorKind::untrusted if it is a damaged one.
std::optional<Elf> read_elf(const ReadAt& read, std::uint64_t size);

// By a file's first 64 bytes. The loader passes over such a file, and searches on.
bool is_for_another_machine(std::string_view start, const std::string& architecture);

// The names in `bytes` that `Elf::named` holds.
Strings sonames_in(std::string_view bytes);

}  // namespace minictk::detect
