// What a scan leaves in the cache. A path may hold any byte but NUL, so NUL ends each record. A
// record's first letter says what it is, and the first record is a hash of the rest.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "minictk/base/digest.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/detect/binaries.hpp"
#include "minictk/detect/fingerprint.hpp"

namespace minictk::detect {
namespace {

constexpr std::size_t fingerprint_digits = 16;

// With the version, since a later one may know more sonames.
std::string checksum_of(std::string_view records) {
  return fmt::format("{} {:016x}", MINICTK_VERSION, content_hash(records));
}

void read_record(char kind, const std::string& text, Binaries& binaries) {
  switch (kind) {
    case 'S':
      binaries.fingerprints.emplace_hint(
          binaries.fingerprints.end(), text.substr(fingerprint_digits),
          parse_number(text.substr(0, fingerprint_digits), 16).value_or(0));
      break;
    case 'W': binaries.wheels.push_back(text); break;
    case 'T': binaries.has_framework = true; break;
    case 'U': binaries.unread.push_back(text); break;
    case 'P': binaries.packages.push_back({text}); break;
    case 'Q': binaries.packages.back().requirements.push_back(text); break;
    case 'L': binaries.packages.back().libraries.push_back(text); break;
    case 'i': binaries.files.back().elf.is_path_inherited = true; break;
    case 's': binaries.files.back().elf.is_library = false; break;
    case 'F': binaries.files.push_back({Path(text)}); break;
    case 'x': binaries.files.back().is_named = true; break;
    case 'a': binaries.files.back().elf.architecture = text; break;
    case 'd': binaries.files.back().elf.needed.push_back(text); break;
    case 'r': binaries.files.back().elf.search_path.push_back(text); break;
    default: binaries.files.back().elf.named.push_back(text); break;
  }
}

}  // namespace

bool Binaries::is_current(unsigned threads) const {
  // Another user may be allowed to read what this one was not.
  if (fingerprints.empty() || !unread.empty()) return false;
  std::vector<const decltype(fingerprints)::value_type*> noted;
  noted.reserve(fingerprints.size());
  for (const auto& one : fingerprints) noted.push_back(&one);
  constexpr std::size_t worth_a_thread = 200;
  std::atomic<bool> has_changed = false;
  for_each_parallel(noted.size(), noted.size() < worth_a_thread ? 1 : threads, [&](std::size_t i) {
    const auto& [path, fingerprint] = *noted[i];
    if (!has_changed && (fingerprint == 0 || fingerprint != fingerprint_of(Path(path))))
      has_changed = true;
  });
  return !has_changed;
}

std::string Binaries::to_text() const {
  std::string records;
  const auto write = [&](char kind, const Strings& texts) {
    for (const auto& text : texts) records.append(1, kind).append(text).append(1, '\0');
  };
  for (const auto& [path, fingerprint] : fingerprints)
    write('S', {fmt::format("{:016x}{}", fingerprint, path)});
  write('W', wheels);
  write('U', unread);
  for (const auto& package : packages) {
    write('P', {package.name});
    write('Q', package.requirements);
    write('L', package.libraries);
  }
  if (has_framework) write('T', {""});
  for (const auto& file : files) {
    write('F', {file.path.text()});
    if (file.is_named) write('x', {""});
    if (file.elf.is_path_inherited) write('i', {""});
    if (!file.elf.is_library) write('s', {""});
    write('a', {file.elf.architecture});
    write('d', file.elf.needed);
    write('r', file.elf.search_path);
    write('n', file.elf.named);
  }
  return checksum_of(records).append(1, '\0').append(records);
}

std::optional<Binaries> Binaries::parse(std::string_view text) {
  const auto first_end = text.find('\0');
  if (first_end == std::string_view::npos) return std::nullopt;
  const auto records = text.substr(first_end + 1);
  if (text.substr(0, first_end) != checksum_of(records)) return std::nullopt;
  Binaries binaries;
  for (const auto& record : split(records, std::string_view("\0", 1))) {
    const bool is_of_a_file = record.front() >= 'a';
    const bool is_of_a_package = record.front() == 'Q' || record.front() == 'L';
    if ((is_of_a_file && binaries.files.empty()) ||
        (is_of_a_package && binaries.packages.empty()) ||
        (record.front() == 'S' && record.size() <= fingerprint_digits))
      return std::nullopt;
    read_record(record.front(), record.substr(1), binaries);
  }
  return binaries;
}

}  // namespace minictk::detect
