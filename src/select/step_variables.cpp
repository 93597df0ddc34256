#include "minictk/select/step_variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/os/machine.hpp"
#include "minictk/select/other_cuda.hpp"

namespace minictk::select {
namespace {

using cuda::InstalledCuda;

class Judge {
 public:
  Judge(const Step& step, const toolkit::Toolkit& toolkit, const cuda::FindCuda& find)
      : step_(step), toolkit_(toolkit), find_(find) {}

  std::optional<InstalledCuda> other_cuda_by(const std::string& name,
                                             const std::string& value) const {
    if (!is_read(name)) return std::nullopt;
    if (is_search_list(name)) return other_in_list(name, value);
    const auto cleaned = without_other_cuda({{name, value}}, toolkit_, find_);
    if (cleaned.rewritten.empty() && cleaned.findings.empty()) return std::nullopt;
    for (const auto& word : split(value, " :")) {
      if (auto other = other_cuda_at(path_in(word), toolkit_, find_)) return other;
    }
    return std::nullopt;
  }

 private:
  bool is_ours(const std::string& text) const { return contains(text, toolkit_.root.text()); }

  // Of any program but a compiler, that is not known.
  bool is_read(const std::string& name) const {
    if (!is_compiler(step_.words.front())) return true;
    if (name == "PATH") return step_.words.front() == "nvcc";
    return contains({"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH",
                     "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"},
                    name);
  }

  std::optional<InstalledCuda> other_in_list(const std::string& name,
                                             const std::string& value) const {
    // In the others, a later folder supplies what the toolkit lacks.
    const bool first_wins =
        name == "PATH" || name == "LD_LIBRARY_PATH" || toolkit_.tree.is_on_demand;
    bool follows_ours = false;
    for (const auto& entry : split(value, os::list_separator)) {
      follows_ours |= is_ours(entry);
      const auto folder = entry.substr(0, entry.find('$'));
      auto other = other_cuda_at(folder, toolkit_, find_);
      if (!other || (follows_ours && (first_wins || other->is_shared))) continue;
      if (!other->is_shared || is_taken_from_shared(name, folder)) return other;
    }
    const bool has_lost_ours = !follows_ours && value.find_first_of("$`") == std::string::npos;
    if (!has_lost_ours || !falls_back_on_the_system(name)) return std::nullopt;
    auto other = other_cuda_at("/usr/local", toolkit_, find_);
    return other ? other : other_cuda_at("/usr", toolkit_, find_);
  }

  // Only a build is certain to want the CUDA in such a folder.
  bool is_taken_from_shared(const std::string& name, const std::string& folder) const {
    if (name == "CPATH") return puts_headers_first(folder, {});
    return is_build(step_) && name != "LD_LIBRARY_PATH" &&
           (name != "PATH" || name_of(folder) == "bin");
  }

  bool falls_back_on_the_system(const std::string& name) const {
    const auto& words = step_.words;
    const auto names_ours = [&](const std::string& word) { return is_ours(word); };
    if (!is_build(step_) || !toolkit_.tree.is_for_builds() || name_of(words.front()) == "nvcc" ||
        std::ranges::any_of(words, names_ours))
      return false;
    if (name == "LIBRARY_PATH")
      return !is_compiler(words.front()) || !cuda_components_linked_by(words).empty();
    return name == "C_INCLUDE_PATH" || name == "CPLUS_INCLUDE_PATH";
  }

  const Step& step_;
  const toolkit::Toolkit& toolkit_;
  const cuda::FindCuda& find_;
};

}  // namespace

cuda::Findings judge_variables(const Step& step, const std::string& setter,
                               const os::Variables& exported, const toolkit::Toolkit& toolkit,
                               const cuda::FindCuda& find) {
  cuda::Findings findings;
  if (step.variables.empty() || is_harmless(step)) return findings;
  const Judge judge(step, toolkit, find);
  for (const auto& [name, written] : step.variables) {
    const auto value = expanded(written, exported);
    const auto other =
        value == exported.get(name) ? std::nullopt : judge.other_cuda_by(name, value);
    if (!other) continue;
    findings.push_back(
        {.name = "other-cuda",
         .advice = {fmt::format("{} sets {} so that it leads to {} in {}, and this toolkit is {}",
                                setter, name, other->title(), other->root, toolkit.tree.title()),
                    is_search_list(name)
                        ? fmt::format("keep the earlier value of {} in front, and name no other "
                                      "CUDA there; or set it before `minictk run`",
                                      name)
                        : "set it before `minictk run`, which then leads it to the toolkit"},
         .fails_the_build = true,
         .is_mismatch = true});
  }
  return findings;
}

}  // namespace minictk::select
