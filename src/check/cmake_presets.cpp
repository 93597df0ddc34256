#include "minictk/check/cmake_presets.hpp"

#include "minictk/base/json.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::check {
namespace {

Json presets_in(const Path& sources, const char* kind) {
  auto presets = Json::array();
  for (const auto* name : {"CMakeUserPresets.json", "CMakePresets.json"}) {
    const auto text = os::read_file(sources / name, limits::document_bytes);
    const auto file = parse_json(text.value_or("{}"), name, ErrorKind::request);
    for (const auto& preset : file.is_object() ? file.value(kind, Json()) : Json())
      presets.push_back(preset);
  }
  return presets;
}

// Its own, or the first that it inherits.
std::string member_of(const Json& presets, const std::string& name, const char* key,
                      int depth = 0) {
  constexpr int deepest = 4;
  for (const auto& preset : presets) {
    if (string_member(preset, "name") != name) continue;
    auto value = string_member(preset, key);
    // A lone name is a list of one.
    for (const auto& parent : preset.is_object() ? preset.value("inherits", Json()) : Json()) {
      if (value.empty() && parent.is_string() && depth < deepest)
        value = member_of(presets, parent.get<std::string>(), key, depth + 1);
    }
    return value;
  }
  return "";
}

}  // namespace

std::optional<Path> folder_of_preset(const Path& sources, const std::string& name,
                                     bool is_for_building) {
  const auto configured =
      is_for_building ? member_of(presets_in(sources, "buildPresets"), name, "configurePreset")
                      : name;
  const auto written = member_of(presets_in(sources, "configurePresets"), configured, "binaryDir");
  const auto folder = replace_all(replace_all(written, "${sourceDir}", sources.text()),
                                  "${presetName}", configured);
  if (folder.empty() || contains(folder, "$")) return std::nullopt;
  return os::absolute(is_absolute(folder) ? folder : (sources / folder).text());
}

}  // namespace minictk::check
