#include "minictk/select/newer_driver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/availability.hpp"
#include "minictk/host/hook.hpp"
#include "minictk/install/cached_tree.hpp"
#include "minictk/select/driver_policy.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {
namespace {

using cuda::Tree;
using toolkit::Toolkit;

// The note may lie anywhere in its 90 MB.
std::optional<DriverNote> read_note(const Path& folder) {
  const auto bytes = os::read_file(folder / "libcuda.so.1").value_or("");
  const auto at = bytes.rfind("\"CUDA version\"");
  const auto start = at == std::string::npos ? at : bytes.rfind('{', at);
  return start == std::string::npos ? std::nullopt
                                    : DriverNote::parse(std::string_view(bytes).substr(start));
}

// Finds the package for a CUDA line, and asks a source only if nothing else tells.
class DriverFinder {
 public:
  DriverFinder(Context& context, const Decision& decision, const Tree& toolkit, cuda::Version line)
      : context_(context), decision_(decision), toolkit_(toolkit), line_(std::move(line)) {}

  // In the lock or the cache.
  std::optional<Tree> known() const {
    const auto* lock = decision_.facts.lock_in_force();
    if (const auto* pinned =
            lock != nullptr ? lock->find_tool(cuda::TreeKind::compat, toolkit_.platform) : nullptr)
      return *pinned;
    if (context_.settings().refresh || context_.settings().upgrade) return std::nullopt;
    const auto trees = context_.cache().toolkits();
    const auto key = context_.cache().recall(memo());
    const auto remembered = key ? Toolkit::open(trees / *key) : std::nullopt;
    if (remembered) return remembered->tree;
    // As from a bundle. A package for a later line may have dropped this machine's branch, so it is
    // never remembered.
    std::optional<Tree> makeshift;
    for (const auto& name : os::list_folder(trees)) {
      const auto other = contains(name, "-compat-") ? Toolkit::open(trees / name) : std::nullopt;
      const auto note = other && other->tree.platform == toolkit_.platform
                            ? read_note(other->root / "compat")
                            : std::nullopt;
      if (note && note->cuda == line_) return settled(other->tree);
      if (note && note->cuda > line_ && context_.settings().offline) makeshift = other->tree;
    }
    return makeshift;
  }

  // Throws if no source has one.
  Tree find() const {
    if (auto tree = known()) return std::move(*tree);
    if (context_.settings().locked && decision_.spec.names_newer_driver(toolkit_.platform))
      throw Error(ErrorKind::request,
                  os::native(decision_.facts.lock_path) + " pins no newer driver",
                  "update it with `minictk lock`");
    Strings causes;
    const bool nvidia_is_first = toolkit_.source == cuda::SourceName::nvidia;
    for (const bool asks_nvidia : {nvidia_is_first, !nvidia_is_first}) {
      try {
        if (const auto tree = asks_nvidia ? from_nvidia() : from_conda_forge())
          return settled(*tree);
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::untrusted) throw;
        causes.emplace_back(error.what());
      }
    }
    throw Error(causes.empty() ? ErrorKind::request : ErrorKind::unavailable,
                causes.empty() ? "no source that may be asked has one for CUDA " + line_.label()
                               : join(causes, "; "),
                "conda-forge has them from CUDA 12.9 on, and NVIDIA's manifests from 13.1 on");
  }

 private:
  std::string memo() const {
    return fmt::format("pins/compat-{}-{}", toolkit_.platform.name, line_.label());
  }

  Tree settled(Tree tree) const {
    if (!context_.settings().upgrade) context_.cache().remember(memo(), tree.key());
    return tree;
  }

  // The oldest that runs the line has the most branches.
  std::optional<Tree> from_conda_forge() const {
    if (!may_ask_conda_forge(decision_)) return std::nullopt;
    const auto drivers = context_.sources().channel().drivers(toolkit_.platform);
    const auto oldest = drivers.lower_bound(line_);
    return oldest != drivers.end() ? std::optional(oldest->second) : std::nullopt;
  }

