#include "minictk/select/compiler.hpp"

#include <fmt/format.h>

#include "minictk/base/json.hpp"
#include "minictk/install/cached_tree.hpp"
#include "minictk/install/prefix_use.hpp"
#include "minictk/select/makefile_compilers.hpp"
#include "minictk/source/conda/compiler.hpp"
#include "minictk/toolkit/exports.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::select {
namespace {

using cuda::GccRange;
using cuda::Tree;
using host::CompilerLimits;
using host::HostCompiler;
using toolkit::Toolkit;
using Use = CompilerPolicy::Use;

// So that a machine that cannot reach conda-forge does not wait for it at every command.
constexpr auto failure_memo = "conda/gcc-failure";

CompilerLimits limits_of(Context& context, const Decision& decision, const Tree& tree,
                         const Path& root) {
  // Triton only needs some C compiler.
  if (!tree.is_for_builds()) return {};
  auto limits = CompilerLimits::expected_of(tree.version);
  if (tree.has("nvcc") && os::is_visible(toolkit::stamp_path(root)))
    limits = CompilerLimits::of_nvcc(os::read_file(root / "include/crt/host_config.h").value_or(""),
                                     tree.version);
  if (!tree.is_beside_torch && !decision.builds_against_torch()) return limits;
  const auto& torch = context.torch();
  return limits.with_torch(torch ? torch->read_cpp_extension() : "", tree.version);
}

// Finds which GCC is meant, and starts micromamba only if nothing else tells.
class GccFinder {
 public:
  GccFinder(Context& context, const Decision& decision, const Tree& toolkit,
            const CompilerLimits& limits)
      : context_(context),
        decision_(decision),
        platform_(source::conda::compiler_platform(toolkit.platform).value_or(toolkit.platform)),
        range_(gcc_range(decision, limits, toolkit.version)),
        pinned_(pinned_gcc(decision, platform_, range_)) {}

  bool is_pinned() const { return pinned_.has_value(); }

  // Whether the default has come to a fetched GCC before, and the cache still has it.
  bool is_settled() const { return !context_.settings().refresh && has_tree(recall(memo())); }

  // So that a configured build's compiler never moves, whatever else enters the cache.
  void settle(const Tree& gcc) const {
    // One project's lock or upgrade must not move the others.
    if (pinned_ || context_.settings().upgrade) return;
    const auto text = json_text(gcc.to_json());
    if (context_.cache().recall(memo()) != text) context_.cache().remember(memo(), text);
  }

  // Nothing unless its tree is in the cache.
  std::optional<Tree> cached() const {
    if (pinned_) return has_tree(pinned_) ? pinned_ : std::nullopt;
    auto gcc = context_.settings().refresh ? std::nullopt : recalled();
    return has_tree(gcc) ? gcc : best_in_cache();
  }

  Tree find() const {
    if (pinned_) return *pinned_;
    const auto& settings = context_.settings();
    if (settings.refresh || settings.upgrade) return solve();
    if (auto gcc = recalled()) return std::move(*gcc);
    auto here = best_in_cache();
    if (here && here->version[0] == preferred().newest) return std::move(*here);
    try {
      return solve();
    } catch (const Error& error) {
      if (!here || error.kind() != ErrorKind::unavailable) throw;
      context_.progress().detail(error.what());
      return std::move(*here);
    }
  }

 private:
  // `gcc` means the newest.
  GccRange preferred() const {
    return decision_.spec.compiler.is_gcc() ? range_ : most_lenient_of(range_);
  }

  std::string memo() const {
    return fmt::format("conda/gcc-{}-{}-{}{}", platform_.name, range_.oldest, range_.newest,
                       decision_.spec.compiler.is_gcc() ? "" : "-any");
  }

  bool has_tree(const std::optional<Tree>& gcc) const {
    return gcc && Toolkit::open(install::cached_root(context_.cache(), *gcc));
  }

  bool fits(const Tree& gcc) const {
    return gcc.kind == cuda::TreeKind::gcc && gcc.platform == platform_ && range_.has(gcc.version);
  }

  std::optional<Tree> recalled() const { return recall(memo()); }

