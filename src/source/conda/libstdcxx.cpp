#include "minictk/source/conda/libstdcxx.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "minictk/archive/little_endian.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/file.hpp"

namespace minictk::source::conda {
namespace {

using archive::little_endian;

// No older name is longer than the one whose place it takes.
struct Twin {
  std::string_view version;
  std::string_view symbol;
  std::string_view older_version;
  std::string_view older_symbol;
};

constexpr std::string_view condition_wait =
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE";

constexpr auto twins = std::to_array<Twin>({
    // It marks the exception as caught, and then calls std::terminate.
    {"CXXABI_1.3.15", "__cxa_call_terminate", "GLIBCXX_3.4", "_ZSt9terminatev"},
    {"GLIBCXX_3.4.29", "_ZSt28__throw_bad_array_new_lengthv", "CXXABI_1.3.8",
     "__cxa_throw_bad_array_new_length"},
    // The newer one also lets a thread be cancelled while it waits.
    {"GLIBCXX_3.4.30", condition_wait, "GLIBCXX_3.4.11", condition_wait},
});

struct Section {
  std::uint64_t offset = 0;
  std::string bytes = {};
  std::uint64_t link = 0;
};

// As the loader hashes a version's name.
std::uint32_t elf_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4U) + static_cast<unsigned char>(letter);
    hash = (hash ^ ((hash & 0xf0000000U) >> 24U)) & 0x0fffffffU;
  }
  return hash;
}

class Library {
 public:
  explicit Library(const ReadBytes& read) : read_(read) {
    const auto header = read(0, 64);
    if (!header.starts_with("\177ELF\2\1")) throw archive::malformed("it is no such library");
    headers_ = read(little_endian(header, 0x28, 8), little_endian(header, 0x3c, 2) * header_size);
    symbols_ = section_of_type(11);
    versions_ = section_of_type(0x6fffffff);
    needs_ = section_of_type(0x6ffffffe);
    names_ = section_at(symbols_.link * header_size);
  }

  std::vector<Patch> patches() const {
    std::vector<Patch> patches;
    // Each needed file has a chain of versions. Both kinds of record are 16 bytes.
    for (const auto file : chain_from(0)) {
      if (name_at(little_endian(needs_.bytes, file + 4, 4)) != "libstdc++.so.6") continue;
      for (const auto version : chain_from(file + little_endian(needs_.bytes, file + 8, 4)))
        add_patches_of(version, patches);
    }
    return patches;
  }

 private:
  static constexpr std::uint64_t header_size = 64;
  static constexpr std::uint64_t symbol_size = 24;

  Section section_at(std::uint64_t at) const {
    const auto offset = little_endian(headers_, at + 24, 8);
    const auto size =
        std::min<std::uint64_t>(little_endian(headers_, at + 32, 8), limits::document_bytes);
    return {offset, read_(offset, size), little_endian(headers_, at + 40, 4)};
  }

  Section section_of_type(std::uint64_t type) const {
    std::uint64_t at = 0;
    while (little_endian(headers_, at + 4, 4) != type) at += header_size;
    return section_at(at);
  }

  std::vector<std::uint64_t> chain_from(std::uint64_t first) const {
    constexpr std::size_t longest = 100;
    std::vector<std::uint64_t> records{first};
    while (records.size() < longest) {
      const auto step = little_endian(needs_.bytes, records.back() + 12, 4);
      if (step == 0) break;
      records.push_back(records.back() + step);
    }
    return records;
  }

  std::string_view name_at(std::uint64_t offset) const {
    const auto rest =
        std::string_view(names_.bytes).substr(std::min<std::uint64_t>(offset, names_.bytes.size()));
    return rest.substr(0, rest.find('\0'));
  }

  // A linker may let one name be the end of another.
  std::optional<Patch> renaming(std::uint64_t offset, std::string_view name) const {
    const auto end = offset + name_at(offset).size();
    for (std::uint64_t at = 0; at + symbol_size <= symbols_.bytes.size(); at += symbol_size) {
      const auto other = little_endian(symbols_.bytes, at, 4);
      if (other != offset && other < end && other + name_at(other).size() > offset)
        return std::nullopt;
    }
    return Patch{names_.offset + offset, std::string(name) + '\0'};
  }

  void add_patches_of(std::uint64_t record, std::vector<Patch>& patches) const {
    const auto version_name = little_endian(needs_.bytes, record + 8, 4);
    const auto twin = std::ranges::find(std::span(twins), name_at(version_name), &Twin::version);
    if (twin == std::span(twins).end()) return;

    const auto index = little_endian(needs_.bytes, record + 6, 2);
    std::vector<std::uint64_t> users;
    for (std::uint64_t i = 0; i < versions_.bytes.size() / 2; ++i) {
      if (little_endian(versions_.bytes, 2 * i, 2) == index)
        users.push_back(little_endian(symbols_.bytes, i * symbol_size, 4));
    }
    if (users.size() != 1 || name_at(users.front()) != twin->symbol) return;
    const auto symbol = renaming(users.front(), twin->older_symbol);
    const auto version = renaming(version_name, twin->older_version);
    if (!symbol || !version) return;

    std::string hash;
    archive::append_little_endian(hash, elf_hash(twin->older_version), 4);
    patches.insert(patches.end(), {*symbol, *version, {needs_.offset + record, hash}});
  }

  const ReadBytes& read_;
  std::string headers_;
  Section symbols_;
  Section versions_;
  Section needs_;
  Section names_;
};

}  // namespace

std::vector<Patch> patches_for_older_libstdcxx(const ReadBytes& read) {
  try {
    return Library(read).patches();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::untrusted) throw;
    return {};
  }
}

void fit_to_older_libstdcxx(const Path& library) {
  const auto file = os::File::open(library);
  const auto patches = patches_for_older_libstdcxx([&](std::uint64_t offset, std::uint64_t size) {
    std::string bytes(offset < file.size() ? std::min(size, file.size() - offset) : 0, '\0');
    if (!bytes.empty()) bytes.resize(file.read(offset, bytes));
    return bytes;
  });
  if (patches.empty()) return;
  const auto writable = os::File::open_or_create(library);
  for (const auto& [offset, bytes] : patches) writable.write(offset, bytes);
}

}  // namespace minictk::source::conda