  std::optional<Tree> from_nvidia() const {
    constexpr auto nvidia = cuda::SourceName::nvidia;
    auto& sources = context_.sources();
    const bool has_mirror = !context_.settings().mirrors.empty();
    const bool is_ruled_out =
        !has_mirror && decision_.sources == std::vector{cuda::SourceName::conda};
    if (is_ruled_out || (!has_mirror && toolkit_.source != nvidia && sources.why_blocked(nvidia)))
      return std::nullopt;
    const auto& catalog = sources.catalog(nvidia, toolkit_.platform);
    auto releases = catalog.releases("cuda");
    std::ranges::sort(releases, [](const auto& a, const auto& b) {
      return std::pair(a.line(), b) < std::pair(b.line(), a);
    });
    for (const auto& release : releases) {
      // Before 13.1 its manifests have one only for Jetson. conda-forge then has one with more
      // branches.
      if (release.line() < line_ ||
          (!cuda::is_published("compat", toolkit_.platform, release) && !has_mirror))
        continue;
      if (release.line() > line_ && toolkit_.source == nvidia && may_ask_conda_forge(decision_))
        break;
      auto tree = catalog.select({.cuda = {release},
                                  .platform = toolkit_.platform,
                                  .components = {"compat"},
                                  .no_deps = true,
                                  .skip_missing = true,
                                  .patch_glibc = false},
                                 nullptr);
      const auto version = tree.artifacts.empty()
                               ? std::nullopt
                               : cuda::Version::parse(tree.artifacts.front().version);
      if (!version) continue;
      tree.kind = cuda::TreeKind::compat;
      tree.version = *version;
      return tree;
    }
    return std::nullopt;
  }

  Context& context_;
  const Decision& decision_;
  const Tree& toolkit_;
  cuda::Version line_;
};

class DriverChooser {
 public:
  DriverChooser(Context& context, const Tree& toolkit)
      : context_(context),
        decision_(context.decision()),
        toolkit_(toolkit),
        line_(toolkit.version.line()),
        is_named_(decision_.spec.names_newer_driver(toolkit.platform) && !toolkit.has("compat")) {
    const bool may_run_here =
        (toolkit.platform.name == "linux-64" || toolkit.platform.name == "linux-aarch64") &&
        decision_.builds_for_this_machine(toolkit.platform);
    if (!may_run_here || decision_.spec.driver == project::DriverChoice::system ||
        contains(decision_.spec.without, "compat") || context.settings().no_ld_library_path)
      return;
    const auto& driver = context.driver();
    if (!driver) return;
    const auto& found = decision_.facts.found;
    const bool may_use_torch =
        found.answered.contains(Question::torch) || found.command.runs_python || decision_.loads ||
        (!context.settings().command.empty() && context.python().environment);
    if (const auto& torch = may_use_torch ? context.torch() : std::nullopt; torch && torch->cuda)
      line_ = std::max(line_, *torch->cuda);
    if (line_ <= driver->cuda) return;
    driver_ = driver;
    obstacle_ = host::is_wsl()
                    ? "there is none for WSL"
                    : why_gpus_refuse(visible_among(context.gpus(), context.variables()), line_);
  }

  void add_to(Environment& environment, Purpose purpose) {
    auto root = toolkit_.has("compat") ? environment.cuda.root : Path();
    if (root.text().empty() && is_worth_having()) {
      if (auto package = obtain(purpose, environment.downloads))
        root = environment.tools.emplace_back(std::move(*package)).root;
    }
    if (!driver_) return;
    if (obstacle_.empty()) obstacle_ = verdict_on(root / "compat");
    const auto gap =
        fmt::format("driver {} runs CUDA up to {}", driver_->version, driver_->cuda.label());
    if (!obstacle_.empty()) {
      environment.newer_driver.obstacle = obstacle_;
      context_.tell(
          {{Remark::Level::note, fmt::format("note: {}, and no newer one can be used for {}: {}",
                                             gap, line_.label(), obstacle_)}});
      return;
    }
    environment.newer_driver.folder = root / "compat";
    environment.newer_driver.driver = {
        driver_->version + " with NVIDIA's forward-compatibility package", line_};
    context_.tell(
        {{Remark::Level::note, fmt::format("note: {}, so NVIDIA's forward-compatibility package is "
                                           "used for {}; --driver system turns that off",
                                           gap, line_.label())}});
  }

