#include "minictk/detect/detection_memo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "minictk/base/digest.hpp"
#include "minictk/base/json.hpp"
#include "minictk/base/toml.hpp"
#include "minictk/detect/fingerprint.hpp"
#include "minictk/detect/requirements.hpp"

namespace minictk::detect {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StaticLibrary, name, place)

namespace {

// A new member of Detection fails to compile here, and so cannot be forgotten.
auto members_of(auto& detection) {
  auto& [needed, suggested, static_libraries, uses_torch, has_python_lock, outsiders, majors,
         unread, architectures, native_architecture, cmake_may_ask_the_gpu, removed_names,
         has_old_cmake_file, most_demanding_cmake_project, fixed_roots, makefiles] = detection;
  return std::tie(needed, suggested, static_libraries, uses_torch, has_python_lock, outsiders,
                  majors, unread, architectures, native_architecture, cmake_may_ask_the_gpu,
                  removed_names, has_old_cmake_file, most_demanding_cmake_project, fixed_roots,
                  makefiles);
}

std::string files_named_by(const Path& pyproject) {
  const auto text = read_source(pyproject);
  const auto project =
      (contains(text, "dynamic") ? try_parse_toml(text) : std::nullopt).value_or(toml::table());
  auto requirements = requirements_in_named_files(project, pyproject.parent());
  for (auto& [name, extra] : extras_in_named_files(project, pyproject.parent()))
    std::ranges::move(extra, std::back_inserter(requirements));
  std::string all;
  for (const auto& one : requirements) all.append(one.text).append("\n");
  return all;
}

std::string heading_of(const std::string& state, std::string_view body) {
  return fmt::format("{} {:016x}\n", state, content_hash(body));
}

}  // namespace

std::string state_of(const SourceTree& tree, const Given& given) {
  // A later version may read the same files otherwise.
  std::string inputs = MINICTK_VERSION;
  const auto add = [&](std::string_view text) { inputs.append(text).append(1, '\0'); };
  for (const auto& [name, value] : given.switches) add(join({name, value}, "="));
  for (const auto& [name, value] : given.for_make) add(join({name, value}, "?="));
  for (const auto& words : given.steps) {
    // Most commands say nothing, and share one memo.
    const auto said = mentions_in_command(words);
    if (!said.components.empty() || !said.toolchain.empty()) add(join(words, "\n"));
    for (const auto& line : with_included_files(as_requirements(words), os::absolute(".")))
      add(line);
  }
  const IgnoreChain* last_chain = nullptr;
  for (const auto& file : tree.files) {
    const auto fingerprint = file.fingerprint != 0 ? file.fingerprint : fingerprint_of(file.path);
    if (fingerprint == 0) return "";
    add(file.path.text());
    add(std::to_string(fingerprint));
    if (std::exchange(last_chain, file.ignores.get()) != file.ignores.get())
      add(std::to_string(file.ignores ? file.ignores->digest : 0));
    if (file.language == Language::pyproject) add(files_named_by(file.path));
    if (file.language == Language::requirements)
      add(join(with_included_files(split(read_source(file.path), "\r\n"), file.path.parent()),
               "\n"));
  }
  return fmt::format("{:016x}", content_hash(inputs));
}

// CBOR, since a path need not be UTF-8.
std::string memo_of(const std::string& state, const Detection& detection) {
  std::string body;
  Json::to_cbor(std::apply([](const auto&... member) { return Json::array({Json(member)...}); },
                           members_of(detection)),
                body);
  return heading_of(state, body) + body;
}

std::optional<Detection> recall(std::string_view memo, const std::string& state) {
  const auto body = memo.substr(memo.find('\n') + 1);
  if (state.empty() || !memo.starts_with(heading_of(state, body))) return std::nullopt;
  const auto values = Json::from_cbor(body);
  Detection detection;
  std::size_t index = 0;
  std::apply([&](auto&... member) { (values.at(index++).get_to(member), ...); },
             members_of(detection));
  return detection;
}

}  // namespace minictk::detect
