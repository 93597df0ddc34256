#include "minictk/project/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "minictk/base/overloaded.hpp"
#include "minictk/cuda/architectures.hpp"
#include "minictk/cuda/compilers.hpp"
#include "minictk/cuda/names.hpp"

namespace minictk::project {
namespace {

constexpr std::string_view usual_components =
    "nvcc cudart nvrtc cccl nvjitlink cublas cufft curand cusolver cusparse npp nvjpeg cupti nvtx "
    "nvml cuobjdump cudnn nccl";

void parse_into(std::optional<Release>& value, std::string_view text) {
  value = Release::parse(text);
}
void parse_into(std::optional<cuda::SourceName>& value, std::string_view text) {
  value = cuda::parse_source(text);
}
void parse_into(std::optional<cuda::Platform>& value, std::string_view text) {
  value = cuda::Platform::parse(text);
}
void parse_into(cuda::WantedCompiler& value, std::string_view text) {
  value = cuda::WantedCompiler::parse(text);
}
void parse_into(cuda::ArchitectureList& value, std::string_view text) {
  value = cuda::ArchitectureList::parse(text);
}

void parse_into(std::optional<DriverChoice>& value, std::string_view text) {
  const auto word = lower_case(trim(text));
  if (word != "auto" && word != "system")
    throw Error(ErrorKind::request, "unknown driver " + in_quotes(text),
                "the choices are auto and system");
  value = word == "auto" ? DriverChoice::automatic : DriverChoice::system;
}

std::string written(std::optional<DriverChoice> value) {
  if (!value) return "";
  return value == DriverChoice::system ? "system" : "auto";
}

std::string written(const std::optional<Release>& value) { return value ? value->text() : ""; }
std::string written(std::optional<cuda::SourceName> value) {
  return value ? source_name(*value) : "";
}
std::string written(const std::optional<cuda::Platform>& value) {
  return std::string(value ? value->name : "");
}
std::string written(const cuda::WantedCompiler& value) { return value.text(); }
std::string written(const cuda::ArchitectureList& value) { return value.spelling; }

template <auto member>
constexpr SpecOption::Parsed parsed = {
    [](Spec& spec, std::string_view text) { parse_into(spec.*member, text); },
    [](const Spec& spec) { return written(spec.*member); },
    [](const Spec& from, Spec& to) { to.*member = from.*member; }};

// clang-format off
constexpr auto options = std::to_array<SpecOption>({
    {.name = "cuda", .field = parsed<&Spec::cuda>, .help = "12.9.1, 12.9, 12, latest, driver or torch; exact, unless --detect is given too",
     .value = "VERSION", .variable = "MINICTK_CUDA", .choices = "latest driver torch"},
    {.name = "source", .field = parsed<&Spec::source>,
     .help = "nvidia, or conda for conda-forge (default: the first that answers)",
     .value = "SOURCE", .variable = "MINICTK_SOURCE", .choices = "nvidia conda"},
    {.name = "components", .field = &Spec::components,
     .help = "Replace the default set of components", .value = "LIST",
     .variable = "MINICTK_COMPONENTS", .letter = 'c', .choices = usual_components},
    {.name = "with", .field = &Spec::with,
     .help = "Add components or products, such as cublas or cudnn@9", .value = "LIST",
     .choices = usual_components},
    {.name = "without", .field = &Spec::without,
     .help = "Leave out components, whatever would bring them in", .value = "LIST",
     .choices = usual_components},
    {.name = "detect", .field = &Spec::detect,
     .help = "Take what the project and the command need (the default if nothing is named)"},
    {.name = "compiler", .field = parsed<&Spec::compiler>,
     .help = "The host compiler: system, gcc or gcc@13 to fetch one, or auto if none fits",
     .value = "COMPILER", .variable = "MINICTK_COMPILER", .choices = "auto system gcc"},
    {.name = "arch", .field = parsed<&Spec::arch>,
     .help = "The GPU architectures to build for, such as 80,90 or native", .value = "LIST",
     .variable = "MINICTK_ARCH", .choices = "native all all-major 75 80 86 89 90 100 120"},
    {.name = "driver", .field = parsed<&Spec::driver>,
     .help = "auto takes a newer driver where one is needed, and system never does",
     .value = "DRIVER", .variable = "MINICTK_DRIVER", .choices = "auto system"},
    {.name = "no-deps", .field = &Spec::no_deps, .help = "Take only what is named"},
    {.name = "skip-missing", .field = &Spec::skip_missing,
     .help = "Go on without components that this release or platform lacks"},
    {.name = "target", .field = parsed<&Spec::target>,
     .help = "Cross-compile: this machine's tools with PLATFORM's libraries", .value = "PLATFORM",
     .choices = "linux-aarch64 linux-tegra"},
    {.name = "no-patch-glibc", .field = &Spec::no_patch_glibc,
     .help = "Leave crt/math_functions.h as NVIDIA ships it"},
});
// clang-format on

Strings normalized_names(const Strings& names) {
  std::set<std::string> sorted;
  for (const auto& name : names) {
    const auto stem = cuda::stem_of(name);
    if (const auto product = cuda::WantedProduct::parse(name))
      sorted.insert(product->text());
    else
      // libnvidia_nscq would lose another word when its stem is read back.
      sorted.insert(cuda::stem_of(stem) == stem && !contains(name, "@") ? stem : name);
  }
  return {sorted.begin(), sorted.end()};
}

Strings components_of(const Spec& spec) {
  return spec.components.empty() && spec.means_torch() ? Strings{"torch"} : spec.components;
}

cuda::WantedRelease release_of(const Spec& spec, const MachineLines& lines) {
  if (!spec.cuda)
    throw Error(ErrorKind::request, "no CUDA release was named",
                "pass --cuda 12.9, set MINICTK_CUDA, or write cuda = \"12.9\" in minictk.toml; "
                "--detect chooses one");
  if (spec.means_torch() && lines.torch) return {.start = *lines.torch};
  if (!spec.means_driver()) return spec.cuda->wanted;
  if (!lines.driver)
    throw Error(
        ErrorKind::request,
        "--cuda driver was given, but no NVIDIA driver was found, or nvidia-smi gave no answer",
        "name a release, such as --cuda 12.9");
  return {.start = {}, .newest_line = lines.driver};
}

std::optional<cuda::Platform> target_of(const Spec& spec, const cuda::Platform& platform) {
  const auto target = spec.target.value_or(platform);
  if (target == platform) return std::nullopt;
  const auto is_arm = target.name == "linux-aarch64" || target.name == "linux-tegra";
  if (is_arm && platform.name == "linux-64") return target;
  throw Error(ErrorKind::request,
              fmt::format("nvcc cannot cross-compile from {} to {}", platform.name, target.name),
              "--target takes linux-aarch64 or linux-tegra, on linux-64");
}

}  // namespace

std::span<const SpecOption> spec_options() { return options; }

Strings spec_option_names() {
  Strings names;
  for (const auto& option : options) names.emplace_back(option.name);
  return names;
}

bool SpecOption::is_set_in(const Spec& spec) const {
  return std::visit(Overloaded{[&](const Parsed& value) { return !value.text(spec).empty(); },
                               [&](auto member) { return spec.*member != Spec().*member; }},
                    field);
}

Release Release::parse(std::string_view text) {
  const auto word = lower_case(trim(text));
  if (word == "driver") return {Kind::driver};
  if (word == "torch") return {Kind::torch};
  return {.wanted = cuda::WantedRelease::parse(text)};
}

std::string Release::text() const {
  if (kind == Kind::numbered) return wanted.text();
  return kind == Kind::driver ? "driver" : "torch";
}

Strings Spec::names() const {
  auto all = components;
  all.insert(all.end(), with.begin(), with.end());
  return all;
}

bool Spec::names_newer_driver(const cuda::Platform& platform) const {
  // On Jetson, and as the only name, it is a component like any other.
  const bool is_alone = components.size() == 1 && with.empty();
  return !is_alone && (platform.name == "linux-64" || platform.name == "linux-aarch64") &&
         std::ranges::count(names(), "compat", cuda::stem_of) > 0;
}

Spec Spec::over(const Spec& lower) const {
  auto merged = lower;
  for (const auto& option : options) {
    if (option.is_set_in(*this))
      std::visit(Overloaded{[&](const SpecOption::Parsed& value) { value.copy(*this, merged); },
                            [&](auto member) { merged.*member = this->*member; }},
                 option.field);
  }
  // A list of components replaces the lower one with its additions; without one, additions add up.
  merged.detected = detected;
  merged.with = with;
  if (components.empty())
    merged.with.insert(merged.with.end(), lower.with.begin(), lower.with.end());

  // What is left out adds up too, unless this one asks for it by name.
  merged.without = without;
  for (const auto& left_out : lower.without) {
    const auto asks_for_it = [&](const std::string& name) {
      return !detected.contains(name) &&
             cuda::component_stem(name) == cuda::component_stem(left_out);
    };
    if (std::ranges::none_of(names(), asks_for_it)) merged.without.push_back(left_out);
  }
  return merged;
}

Spec Spec::normalized() const {
  auto spec = *this;
  spec.detected.clear();
  spec.components = components_of(*this);

  if (!spec.components.empty()) {
    spec.components.insert(spec.components.end(), with.begin(), with.end());
    spec.with.clear();
  }
  spec.components = normalized_names(spec.components);
  spec.with = normalized_names(spec.with);
  spec.without = normalized_names(without);
  return spec;
}

Spec Spec::as_locked() const {
  auto spec = normalized();
  spec.arch = {};
  spec.driver.reset();
  if (!compiler.is_gcc()) spec.compiler = {};
  return spec;
}

cuda::Request Spec::to_request(const cuda::Platform& platform, Subset subset,
                               const MachineLines& lines) const {
  const auto for_toolkit = [&](Strings names) {
    if (names_newer_driver(platform))
      std::erase_if(names, [](const std::string& name) { return cuda::stem_of(name) == "compat"; });
    return names;
  };
  return {.cuda = release_of(*this, lines),
          .platform = platform,
          .target = target_of(*this, platform),
          .source = source.value_or(cuda::source_rows.front().source),
          .components = for_toolkit(components_of(*this)),
          .with = for_toolkit(with),
          .without = without,
          .no_deps = no_deps,
          .skip_missing = skip_missing,
          .subset = subset,
          .patch_glibc = !no_patch_glibc,
          .detected = detected};
}

Spec Spec::guess(const std::vector<cuda::Tree>& trees) {
  Spec spec{.cuda = Release::of(trees.front().version), .source = trees.front().source};
  for (const auto& tree : trees) {
    Strings names;
    for (const auto& artifact : tree.artifacts) {
      names.push_back(artifact.is_product()
                          ? artifact.product + "@" + artifact.release.line().label()
                          : lower_case(artifact.name));
    }
    const cuda::Request with_deps{.cuda = {},
                                  .platform = tree.platform,
                                  .target = tree.target,
                                  .source = tree.source,
                                  .components = names,
                                  .subset = tree.subset,
                                  .patch_glibc = tree.patch_glibc};
    spec.components.insert(spec.components.end(), names.begin(), names.end());
    if (tree.is_beside_torch) spec.cuda = {Release::Kind::torch};
    spec.no_deps |= !tree.is_beside_torch && !cuda::resolve_within(with_deps, tree);
    // One platform may have what another lacked.
    spec.skip_missing |= trees.size() > 1 && !tree.absent.empty();
    spec.no_patch_glibc |= !tree.patch_glibc && !tree.platform.is_windows();
    if (tree.target) spec.target = tree.target;
  }
  return spec;
}

}  // namespace minictk::project
