#pragma once

#include <cstddef>
#include <cstdint>

// Input past these is refused. docs/guarantees.md states each beside the largest real value.
namespace minictk::limits {

constexpr std::uint64_t mebibyte = 1U << 20U;
constexpr std::uint64_t document_bytes = 16 * mebibyte;
constexpr int document_nesting = 32;
constexpr std::size_t toml_dots_a_line = 256;
constexpr std::size_t manifest_archives = 5000;
constexpr std::size_t manifest_word_bytes = 100;
constexpr std::size_t listed_releases = 1000;
constexpr std::size_t members = 200'000;
constexpr std::size_t path_bytes = 1024;
constexpr std::size_t path_depth = 64;
// Of a path with all the links on its way.
constexpr std::size_t link_steps = 128;
constexpr std::uint64_t unpacked_bytes = 32 * mebibyte * 1024;
constexpr std::uint64_t expansion_ratio = 100;
constexpr std::uint64_t expansion_allowance = 4096 * mebibyte;
constexpr std::uint64_t xz_dictionary_bytes = 64 * mebibyte;
constexpr std::uint64_t xz_blocks = 100'000;
constexpr std::uint64_t xz_index_bytes = mebibyte;
// Detection reads this much of each file.
constexpr std::uint64_t source_bytes = mebibyte;
// Of --for: the files beneath its paths; the libraries that one names; the data searched in one.
constexpr std::size_t scanned_files = 2'000'000;
constexpr std::size_t names_in_a_binary = 1024;
constexpr std::uint64_t data_in_a_binary = 4096 * mebibyte;

constexpr long redirects = 10;
// Slower than this for a whole time-out is as bad as a stall.
constexpr std::uint64_t least_bytes_a_second = 1024;

}  // namespace minictk::limits
