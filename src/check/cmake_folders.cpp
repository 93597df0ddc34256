#include "minictk/check/cmake_folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::check {
namespace {

constexpr std::size_t most_names = 200;
constexpr std::array toolkit_entries = {"CMAKE_CUDA_COMPILER", "CUDAToolkit_BIN_DIR",
                                        "CUDA_TOOLKIT_ROOT_DIR"};

// The rest of the line that begins with `key`.
std::string after(const std::string& text, const std::string& key) {
  const auto at = ("\n" + text).find("\n" + key);
  if (at == std::string::npos) return "";
  const auto start = at + key.size();
  return text.substr(start, text.find_first_of("\r\n", start) - start);
}

std::string entry_of(const std::string& cache, const std::string& name) {
  const auto typed = after(cache, name + ":");
  const auto value = typed.substr(typed.find('=') + 1);
  return value.ends_with("NOTFOUND") ? "" : value;
}

std::optional<std::string> other_root(const std::string& cache, const Path& root) {
  const auto ours = (os::real_path(root).value_or(root) / "").text();
  for (const std::string name : toolkit_entries) {
    auto value = entry_of(cache, name);
    if (!contains(value, "/") ||
        (name == "CMAKE_CUDA_COMPILER" && !name_of(value).starts_with("nvcc")))
      continue;
    const auto path = os::absolute(value);
    const auto is_ours = [&](const Path& folder) { return (folder / "").text().starts_with(ours); };
    if (!is_ours(os::real_path(path).value_or(path)) &&
        !(path / "").text().starts_with((root / "").text()))
      return value;
  }
  return std::nullopt;
}

std::optional<std::string> other_release(const Path& folder, const std::string& cache,
                                         const cuda::Version& cuda) {
  // The first is as "[/cuda/include][v12.9.86()]".
  auto words = split(entry_of(cache, "FIND_PACKAGE_MESSAGE_DETAILS_CUDAToolkit"), "[]v(");
  const auto cmake = fmt::format("{}.{}.", entry_of(cache, "CMAKE_CACHE_MAJOR_VERSION"),
                                 entry_of(cache, "CMAKE_CACHE_MINOR_VERSION"));
  for (const auto& name : os::list_folder(folder / "CMakeFiles")) {
    if (cmake != ".." && !name.starts_with(cmake)) continue;
    const auto text = os::read_file(folder / "CMakeFiles" / name / "CMakeCUDACompiler.cmake",
                                    limits::source_bytes)
                          .value_or("");
    if (contains(after(text, "set(CMAKE_CUDA_COMPILER_ID "), "Clang")) continue;
    for (auto& word : split(after(text, "set(CMAKE_CUDA_COMPILER_VERSION "), "\")"))
      words.push_back(std::move(word));
  }
  for (const auto& word : words) {
    const auto version = cuda::Version::parse(word);
    if (version && version->size() == 3 && version->line() != cuda.line())
      return "CUDA " + version->line().label();
  }
  return std::nullopt;
}

// CMake reads LDFLAGS at the first configure alone.
bool misses_the_stubs(const std::string& cache, const cuda::Tree& tree) {
  const bool uses_cuda = std::ranges::any_of(
      toolkit_entries, [&](const char* name) { return !entry_of(cache, name).empty(); });
  return uses_cuda && tree.has_only_stubs() && !tree.platform.is_windows() &&
         !contains(entry_of(cache, "CMAKE_EXE_LINKER_FLAGS"), toolkit::link_stubs_folder);
}

Strings names_in(const Path& folder) {
  try {
    return os::list_folder(folder);
  } catch (const Error&) {
    return {};
  }
}

std::vector<Path> folders_to_look_at(const Path& start, const Strings& command) {
  for (std::size_t i = 1; i < command.size(); ++i) {
    if (contains({"-B", "--build", "-C"}, command[i - 1])) return {os::absolute(command[i])};
    if (command[i].starts_with("-B") && command[i] != "-B" && contains(command.front(), "cmake"))
      return {os::absolute(command[i].substr(2))};
  }
  std::vector<Path> folders{start};
  for (const auto& parent : {start, start / "build", start / "out/build"}) {
    const auto names = names_in(parent);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (i < most_names || contains(names[i], "build")) folders.push_back(parent / names[i]);
    }
  }
  return folders;
}

}  // namespace

Checks check_cmake_folders(const toolkit::Toolkit& toolkit, const Path& start,
                           const Strings& command) {
  Checks checks;
  if (contains(command, "--fresh") || !toolkit.tree.is_for_builds()) return checks;
  for (const auto& folder : folders_to_look_at(start, command)) {
    try {
      const auto file = folder / "CMakeCache.txt";
      if (os::info(file).value_or(os::FileInfo()).type != os::FileInfo::Type::file) continue;
      const auto cache = os::read_file(file, limits::document_bytes).value_or("");
      auto other = other_root(cache, toolkit.root);
      if (!other) other = other_release(folder, cache, toolkit.tree.version);
      if (other) {
        checks.push_back(
            {"cmake", Check::Status::warning,
             fmt::format("{} was configured with {}, which CMake will mix with this toolkit",
                         os::native(folder), in_quotes(*other)),
             "configure it again with `cmake --fresh`, or remove it"});
      } else if (misses_the_stubs(cache, toolkit.tree)) {
        checks.push_back(
            {"cmake", Check::Status::warning,
             os::native(folder) + " was configured without this toolkit's LDFLAGS, so no "
                                  "program links over a library that uses a stub",
             "configure it again with `cmake --fresh`, or add $LDFLAGS to CMAKE_EXE_LINKER_FLAGS"});
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nor can CMake read that folder.
    }
  }
  return checks;
}

}  // namespace minictk::check
