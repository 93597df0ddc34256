#include "minictk/project/lock_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "minictk/base/json.hpp"
#include "minictk/base/overloaded.hpp"
#include "minictk/cuda/contradictions.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::project {
namespace {

constexpr int current_format = 2;

Spec read_request(const Json& json) {
  auto keys = spec_option_names();
  keys.emplace_back("slim");
  std::erase(keys, "detect");
  std::erase(keys, "arch");
  require_only(json, keys);
  if (!json.value("slim", Json(false)).is_boolean())
    throw BadValue({"slim"}, "'slim' must be true or false");
  Spec spec;
  for (const auto& option : spec_options()) {
    const std::string key(option.name);
    if (!json.contains(key)) continue;
    try {
      std::visit(Overloaded{[&](const SpecOption::Parsed& value) {
                              value.read(spec, json[key].get<std::string>());
                            },
                            [&](auto member) { json[key].get_to(spec.*member); }},
                 option.field);
      spec = spec.normalized();
    } catch (const Json::exception&) {
      throw BadValue({key}, fmt::format("'{}' cannot be {}", key, in_quotes(json[key].dump())));
    } catch (const Error& error) {
      throw BadValue({key}, error.what());
    }
  }
  if (!spec.cuda) throw BadValue({}, "'request' must name a release under 'cuda'");
  return spec;
}

cuda::SubsetDigests read_subset_digests(const Json& files, const Sha256& archive) {
  cuda::SubsetDigests pins;
  const auto entry = files.value(archive.hex(), Json::object());
  try {
    Strings keys;
    for (const auto& row : subset_rows) keys.emplace_back(row.name);
    require_only(entry, keys);
    for (const auto& row : subset_rows) {
      const std::string key(row.name);
      if (const auto pin = Sha256::parse(string_member(entry, key.c_str())))
        pins[row.subset] = *pin;
      else if (entry.contains(key))
        throw BadValue({key}, fmt::format("'{}' must be a SHA-256", key));
    }
  } catch (const BadValue& error) {
    throw error.within({"files", archive.hex()});
  }
  return pins;
}

Json files_json(const std::vector<cuda::Tree>& trees) {
  Json files;
  for (const auto& tree : trees) {
    for (const auto& artifact : tree.artifacts) {
      for (const auto& [subset, pin] : artifact.locked.value_or(cuda::SubsetDigests()))
        files[artifact.sha256.hex()][std::string(row_of(subset).name)] = pin.hex();
    }
  }
  return files;
}

// `tool` is null for the toolkits.
cuda::Trees read_trees(const Json& lock, const cuda::ToolRow* tool) {
  const std::string key(tool != nullptr ? tool->roles : "platforms");
  const auto listed = lock.value(key, Json::object());
  if (!listed.is_object()) throw BadValue({key}, fmt::format("'{}' must be an object", key));
  cuda::Trees trees;
  for (const auto& platform : listed.items()) {
    try {
      trees.push_back(cuda::Tree::from_json(platform.value()));
      if (trees.back().platform.name != platform.key())
        throw BadValue({"platform"}, "this is not the platform that it is listed under");
      if (trees.back().tool() != tool)
        throw BadValue({}, fmt::format("{} does not belong under '{}'", trees.back().title(), key));
      cuda::refuse_contradictions(trees.back());
      trees.back().is_from_lock = true;
    } catch (const BadValue& error) {
      throw error.within({key, platform.key()});
    }
  }
  return trees;
}

void refuse_other_answers(const LockFile& lock) {
  if (lock.is_request_guessed) return;
  for (const auto& tree : lock.trees) {
    if (tree.kind == cuda::TreeKind::empty) continue;
    if (!tree.version.begins_with(lock.request.release_start()))
      throw BadValue({"request", "cuda"},
                     "it asks for another release than it pins, which is " + tree.title());
    if (lock.request.source.value_or(tree.source) != tree.source)
      throw BadValue({"request", "source"}, "it asks for another source than it pins");
  }
}

LockFile read_lock(const Json& json) {
  const auto format = json.is_object() ? json.value("format", Json(1)) : Json(1);
  if (format != 1 && format != current_format)
    throw BadValue({"format"}, "its format is unknown to this minictk, which may be too old");
  Strings keys{"files", "format", "platforms", "request"};
  for (const auto& row : cuda::tool_rows) keys.emplace_back(row.roles);
  require_only(json, keys);
  const auto platforms = json.value("platforms", Json());
  if (!platforms.is_object() || platforms.empty())
    throw BadValue({"platforms"}, "'platforms' must name at least one");
  LockFile lock;
  lock.trees = read_trees(json, nullptr);
  for (const auto& row : cuda::tool_rows)
    std::ranges::move(read_trees(json, &row), std::back_inserter(lock.tools));
  const auto files = json.value("files", Json::object());
  if (!files.is_object()) throw BadValue({"files"}, "'files' must be an object");
  for (auto& tree : lock.trees) {
    lock.is_slim_by_default |= tree.is_slim();
    tree.subset = Subset::all;
    for (auto& artifact : tree.artifacts)
      artifact.locked = read_subset_digests(files, artifact.sha256);
  }
  lock.is_request_guessed = !json.contains("request");
  try {
    lock.request = lock.is_request_guessed ? Spec::guess(lock.trees).normalized()
                                           : read_request(json["request"]);
  } catch (const BadValue& error) {
    throw error.within({"request"});
  }
  refuse_other_answers(lock);
  // The first locks say only if it is another source than NVIDIA.
  const auto& first = lock.trees.front();
  if (!lock.request.source && first.kind != cuda::TreeKind::empty)
    lock.request.source = first.source;
  return lock;
}

std::set<std::string> stems_in(const cuda::Tree& tree) {
  std::set<std::string> stems;
  for (const auto& artifact : tree.artifacts) stems.insert(cuda::stem_of(artifact.name));
  return stems;
}

}  // namespace

