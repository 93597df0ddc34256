#include "minictk/select/cmake_defaults.hpp"

#include <fmt/format.h>

#include "minictk/base/text.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/select/cmake_modes.hpp"
#include "minictk/select/command.hpp"

namespace minictk::select {
namespace {

// The exports of a login node may reach a node with a GPU, which then answers for itself.
// The file runs under the project's policies, and one that it set could leak into the project.
constexpr std::string_view cmake_defaults =
    R"(if(NOT DEFINED ENV{CUDAARCHS})
  if(DEFINED ENV{MINICTK_ACTIVE_CUDAARCHS} AND NOT (EXISTS /dev/nvidiactl AND EXISTS /proc/driver/nvidia/version))
    set(MINICTK_ARCHITECTURES "$ENV{MINICTK_ACTIVE_CUDAARCHS}" CACHE STRING "In place of native")
  endif()
elseif("=$CACHE{CMAKE_CUDA_ARCHITECTURES}" MATCHES "^=(native)?$")
  set(MINICTK_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "In place of native" FORCE)
else()
  set(MINICTK_ARCHITECTURES "$CACHE{CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "In place of native" FORCE)
endif()
if(NOT MINICTK_ARCHITECTURES OR MINICTK_ARCHITECTURES MATCHES "^native$" OR COMMAND minictk_name_the_gpu)
  return()
endif()
function(minictk_tell_once)
  get_property(has_told GLOBAL PROPERTY MINICTK_HAS_TOLD)
  if(NOT has_told)
    message(STATUS "minictk: CUDA architectures ${MINICTK_ARCHITECTURES} in place of native")
  endif()
  set_property(GLOBAL PROPERTY MINICTK_HAS_TOLD TRUE)
endfunction()
function(minictk_name_the_gpu variable access value)
  if(value MATCHES "^native$")
    set(CMAKE_CUDA_ARCHITECTURES "${MINICTK_ARCHITECTURES}" PARENT_SCOPE)
    minictk_tell_once()
  endif()
endfunction()
minictk_name_the_gpu(CMAKE_CUDA_ARCHITECTURES READ_ACCESS "${CMAKE_CUDA_ARCHITECTURES}")
variable_watch(CMAKE_CUDA_ARCHITECTURES minictk_name_the_gpu)
function(minictk_name_the_gpu_of_targets folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(own TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    if(own MATCHES "^native$")
      set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${MINICTK_ARCHITECTURES}")
      minictk_tell_once()
    endif()
  endforeach()
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    minictk_name_the_gpu_of_targets("${subfolder}")
  endforeach()
endfunction()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL minictk_name_the_gpu_of_targets .)
)";

// Each documented variable that names a file for CMake to read may be the build's own. This one is
// a line of the CMakeCUDACompiler.cmake that CMake writes, and is empty unless MSVC is in use.
// Unlike -D, an initial cache draws no warning where CUDA is off. The copy outlives the cache.
// A folder that has its compiler file already gets the line added.
constexpr std::string_view initial_cache =
    R"(if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.24 AND EXISTS "${CMAKE_SOURCE_DIR}/CMakeLists.txt")
  file(COPY "${CMAKE_CURRENT_LIST_DIR}/minictk-native.cmake" DESTINATION "${CMAKE_BINARY_DIR}/CMakeFiles")
  set(SET_MSVC_CUDA_ARCHITECTURE_ID [[include(${CMAKE_CURRENT_LIST_DIR}/../minictk-native.cmake OPTIONAL)]] CACHE INTERNAL "From minictk")
  set(minictk_file "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
  if(EXISTS "${minictk_file}")
    file(STRINGS "${minictk_file}" minictk_line REGEX "minictk-native[.]cmake")
    if(NOT minictk_line)
      file(APPEND "${minictk_file}" "${SET_MSVC_CUDA_ARCHITECTURE_ID}\n")
    endif()
  endif()
endif()
)";

// A project's own default, or its toolchain file's, gives way only to what the user has chosen.
constexpr std::string_view chosen_architectures =
    R"(if(DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
endif()
)";

// It leaves PATH, because the next cmake may be a shim that searches PATH again. dash would drop a
// variable such as CC_x86_64-unknown-linux-gnu, and the function `module`. -p skips BASH_ENV.
constexpr std::string_view launcher = R"(#!/bin/bash -p
IFS=: read -ra minictk_folders <<<"$PATH:"
PATH=
for minictk_folder in "${minictk_folders[@]}"; do
  [ "$minictk_folder/@PROGRAM@" -ef "$0" ] || PATH=$PATH:$minictk_folder
done
PATH=${PATH#:}
for minictk_word in "${@:---help}"; do
  case $minictk_word in @MODES@) exec @PROGRAM@ "$@" ;; esac
done
exec @PROGRAM@ ${MINICTK_ACTIVE_CMAKE_OPTION:+"$MINICTK_ACTIVE_CMAKE_OPTION"} "$@"
)";

}  // namespace

bool may_meet_cmake(const Decision& decision, const cuda::Tree& tree, bool is_cmake_project) {
  const auto& facts = decision.facts;
  return tree.is_for_builds() && tree.has("nvcc") &&
         (is_cmake_project || decision.is_on_demand || !facts.settings.command.empty() ||
          facts.found.detection.cmake_may_ask_the_gpu);
}

bool is_hook_worth_it_for_cmake(const Strings& command, const cuda::Tree& tree,
                                const install::Place& place, bool is_cmake_project) {
  return !tree.target && (names_cmake_or_installer(command) ||
                          (is_cmake_project && place.kind == install::Place::Kind::cache));
}

std::optional<Path> write_initial_cache(const store::Cache& cache, bool are_architectures_chosen) {
  if (!cache.put_among_hooks("minictk-native.cmake", cmake_defaults)) return std::nullopt;
  return are_architectures_chosen
             ? cache.put_among_hooks("chosen.cmake",
                                     fmt::format("{}{}", initial_cache, chosen_architectures))
             : cache.put_among_hooks("default.cmake", initial_cache);
}

std::optional<Path> write_cmake_launcher(const store::Cache& cache) {
  const auto write = [&](const std::string& program, const std::string& modes_with_no_option) {
    const auto text = replace_all(launcher, "@MODES@", modes_with_no_option);
    return cache.put_among_hooks("launcher/" + program, replace_all(text, "@PROGRAM@", program),
                                 true);
  };
  // Scripts look for ctest and cpack beside cmake.
  if (!os::exists(Path("/bin/bash")) || !write("ctest", "*") || !write("cpack", "*"))
    return std::nullopt;
  const auto file =
      write("cmake", replace_all(replace_all(other_cmake_modes, " ", "|"), "?", "[?]"));
  return file ? std::optional(file->parent()) : std::nullopt;
}

}  // namespace minictk::select
