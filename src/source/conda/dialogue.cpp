#include "minictk/source/conda/dialogue.hpp"

#include "minictk/base/path.hpp"
#include "minictk/source/conda/listing.hpp"

namespace minictk::source::conda {
namespace {

Json mirrored_channels(const Json& settings) {
  const auto channels = settings.is_object() ? settings.value("mirrored_channels", Json()) : Json();
  return channels.is_object() ? channels : Json::object();
}

}  // namespace

Json download_list(const cuda::Packages& packages, const std::string& subdir) {
  auto files = Json::object();
  for (const auto& package : packages) {
    const auto stem = package.folder_name();
    const auto build = stem.rfind('-');
    const auto version = stem.rfind('-', build - 1);
    files[std::string(name_of(package.file))] = {
        {"name", stem.substr(0, version)},
        {"version", stem.substr(version + 1, build - version - 1)},
        {"build", stem.substr(build + 1)},
        {"subdir", std::string(folder_of(package.file))},
        {"channel", channel_name},
        {"hash", {{"sha256", package.sha256.hex()}}}};
  }
  return {{"lockVersion", "1.0.1"},        {"platform", subdir}, {"channels", Json::array()},
          {"channelInfo", Json::object()}, {"packages", files},  {"pipPackages", Json::object()}};
}

std::optional<std::string> own_mirrors(const Json& settings) {
  const auto all = mirrored_channels(settings);
  auto own = Json::object();
  if (all.contains(channel_name)) own[channel_name] = all[channel_name];
  if (own == all || contains(own.dump(), "*****")) return std::nullopt;
  return own.dump();
}

Json own_records(const Json& records, const Json& settings) {
  auto others = mirrored_channels(settings);
  others.erase(channel_name);
  auto own = Json::array();
  for (const auto& record : records) {
    if (others.contains(string_member(record, "channel"))) continue;
    auto kept = Json::object();
    for (const auto* key : {"name", "version", "build", "build_number", "timestamp", "depends",
                            "subdir", "fn", "sha256", "size"}) {
      if (record.contains(key)) kept[key] = record[key];
    }
    own.push_back(std::move(kept));
  }
  return own;
}

}  // namespace minictk::source::conda
