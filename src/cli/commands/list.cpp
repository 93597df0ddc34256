#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::cli {

void run_list_releases(const Invocation& invocation) {
  const auto& operands = invocation.settings.operands;
  const auto name = operands.empty() ? "cuda" : lower_case(operands.front());
  const auto wanted = cuda::WantedProduct::parse(name);
  if (!wanted && name != "cuda") {
    Strings names{"cuda"};
    for (const auto& product : cuda::known_products()) names.push_back(product.name());
    throw Error(ErrorKind::request, "unknown product " + in_quotes(name),
                "the products are " + join(names, ", "));
  }
  const auto mirrors = invocation.mirrors();
  Strings labels;
  for (const auto& release :
       invocation.catalog(mirrors).releases(wanted ? wanted->product->name() : name))
    labels.push_back(release.label());
  invocation.report({{"releases", labels}}, join(labels, "\n") + "\n");
}

void run_list_components(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  const auto request = Chooser(invocation, mirrors).request();
  const auto& platform = request.platform;
  const auto manifest = invocation.catalog(mirrors).cuda_manifest(request.cuda);
  if (!manifest.has_platform(platform, manifest.release))
    throw cuda::no_such_platform(manifest.release, platform);
  std::vector<Strings> rows{
      {"COMPONENT", "SHORT NAME", "VERSION", "SIZE", "PRESENT", "WHAT IT IS"}};
  const auto in_use = find_in_use(invocation);
  auto components = Json::array();
  for (const auto& name : manifest.names()) {
    const auto* info = manifest.find(name, platform, manifest.release);
    if (info == nullptr || has_control_character(name + info->version)) continue;
    const auto size = parse_number(info->size).value_or(0);
    const auto* known = cuda::find_component(cuda::stem_of(name));
    const std::string summary(known != nullptr ? known->summary : "");
    const bool is_present = in_use && in_use->selection.cuda == manifest.release &&
                            in_use->selection.platform == platform &&
                            in_use->selection.find(name) != nullptr;
    rows.push_back({name, cuda::stem_of(name), info->version, human_size(size),
                    is_present ? "yes" : "-", summary});
    components.push_back({{"name", name},
                          {"version", info->version},
                          {"size", size},
                          {"present", is_present},
                          {"description", summary}});
  }
  invocation.report(
      {{"cuda", manifest.release.label()}, {"platform", platform.name}, {"components", components}},
      table(rows));
}

}  // namespace minictk::cli
