#include "minictk/detect/planned_torch.hpp"

#include <algorithm>

#include "minictk/base/limits.hpp"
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

std::optional<PlannedTorch> planned_in(const Path& folder) {
  for (const auto* name : {"uv.lock", "pylock.toml"}) {
    if (os::info(folder / name).value_or(os::FileInfo()).type != os::FileInfo::Type::file) continue;
    const auto text = os::read_file(folder / name, limits::document_bytes).value_or("");
    if (const auto line = torchs_cuda_in_lock(text)) return PlannedTorch{*line, name};
  }
  auto names = os::list_folder(folder);
  std::ranges::sort(names);
  for (const auto& name : names) {
    if (language_of(name) != Language::python_packages) continue;
    if (const auto line = torchs_cuda_in_requirements(read_source(folder / name)))
      return PlannedTorch{*line, name};
  }
  return std::nullopt;
}

}  // namespace

Line torchs_cuda_in_lock(std::string_view text) {
  Line of_torch;
  Line of_runtime;
  bool has_torch = false;
  std::string package;
  for (const auto& line : split(text, "\r\n")) {
    if (!line.starts_with("name") && !line.starts_with("version")) continue;
    const auto words = split(line, " =\"'");
    if (words.size() != 2) continue;
    if (words[0] == "name") package = words[1];
    has_torch |= package == "torch";
    if (words[0] != "version") continue;
    if (package == "torch") of_torch = std::max(of_torch, line_after(words[1], "+cu"));
    // The usual index has no mark in torch's version, but torch pins this package.
    const auto runtime =
        package.starts_with("nvidia-cuda-runtime") ? cuda::Version::parse(words[1]) : std::nullopt;
    if (runtime) of_runtime = std::max(of_runtime, Line(runtime->line()));
  }
  if (!has_torch) return std::nullopt;
  return of_torch ? of_torch : of_runtime;
}

Line torchs_cuda_in_requirements(std::string_view text) {
  Line newest;
  for (const auto& line : code_lines(text, Language::python_packages)) {
    for (const auto* mark : {"/whl/cu", "/nightly/cu", "/test/cu"})
      newest = std::max(newest, line_after(line, mark));
    if (contains(line, "torch"))
      newest = std::max({newest, line_after(line, "+cu"), line_after(line, "\"cu")});
  }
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
