#include "minictk/detect/planned_torch.hpp"

#include <algorithm>

#include "minictk/base/limits.hpp"
#include "minictk/detect/package_lists.hpp"
#include "minictk/detect/readers.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

using Line = std::optional<cuda::Version>;

// 12.8 for "cu128" after the mark.
Line line_after(std::string_view text, std::string_view mark) {
  const auto number = number_after(text, mark).value_or(0);
  return number >= 110 && number <= 999 ? Line(cuda::Version::of({number / 10, number % 10}))
                                        : std::nullopt;
}

// A lock of 2 MB takes 50 ms to parse, at every start. Each package's table is valid TOML by
// itself, so those that name neither torch nor the runtime are left out.
std::string packages_worth_parsing(std::string_view lock) {
  const auto* header = contains(lock, "\n[[package]]") ? "\n[[package]]" : "\n[[packages]]";
  std::string kept;
  while (!lock.empty()) {
    const auto package = lock.substr(0, std::min(lock.find(header), lock.size()) + 1);
    if (contains(package, "torch") || contains(package, "nvidia-cuda-runtime")) kept += package;
    lock.remove_prefix(package.size());
  }
  return kept;
}

// From an index's address, or from a version of torch's such as 2.8.0+cu128.
Line line_in_requirement(std::string_view text, bool is_of_torch) {
  Line newest;
  for (const auto* mark : {"/whl/cu", "/nightly/cu", "/test/cu"})
    newest = std::max(newest, line_after(text, mark));
  return is_of_torch || contains(text, "torch") ? std::max(newest, line_after(text, "+cu"))
                                                : newest;
}

// Each installer has keys of its own for these, so every string counts.
Line line_in_value(const toml::node& value, bool is_of_torch) {
  Line newest;
  if (const auto* table = value.as_table()) {
    for (const auto& [key, item] : *table)
      newest = std::max(newest, line_in_value(item, is_of_torch || contains(key.str(), "torch")));
  } else if (const auto* array = value.as_array()) {
    for (const auto& item : *array) newest = std::max(newest, line_in_value(item, is_of_torch));
  } else {
    const auto text = value.value_or(std::string_view());
    // As torch-backend = "cu128".
    if (is_of_torch && text.starts_with("cu")) newest = line_after(text, "cu");
    newest = std::max(newest, line_in_requirement(text, is_of_torch));
  }
  return newest;
}

std::optional<PlannedTorch> planned_in(const Path& folder) {
  for (const auto* name : {"uv.lock", "pylock.toml"}) {
    if (os::info(folder / name).value_or(os::FileInfo()).type != os::FileInfo::Type::file) continue;
    const auto text = os::read_file(folder / name, limits::document_bytes).value_or("");
    if (const auto line = torchs_cuda_in_lock(text)) return PlannedTorch{*line, name};
  }
  auto names = os::list_folder(folder);
  std::ranges::sort(names);
  for (const auto& name : names) {
    const auto language = language_of(name);
    if (language != Language::pyproject && language != Language::requirements) continue;
    const auto text = read_source(folder / name);
    const auto line = language == Language::pyproject ? torchs_cuda_in_pyproject(text)
                                                      : torchs_cuda_in_requirements(text);
    if (line) return PlannedTorch{*line, name};
  }
  return std::nullopt;
}

}  // namespace

Line torchs_cuda_in_lock(std::string_view text) {
  // As pylock.toml and uv.lock call the list.
  const auto lock = try_parse_toml(packages_worth_parsing(text)).value_or(toml::table());
  const auto* packages = lock[lock.contains("packages") ? "packages" : "package"].as_array();
  if (packages == nullptr) return std::nullopt;

  Line of_torch;
  Line of_runtime;
  bool has_torch = false;
  for (const auto& package : *packages) {
    const auto name = TomlView(package)["name"].value_or(std::string_view());
    const auto version = TomlView(package)["version"].value_or(std::string_view());
    has_torch |= name == "torch";
    if (name == "torch") of_torch = std::max(of_torch, line_after(version, "+cu"));
    // The usual index has no mark in torch's version, but torch pins this package.
    const auto runtime =
        name.starts_with("nvidia-cuda-runtime") ? cuda::Version::parse(version) : std::nullopt;
    if (runtime) of_runtime = std::max(of_runtime, Line(runtime->line()));
  }
  if (!has_torch) return std::nullopt;
  return of_torch ? of_torch : of_runtime;
}

Line torchs_cuda_in_pyproject(std::string_view text) {
  return line_in_value(try_parse_toml(text).value_or(toml::table()), false);
}

Line torchs_cuda_in_requirements(std::string_view text) {
  Line newest;
  for (const auto& line : code_lines(text, Language::requirements))
    newest = std::max(newest, line_in_requirement(line, false));
  return newest;
}

std::optional<PlannedTorch> find_planned_torch(const Path& start) {
  for (auto folder = start;; folder = folder.parent()) {
    try {
      if (auto planned = planned_in(folder)) return planned;
    } catch (const os::Denied&) {
      return std::nullopt;
    }
    if (os::is_visible(folder / ".git") || folder.parent() == folder) return std::nullopt;
  }
}

}  // namespace minictk::detect
