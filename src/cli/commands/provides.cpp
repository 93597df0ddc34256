#include "minictk/cuda/provides.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"
#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/install/select.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::cli {
namespace {

// The name that the chosen release has for it; with no release chosen, the short name.
std::string component_in_release(const Invocation& invocation, const std::string& stem) {
  const auto mirrors = invocation.mirrors();
  const Chooser chooser(invocation, mirrors);
  if (cuda::WantedProduct::parse(stem) || !chooser.is_asked()) return stem;
  const cuda::Request request{.cuda = chooser.request().cuda,
                              .platform = chooser.platform(),
                              .components = {stem},
                              .no_deps = true};
  const auto selection = install::select(invocation.catalog(mirrors), invocation.cache(), request,
                                         nullptr, invocation.console);
  if (!selection.artifacts.empty()) return selection.artifacts.front().name();
  throw Error(
      ErrorKind::request,
      fmt::format("it belongs to {}, which is newer than CUDA {}", stem, selection.cuda.label()),
      "choose a later release");
}

Strings names_asked_about(const Strings& operands) {
  Strings names;
  for (const auto& operand : operands) {
    if (operand != "-") {
      names.push_back(operand);
      continue;
    }
    const auto missing = cuda::missing_in_log(os::read_standard_input(limits::document_bytes));
    names.insert(names.end(), missing.begin(), missing.end());
  }
  if (names.empty())
    throw Error(ErrorKind::request, "this log misses no file of CUDA's",
                "`minictk doctor` looks for other causes");
  return names;
}

// Why adding the component would not help; empty if it would.
std::string remark_on(const std::string& file, const std::string& stem, Subset subset,
                      const std::optional<toolkit::Toolkit>& in_use) {
  const auto major = cuda::cuda_major_of(file);
  if (major && (!in_use || in_use->selection.cuda[0] != *major))
    return fmt::format("{0} belongs to CUDA {1}; use --cuda {1} --with {2}", file, *major, stem);
  if (toolkit::is_left_out_by(subset, file, stem))
    return fmt::format("--{0} leaves out {1}; fetch {2} without --{0}{3}", row_of(subset).name,
                       file, stem,
                       subset == Subset::link_only ? ", or with MINICTK_LINK_ONLY=0" : "");
  if (!in_use || !in_use->selection.has(stem)) return "";
  const auto root = os::native(in_use->root);
  if (stem == "cccl" && in_use->selection.cuda[0] >= 13)
    return fmt::format(
        "cccl is there already, in {}/include/cccl, which only nvcc and pkg-config add", root);
  return fmt::format("{} is there already, in {}; `minictk doctor` looks for why a build misses it",
                     stem, root);
}

}  // namespace

void run_provides(const Invocation& invocation) {
  const auto& operands = invocation.settings.operands;
  const bool is_single = operands.size() == 1 && operands.front() != "-";
  const auto in_use = find_in_use(invocation);
  auto subset = invocation.settings.over(invocation.project().spec).subset();
  if (subset == Subset::all && in_use) subset = in_use->selection.subset;

  auto results = Json::array();
  std::vector<Strings> rows;
  Strings remarks;
  Strings to_add;
  std::optional<Error> unknown;
  for (const auto& file : names_asked_about(operands)) {
    const auto stem = cuda::provider_of(file);
    if (!stem) {
      if (unknown) invocation.console.error(unknown->what(), unknown->hint());
      unknown = cuda::no_provider(file);
      continue;
    }
    const auto component = component_in_release(invocation, *stem);
    const auto remark = remark_on(file, *stem, subset, in_use);
    results.push_back({{"name", file},
                       {"component", component},
                       {"present", in_use && in_use->selection.has(*stem)}});
    rows.push_back({file, component});
    if (!remark.empty() && !contains(remarks, remark)) remarks.push_back(remark);
    if (remark.empty() && !contains(to_add, *stem)) to_add.push_back(*stem);
  }
  if (is_single && !rows.empty())
    invocation.report(results.front(), rows.front().back() + "\n");
  else if (!rows.empty())
    invocation.report({{"results", results}, {"add", to_add}}, table(rows));
  for (const auto& remark : remarks) invocation.console.hint(remark);
  if (!to_add.empty())
    invocation.console.hint(fmt::format("add {} with {}", to_add.size() == 1 ? "it" : "them all",
                                        how_to_add(invocation, to_add)));
  if (unknown) throw Error(*unknown);
}

}  // namespace minictk::cli
