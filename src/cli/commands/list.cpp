#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/select/offers.hpp"

namespace minictk::cli {

void run_list_releases(const Invocation& invocation) {
  const auto& operands = invocation.arguments.operands;
  const auto name = operands.empty() ? "cuda" : lower_case(operands.front());
  Strings labels;
  for (const auto& release : select::list_releases(invocation.context, name))
    labels.push_back(release.label());
  invocation.report({{"releases", labels}}, join(labels, "\n") + "\n");
}

void run_list_components(const Invocation& invocation) {
  const auto offered = select::list_components(invocation.context);
  std::vector<Strings> rows{
      {"COMPONENT", "SHORT NAME", "VERSION", "SIZE", "PRESENT", "WHAT IT IS"}};
  auto components = Json::array();
  for (const auto& [name, version, size, is_present, summary] : offered.components) {
    rows.push_back(
        {name, cuda::stem_of(name), version, human_size(size), is_present ? "yes" : "-", summary});
    components.push_back({{"name", name},
                          {"version", version},
                          {"size", size},
                          {"present", is_present},
                          {"description", summary}});
  }
  invocation.report({{"cuda", offered.cuda.label()},
                     {"platform", offered.platform.name},
                     {"components", components}},
                    table(rows));
}

}  // namespace minictk::cli