  std::optional<Tree> recall(const std::string& name) const {
    const auto text = context_.cache().recall(name);
    if (!text) return std::nullopt;
    try {
      auto gcc = Tree::from_json(parse_json(*text, name, ErrorKind::untrusted));
      return fits(gcc) ? std::optional(std::move(gcc)) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  std::pair<bool, cuda::Version> rank_of(const Tree& gcc) const {
    return {preferred().has(gcc.version), gcc.version};
  }

  std::optional<Tree> best_in_cache() const {
    const auto folder = context_.cache().toolkits();
    std::optional<Tree> newest;
    for (const auto& name : os::list_folder(folder)) {
      auto fetched = contains(name, "-gcc-") ? Toolkit::open(folder / name) : std::nullopt;
      if (!fetched || fetched->tree.is_from_lock) continue;
      if (fits(fetched->tree) && (!newest || rank_of(fetched->tree) > rank_of(*newest)))
        newest = std::move(fetched->tree);
    }
    return newest;
  }

  Tree solve() const {
    const auto& channel = context_.sources().channel();
    Tree gcc;
    try {
      gcc = channel.compiler(platform_, preferred());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::request || decision_.spec.compiler.is_gcc()) throw;
      gcc = channel.compiler(platform_, range_);
    }
    settle(gcc);
    return gcc;
  }

  Context& context_;
  const Decision& decision_;
  cuda::Platform platform_;
  GccRange range_;
  std::optional<Tree> pinned_;
};

class CompilerChooser {
 public:
  CompilerChooser(Context& context, const Tree& toolkit, const Path& root, Purpose purpose)
      : context_(context),
        decision_(context.decision()),
        toolkit_(toolkit),
        purpose_(purpose),
        policy_(compiler_policy(decision_, toolkit.platform, purpose)),
        limits_(limits_of(context, decision_, toolkit, root)) {
    const auto& loads = decision_.loads;
    const bool compiles = toolkit.has("nvcc") || (loads && !loads->needs_compiler.empty());
    if (toolkit.platform == context.machine() && compiles) look_at_the_machine();
  }

  Environment choose() {
    if (!wants_fetched()) {
      if (!chosen_.compiler.newly_found_as.empty()) settle_on_substitute();
      return chosen_;
    }
    if (policy_.use_of_fetched == Use::always) {
      require_gcc();
      return chosen_;
    }
    if (policy_.may_download && !has_failed_today())
      try_to_download();
    else
      take_from_cache();
    return chosen_;
  }

  const CompilerLimits& limits() const { return limits_; }

  std::vector<install::Forecast> forecast() {
    if (!wants_fetched() || !policy_.may_download) return {};
    try {
      return {installer().forecast(finder().find())};
    } catch (const Error& error) {
      if (policy_.use_of_fetched == Use::always) throw;
      warn_of_failure(error);
      return {};
    }
  }

 private:
  GccFinder finder() const { return {context_, decision_, toolkit_, limits_}; }
  install::Installer installer() const {
    return {install::Place(), context_.supply(purpose_ == Purpose::fetch)};
  }

  // Each policy has its own, so that one command with --compiler system moves no other.
  std::string memo_of_substitutes() const {
    return fmt::format("compilers/substitutes-{}{}{}", toolkit_.version.line().label(),
                       limits_.are_for_torch() ? "-torch" : "",
                       policy_.use_of_fetched == Use::never ? "-system" : "");
  }

  Strings earlier_substitutes() const {
    if (context_.settings().refresh) return {};
    return split(context_.cache().recall(memo_of_substitutes()).value_or(""), "\n");
  }

  // The earlier ones stay listed, since they may only be missing from this PATH.
  void settle_on_substitute() {
    if (policy_.use_of_fetched == Use::if_none_fits && finder().is_settled() && take_from_cache())
      return;
    if (purpose_ == Purpose::look) return;
    auto names = earlier_substitutes();
    names.push_back(chosen_.compiler.newly_found_as);
    context_.cache().remember(memo_of_substitutes(), join(names, "\n"));
  }

  void look_at_the_machine() {
    const auto own = toolkit::without_activation(context_.variables());
    named_ = toolkit::users_host_compiler(own, toolkit_.version);
    chosen_.compiler =
        host::choose_host_compiler(limits_, named_, earlier_substitutes(), own, context_.cache());
    // The user's own is then for the target, and the rest of the build may need one for this
    // machine.
    if (toolkit_.target && !named_.program.empty()) chosen_.compiler.replaces_default = false;
    chosen_.findings = host::judge_cc_and_cxx(limits_, own, context_.cache());
  }

  bool wants_fetched() const {
    if (policy_.use_of_fetched == Use::never) return false;
    if (policy_.use_of_fetched == Use::if_none_fits)
      return named_.program.empty() && !chosen_.compiler.is_usable();
    // The user's own is then for the target, which the fetched one cannot build for.
    return named_.program.empty() || !toolkit_.target;
  }

