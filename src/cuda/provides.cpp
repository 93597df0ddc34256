#include "minictk/cuda/provides.hpp"

#include "minictk/cuda/products.hpp"

namespace minictk::cuda {
namespace {

// As the tables have it: "crt/host_config.h", "libcublas", "ptxas".
std::string table_form(std::string_view file) {
  auto text = replace_all(lower_case(trim(file)), "\\", "/");
  std::erase_if(text, [](char c) { return c == '<' || c == '>' || c == '"'; });
  if (const auto at = text.rfind("include/"); at != std::string::npos) return text.substr(at + 8);
  std::string name(name_of(text));
  if (name.starts_with("-l"))
    name = "lib" + name.substr(2);
  else if (name.starts_with("cuda::"))
    name = "lib" + replace_all(name.substr(6), "cuda_driver", "cuda");
  else if (name.ends_with(".dll"))
    name = "lib" + name.substr(0, std::min(name.find("64_"), name.find('.')));
  else if (name.ends_with(".lib"))
    name.insert(0, "lib");
  if (name.starts_with("lib")) return replace_all(name.substr(0, name.find('.')), "_static", "");
  return name.ends_with(".exe") || contains(text, "bin/") ? name.substr(0, name.find(".exe"))
                                                          : text;
}

// The longer a pattern, the more it says; a whole name says most.
std::size_t closeness(const Component& component, const std::string& file) {
  std::size_t best = 0;
  for (const auto& pattern : split(component.provides, " ")) {
    if (pattern == file) return SIZE_MAX;
    if (pattern.ends_with('*') && file.starts_with(pattern.substr(0, pattern.size() - 1)))
      best = std::max(best, pattern.size());
  }
  return best;
}

}  // namespace

std::optional<std::string> provider_of(std::string_view file) {
  std::vector<Component> components(known_components().begin(), known_components().end());
  for (const auto& product : known_products()) components.push_back(product.component);
  std::optional<std::string> provider;
  std::size_t best = 0;
  for (const auto& form : {table_form(file), "lib" + table_form(file)}) {
    for (const auto& component : components) {
      if (const auto score = closeness(component, form); score > best) {
        provider = component.stem;
        best = score;
      }
    }
  }
  return provider;
}

}  // namespace minictk::cuda