  std::vector<install::Forecast> forecast() {
    try {
      if (!is_worth_having() || toolkit_.has("compat")) return {};
      const auto package = finder().find();
      const auto note = read_note(install::cached_root(context_.cache(), package) / "compat");
      if (is_named_ || !note || !driver_ || why_package_refuses(*note, *driver_, line_).empty())
        return {installer().forecast(package)};
    } catch (const Error& error) {
      if (is_named_) throw;
      context_.progress().note(std::string("note: no newer driver can be had: ") + error.what());
    }
    return {};
  }

 private:
  bool is_worth_having() const { return is_named_ || (driver_ && obstacle_.empty()); }
  DriverFinder finder() const { return {context_, decision_, toolkit_, line_}; }
  install::Installer installer() const { return {install::Place(), context_.supply()}; }

  std::optional<Toolkit> obtain(Purpose purpose, install::Downloads& downloads) {
    const auto cache = context_.cache();
    // So that no command waits for a source that had none an hour ago.
    const auto failure = fmt::format("conda/compat-failure-{}", line_.label());
    const bool has_failed =
        !is_named_ && !context_.settings().refresh && cache.was_remembered_today(failure);
    auto into_cache = installer();
    try {
      auto tree = finder().known();
      const bool is_here = tree && into_cache.forecast(*tree).downloads.empty();
      if (!is_here && (purpose == Purpose::look || has_failed)) {
        if (obstacle_.empty())
          obstacle_ = has_failed ? cache.recall(failure).value_or("") : "it is not fetched yet";
        return std::nullopt;
      }
      auto package = into_cache.install(tree ? *tree : finder().find());
      downloads.insert(into_cache.downloaded().begin(), into_cache.downloaded().end());
      return package;
    } catch (const Error& error) {
      if (is_named_) throw;
      obstacle_ = error.what();
      if (!context_.settings().offline) cache.remember(failure, obstacle_);
      return std::nullopt;
    }
  }

  // Each node that shares the cache has its own. A refusal may have had a passing cause, so it
  // lasts a day.
  std::string verdict_on(const Path& folder) const {
    const auto own = toolkit::without_activation(context_.variables());
    Strings machine{folder.text(), line_.label(), driver_.value_or(host::Driver()).version,
                    host::kernel_module(), own.get("CUDA_VISIBLE_DEVICES")};
    for (const auto& gpu : context_.gpus()) machine.push_back(gpu.name);
    const auto memo = store::Cache::memo_for("drivers", join(machine, "\n"));
    const auto cache = context_.cache();
    constexpr auto works = "works";
    if (const auto earlier = context_.settings().refresh ? std::nullopt : cache.recall(memo);
        earlier && !earlier->empty() && (earlier == works || cache.was_remembered_today(memo)))
      return earlier == works ? "" : *earlier;

    const auto note = read_note(folder);
    auto reason = note ? why_package_refuses(*note, driver_.value_or(host::Driver()), line_)
                       : "its libcuda does not say where it works";
    if (reason.empty()) {
      const auto answer = host::probe_driver(folder, own, cache);
      reason = why_probe_refuses(answer);
      if (may_pass(answer)) return reason;
      if (!reason.empty()) reason += "; --refresh tries it again";
    }
    cache.remember(memo, reason.empty() ? works : reason);
    return reason;
  }

  Context& context_;
  const Decision& decision_;
  const Tree& toolkit_;
  cuda::Version line_;
  bool is_named_;
  // The machine's, if it is too old.
  std::optional<host::Driver> driver_;
  std::string obstacle_;
};

}  // namespace

void add_newer_driver(Context& context, Environment& environment, Purpose purpose) {
  DriverChooser(context, environment.cuda.tree).add_to(environment, purpose);
}

std::vector<install::Forecast> forecast_newer_driver(Context& context, const Tree& toolkit) {
  return DriverChooser(context, toolkit).forecast();
}

std::optional<Tree> named_newer_driver(Context& context, const Decision& decision,
                                       const Tree& toolkit) {
  if (!decision.spec.names_newer_driver(toolkit.platform) || toolkit.has("compat"))
    return std::nullopt;
  return DriverFinder(context, decision, toolkit, toolkit.version.line()).find();
}

}  // namespace minictk::select