LockFile LockFile::parse(const std::string& text, const std::string& origin) {
  const std::string hint = "correct it, or write it anew with `minictk lock --upgrade`";
  const auto json = parse_json(text, origin, ErrorKind::request, hint);
  try {
    return read_lock(json);
  } catch (const BadValue& error) {
    throw Error(ErrorKind::request,
                fmt::format("{}:{}: {}", origin, line_of(text, error.place()), error.what()), hint);
  }
}

std::string LockFile::to_text() const {
  Json json = {{"format", current_format}};
  for (const auto& option : spec_options()) {
    if (!option.is_set_in(request)) continue;
    auto& value = json["request"][std::string(option.name)];
    std::visit(Overloaded{[&](const SpecOption::Parsed& member) { value = member.text(request); },
                          [&](auto member) { value = request.*member; }},
               option.field);
  }
  if (is_slim_by_default) json["request"]["slim"] = true;
  for (auto tree : trees) {
    if (is_slim_by_default) tree.subset = Subset::slim;
    json["platforms"][std::string(tree.platform.name)] = tree.to_json();
  }
  for (const auto& tree : tools)
    json[std::string(tree.tool()->roles)][std::string(tree.platform.name)] = tree.to_json();
  if (auto files = files_json(trees); !files.is_null()) json["files"] = std::move(files);
  return json_text(json);
}

const cuda::Tree* LockFile::find(const cuda::Platform& platform) const {
  const auto found = std::ranges::find(trees, platform, &cuda::Tree::platform);
  return found == trees.end() ? nullptr : &*found;
}

const cuda::Tree* LockFile::find_tool(cuda::TreeKind kind, const cuda::Platform& platform) const {
  const auto found = std::ranges::find_if(tools, [&](const cuda::Tree& tree) {
    return tree.kind == kind && tree.platform == platform;
  });
  return found == tools.end() ? nullptr : &*found;
}

cuda::Tree LockFile::with_subset_digests(cuda::Tree tree) const {
  for (auto& artifact : tree.artifacts) {
    for (const auto& pinned : trees) {
      const auto same =
          std::ranges::find(pinned.artifacts, artifact.sha256, &cuda::Artifact::sha256);
      if (same == pinned.artifacts.end()) continue;
      artifact.locked = same->locked;
      tree.is_from_lock = true;
    }
  }
  return tree;
}

bool LockFile::has_all_digests_of(Subset subset) const {
  const auto is_pinned = [&](const cuda::Artifact& artifact) {
    // A subset of packages is pinned by their own digests.
    if (!artifact.is_archive()) return true;
    return artifact.locked && artifact.locked->contains(cuda::subset_for(artifact.role, subset));
  };
  return std::ranges::all_of(trees, [&](const cuda::Tree& tree) {
    return std::ranges::all_of(tree.artifacts, is_pinned);
  });
}

bool LockFile::pins_the_same(const LockFile& other) const {
  return std::ranges::is_permutation(trees, other.trees) &&
         std::ranges::is_permutation(tools, other.tools) &&
         files_json(trees) == files_json(other.trees);
}

Strings LockFile::losses_in(const LockFile& next) const {
  Strings losses;
  for (const auto& option : spec_options()) {
    const bool is_list = std::holds_alternative<Strings Spec::*>(option.field);
    if (!is_list && option.is_set_in(request) && !option.is_set_in(next.request))
      losses.push_back(fmt::format("the lock no longer has --{}", option.name));
  }
  if (is_slim_by_default && !next.is_slim_by_default)
    losses.emplace_back("the lock no longer has --slim");
  for (const auto& tree : trees) {
    const auto& platform = tree.platform.name;
    const auto* successor = next.find(tree.platform);
    if (successor == nullptr) {
      losses.push_back(
          fmt::format("{} is no longer among the platforms, so its pins are dropped", platform));
      continue;
    }
    Strings dropped;
    std::ranges::set_difference(stems_in(tree), stems_in(*successor), std::back_inserter(dropped));
    if (!dropped.empty())
      losses.push_back(
          fmt::format("the lock no longer has {} for {}", join(dropped, ", "), platform));
  }
  return losses;
}

std::vector<LockChange> changes_between(const std::optional<LockFile>& earlier,
                                        const LockFile& next) {
  struct Pin {
    std::string version;
    Sha256 digest = {};
  };
  // By platform and name; the old one first.
  std::map<std::pair<std::string, std::string>, std::array<Pin, 2>> pins;
  const auto enter = [&](const LockFile& lock, std::size_t side) {
    for (const auto& tree : lock.trees) {
      const std::string platform(tree.platform.name);
      pins[{platform, "cuda"}].at(side) = {tree.version.label()};
      for (const auto& artifact : tree.artifacts)
        pins[{platform, artifact.label()}].at(side) = {artifact.version, artifact.sha256};
    }
    for (const auto& tree : lock.tools)
      pins[{std::string(tree.platform.name), std::string(tree.tool()->name)}].at(side) = {
          tree.version.label(), tree.artifacts.front().sha256};
  };
  if (earlier) enter(*earlier, 0);
  enter(next, 1);
  std::vector<LockChange> changes;
  for (const auto& [subject, both] : pins) {
    const auto& [was, is] = both;
    if (was.version != is.version || was.digest != is.digest)
      changes.push_back({subject.first, subject.second, was.version, is.version});
  }
  return changes;
}

}  // namespace minictk::project