  void require_gcc() {
    if (policy_.may_download) {
      if (decision_.facts.lock && !finder().is_pinned())
        context_.progress().warn(
            fmt::format("{} pins no GCC that fits; `minictk lock --compiler {}` updates it",
                        os::native(decision_.facts.lock_path), decision_.spec.compiler.text()));
      download(finder().find());
    } else if (!take_from_cache()) {
      chosen_.compiler = {HostCompiler::Origin::not_fetched,
                          {},
                          "GCC is not fetched yet",
                          "run `minictk fetch` with the same options"};
    }
  }

  bool has_failed_today() const {
    const bool is_asked_for =
        decision_.spec.compiler != cuda::WantedCompiler() || context_.settings().refresh;
    return !is_asked_for && context_.cache().was_remembered_today(failure_memo);
  }

  void warn_of_failure(const Error& error) const {
    context_.progress().warn(fmt::format("could not fetch a host compiler: {}{}{}", error.what(),
                                         error.hint().empty() ? "" : "; ", error.hint()));
  }

  void try_to_download() {
    try {
      if (!finder().cached())
        context_.progress().note(fmt::format(
            "note: {}, so GCC is fetched from conda-forge; --compiler system forbids that",
            chosen_.compiler.problem));
      download(finder().find());
    } catch (const Error& error) {
      warn_of_failure(error);
      context_.cache().remember(failure_memo, "");
    }
  }

  void download(const Tree& gcc) {
    auto into_cache = installer();
    take(into_cache.install(gcc));
    chosen_.downloads = into_cache.downloaded();
  }

  bool take_from_cache() {
    const auto gcc = finder().cached();
    if (!gcc) return false;
    const auto cache = context_.cache();
    const auto root = install::cached_root(cache, *gcc);
    auto in_use =
        install::UseMarks(root, install::Place::Kind::cache, cache, context_.progress()).mark();
    auto fetched = Toolkit::open(root);
    if (!fetched || !fetched->spot_check_and_restore_metadata()) return false;
    fetched->in_use = std::move(in_use);
    fetched->note_use();
    take(std::move(*fetched));
    return true;
  }

  void take(Toolkit fetched) {
    const host::Compiler gxx{fetched.root / toolkit::wrappers_folder / "g++",
                             host::Compiler::Family::gcc, fetched.tree.version[0]};
    chosen_.compiler = {
        .origin = HostCompiler::Origin::fetched, .compiler = gxx, .replaces_default = true};
    if (purpose_ != Purpose::look) finder().settle(fetched.tree);
    chosen_.tools.push_back(std::move(fetched));
    if (chosen_.findings.empty() && named_.program.empty()) return;
    // CXX=g++ now means this one, which the exports put first on PATH.
    auto variables = toolkit::without_activation(context_.variables());
    variables["PATH"] = gxx.path.parent().text() + ":" + variables.get("PATH");
    if (policy_.use_of_fetched != Use::always) {
      chosen_.findings = host::judge_cc_and_cxx(limits_, variables, context_.cache());
      return;
    }
    chosen_.findings.clear();
    auto& overruled = chosen_.compiler.overruled = variables_against(gxx.path, variables);
    for (const auto& [name, fault] : host::unfit_cc_and_cxx(limits_, variables, context_.cache()))
      overruled.push_back(name);
  }

  Context& context_;
  const Decision& decision_;
  const Tree& toolkit_;
  Purpose purpose_;
  CompilerPolicy policy_;
  CompilerLimits limits_;
  cuda::NamedCompiler named_ = {};
  Environment chosen_;
};

}  // namespace

Environment with_compiler(Context& context, const Toolkit& toolkit, Purpose purpose) {
  // `fetch` also fills a cache for another machine.
  if (toolkit.tree.platform != context.machine() && purpose != Purpose::fetch) return {toolkit};
  CompilerChooser chooser(context, toolkit.tree, toolkit.root, purpose);
  auto environment = chooser.choose();
  environment.cuda = toolkit;
  judge_makefiles_compilers(context, chooser.limits(), environment);
  return environment;
}

std::vector<install::Forecast> forecast_compiler(Context& context, const Tree& toolkit,
                                                 const Path& root) {
  // A prefix may still hold another release, whose limits do not count.
  const auto present = Toolkit::open(root);
  const bool has_release = present && present->tree.version == toolkit.version;
  const auto limits_root = has_release ? root : install::cached_root(context.cache(), toolkit);
  return CompilerChooser(context, toolkit, limits_root, Purpose::fetch).forecast();
}

cuda::Trees named_compiler(Context& context, const Decision& decision, const Tree& toolkit) {
  if (compiler_policy(decision, toolkit.platform, Purpose::fetch).use_of_fetched != Use::always)
    return {};
  const auto limits =
      limits_of(context, decision, toolkit, install::cached_root(context.cache(), toolkit));
  return {GccFinder(context, decision, toolkit, limits).find()};
}

}  // namespace minictk::select
