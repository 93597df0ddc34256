#pragma once

#include <vector>

#include "minictk/archive/input.hpp"
#include "minictk/archive/writer.hpp"

namespace minictk::archive {

struct ZipMember {
  Header header;
  bool is_deflated = false;
  std::uint32_t crc = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t header_offset = 0;
};

// Reads the central directory, Zip64 included. libarchive was rejected here because it keeps the
// deflated bytes to itself, and its zlib inflates at less than half the speed of ISA-L.
std::vector<ZipMember> read_zip_directory(Input& zip);
std::uint64_t find_zip_data(Input& zip, const ZipMember& member);

}  // namespace minictk::archive
