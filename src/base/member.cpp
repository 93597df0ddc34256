#include "minictk/base/member.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "minictk/base/limits.hpp"
#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

namespace minictk {

Links links_among(const Members& members) {
  Links links;
  for (const auto& member : members) {
    if (member.type == Member::Type::link) links.emplace(member.path, member.link_target);
  }
  return links;
}

std::optional<std::string> follow_links(std::string_view path, const Links& links) {
  Strings pending;
  std::size_t step_count = 0;
  const auto push = [&](std::string_view steps) {
    const auto pieces = split(steps, "/");
    pending.insert(pending.end(), pieces.rbegin(), pieces.rend());
    step_count += pieces.size();
  };
  push(path);
  std::string reached;
  for (int hops = 0; !pending.empty();) {
    if (step_count > limits::link_steps) return std::nullopt;
    const auto step = std::move(pending.back());
    pending.pop_back();
    if (step == ".") continue;
    if (step == "..") {
      if (reached.empty()) return std::nullopt;
      reached.resize(folder_of(reached).size());
      continue;
    }
    auto next = reached.empty() ? step : fmt::format("{}/{}", reached, step);
    if (const auto link = links.find(next); link == links.end()) {
      reached = std::move(next);
    } else if (++hops > 40 || link->second.starts_with('/')) {
      return std::nullopt;
    } else {
      push(link->second);
    }
  }
  return reached;
}

std::optional<std::string> find_conflict(const Members& members) {
  std::unordered_set<std::string_view> paths(members.size());
  std::unordered_set<std::string_view> folders;
  for (const auto& member : members) {
    if (!paths.insert(member.path).second) return in_quotes(member.path) + " is a duplicate";
    auto folder = folder_of(member.path);
    while (!folder.empty() && folders.insert(folder).second) folder = folder_of(folder);
  }
  for (const auto folder : folders) {
    if (paths.contains(folder))
      return in_quotes(folder) + " is a file or link, yet other members lie beneath it";
  }
  const auto links = links_among(members);
  for (const auto& [path, target] : links) {
    if (!follow_links(path, links)) {
      return fmt::format(
          "the link {} to {} leaves the toolkit or loops, or is past the limit of {} steps",
          in_quotes(path), in_quotes(target), limits::link_steps);
    }
  }
  return std::nullopt;
}

}  // namespace minictk
