#include "minictk/select/build_defaults.hpp"

#include <fmt/format.h>

#include "minictk/base/digest.hpp"
#include "minictk/base/error.hpp"
#include "minictk/host/system.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::select {
namespace {

constexpr std::string_view cmake_defaults =
    R"(if(NOT DEFINED ENV{CUDAARCHS})
  set(MINICTK_ARCHITECTURES "$ENV{MINICTK_ACTIVE_CUDAARCHS}" CACHE STRING "In place of native")
elseif("$CACHE{CMAKE_CUDA_ARCHITECTURES}" MATCHES "^(native)?$")
  set(MINICTK_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "In place of native" FORCE)
else()
  set(MINICTK_ARCHITECTURES "$CACHE{CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "In place of native" FORCE)
endif()
if(NOT MINICTK_ARCHITECTURES OR MINICTK_ARCHITECTURES STREQUAL "native" OR COMMAND minictk_name_the_gpu)
  return()
endif()
if(CMAKE_CUDA_ARCHITECTURES STREQUAL "native")
  set(CMAKE_CUDA_ARCHITECTURES "${MINICTK_ARCHITECTURES}")
endif()
function(minictk_name_the_gpu variable access value)
  if(value STREQUAL "native")
    set(CMAKE_CUDA_ARCHITECTURES "${MINICTK_ARCHITECTURES}" PARENT_SCOPE)
  endif()
endfunction()
variable_watch(CMAKE_CUDA_ARCHITECTURES minictk_name_the_gpu)
function(minictk_name_the_gpu_of_targets folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(own TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    if("${own}" STREQUAL "native")
      set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${MINICTK_ARCHITECTURES}")
    endif()
  endforeach()
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    minictk_name_the_gpu_of_targets("${subfolder}")
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL minictk_name_the_gpu_of_targets .)
)";

// Of the variables that name a file for CMake to read, this is the one that builds seldom set.
// Unlike -D, an initial cache draws no warning where CUDA is off. The copy outlives the cache.
constexpr std::string_view initial_cache =
    R"(if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.24)
  file(COPY "${CMAKE_CURRENT_LIST_DIR}/minictk-native.cmake" DESTINATION "${CMAKE_BINARY_DIR}/CMakeFiles")
  set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA "${CMAKE_BINARY_DIR}/CMakeFiles/minictk-native.cmake" CACHE FILEPATH "From minictk")
endif()
)";

// A project's own default, or its toolchain file's, gives way only to what the user has chosen.
constexpr std::string_view chosen_architectures =
    R"(if(DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
endif()
)";

// 30 for libstdc++.so.6.0.30.
std::optional<unsigned> age_of(const std::optional<Path>& library) {
  const auto real = library ? os::real_path(*library) : std::nullopt;
  return real ? number_after(real->name(), ".so.6.0.") : std::nullopt;
}

}  // namespace

std::optional<Path> write_initial_cache(const store::Cache& cache, bool are_architectures_chosen) {
  if (!cache.put_among_hooks("minictk-native.cmake", cmake_defaults)) return std::nullopt;
  return are_architectures_chosen
             ? cache.put_among_hooks("chosen.cmake",
                                     fmt::format("{}{}", initial_cache, chosen_architectures))
             : cache.put_among_hooks("default.cmake", initial_cache);
}

std::optional<Path> link_to_older_libstdcxx(const Path& environment, const host::Compiler& compiler,
                                            const os::Variables& variables,
                                            const store::Cache& cache) {
  // A virtual environment may rest on conda's Python.
  const auto python =
      os::real_path(environment / "bin/python").value_or(environment / "bin/python");
  const auto library = python.parent().parent() / "lib/libstdc++.so.6";
  const auto age = age_of(library);
  if (!age || *age >= age_of(host::find_library("libstdc++.so.6", {})).value_or(0))
    return std::nullopt;
  auto folder =
      cache.hooks() /
      fmt::format("libstdc++-{:016x}", content_hash(library.text() + compiler.path.text())) / "lib";
  if (os::exists(folder / "libstdc++.so")) return folder;
  const std::string archive(
      trim(os::capture({compiler.path.text(), "-print-file-name=libstdc++.a"}, variables).output));
  if (!is_absolute(archive)) return std::nullopt;
  try {
    os::make_folders(folder);
    os::replace_symlink("lib", folder + "64");
    os::replace_symlink(library.text(), folder / "libstdc++.so.6");
    os::replace_symlink(archive, folder / "libstdc++-newer.a");
    os::write_file(folder / "libstdc++.so", "GROUP ( libstdc++.so.6 -l:libstdc++-newer.a )\n");
    return folder;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace minictk::select
