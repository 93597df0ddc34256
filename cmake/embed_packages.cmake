# Writes the table of conda-forge's packages into a source file, whose path it leaves in
# embedded_packages.
set(table "${PROJECT_SOURCE_DIR}/src/source/conda/packages.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
file(READ "${table}" table_text)
set(embedded_packages "${PROJECT_BINARY_DIR}/embedded_packages.cpp")
file(CONFIGURE OUTPUT "${embedded_packages}" @ONLY CONTENT [[
#include "minictk/source/conda/table.hpp"
std::string_view minictk::source::conda::table_text() { return R"table(@table_text@)table"; }
]])
