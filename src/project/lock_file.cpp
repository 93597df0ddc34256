#include "minictk/install/lock_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/json.hpp"

namespace minictk::install {
namespace {

LockFile read_lock(const Json& json) {
  if (json.is_object() && json.value("format", Json(1)) != 1)
    throw BadValue({"format"}, "its format is unknown to this minictk, which may be too old");
  require_only(json, {"format", "platforms"});
  const auto platforms = json.value("platforms", Json());
  if (!platforms.is_object() || platforms.empty())
    throw BadValue({"platforms"}, "'platforms' must name at least one");
  LockFile lock;
  for (const auto& platform : platforms.items()) {
    try {
      lock.selections.push_back(cuda::Selection::from_json(platform.value()));
      if (lock.selections.back().platform.name != platform.key())
        throw BadValue({"platform"}, "this is not the platform that it is listed under");
    } catch (const BadValue& error) {
      throw error.within({"platforms", platform.key()});
    }
  }
  return lock;
}

}  // namespace

LockFile LockFile::parse(const std::string& text, const std::string& origin) {
  const std::string hint = "mend it, or write it anew with `minictk lock --upgrade`";
  const auto json = parse_json(text, origin, ErrorKind::request, hint);
  try {
    return read_lock(json);
  } catch (const BadValue& error) {
    throw Error(ErrorKind::request,
                fmt::format("{}:{}: {}", origin, line_of(text, error.place()), error.what()), hint);
  }
}

std::string LockFile::to_text() const {
  Json json = {{"format", 1}};
  for (const auto& selection : selections)
    json["platforms"][std::string(selection.platform.name)] = selection.to_json();
  return json_text(json);
}

const cuda::Selection* LockFile::find(const cuda::Platform& platform) const {
  const auto found = std::ranges::find(selections, platform, &cuda::Selection::platform);
  return found == selections.end() ? nullptr : &*found;
}

}  // namespace minictk::install
