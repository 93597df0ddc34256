#include "minictk/archive/libraries.hpp"

#include <archive.h>
#include <lzma.h>
#include <zstd.h>

namespace minictk::archive {

Strings library_versions() {
  return {std::string("liblzma ") + lzma_version_string(), archive_version_string(),
          std::string("zstd ") + ZSTD_versionString(), "ISA-L " MINICTK_ISAL_VERSION};
}

}  // namespace minictk::archive
