#pragma once

#include <string>
#include <vector>

#include "minictk/base/subset.hpp"
#include "minictk/base/text.hpp"

namespace minictk::source::conda {

// The rows of src/source/conda/packages.txt, which explains them.

struct PackageRow {
  struct Part {
    std::string name;
    // The smallest subset that takes it.
    Subset subset = Subset::all;
    bool is_optional = false;
  };

  std::string component;
  std::vector<Part> parts = {};
};

// With the names that the packages have on this platform, such as "linux-64".
std::vector<PackageRow> package_rows(const std::string& subdir);
// Whether conda-forge usually has a package of static libraries for this component.
bool has_static_package(const std::string& component);

// The build embeds it.
std::string_view table_text();

}  // namespace minictk::source::conda
