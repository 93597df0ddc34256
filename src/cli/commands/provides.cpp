#include "minictk/cuda/provides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/cuda/build_log.hpp"
#include "minictk/select/activation.hpp"
#include "minictk/select/offers.hpp"

namespace minictk::cli {
namespace {

struct Questions {
  Strings names;
  std::vector<cuda::Advice> advice;
};

Questions asked_about(const Strings& operands) {
  Questions asked;
  for (const auto& operand : operands) {
    if (operand != "-") {
      asked.names.push_back(operand);
      continue;
    }
    cuda::BuildLog log;
    os::read_standard_input([&](std::string_view bytes) { log.read(bytes); });
    log.finish();
    std::ranges::copy(log.missing(), std::back_inserter(asked.names));
    std::ranges::copy(log.advice(), std::back_inserter(asked.advice));
  }
  if (asked.names.empty() && asked.advice.empty())
    throw Error(ErrorKind::request, "this log misses no file of CUDA's",
                "`minictk doctor` looks for other causes");
  return asked;
}

// The last is thrown, and so gives the exit code.
void complain_of_unknown(const Strings& files, Console& console) {
  std::optional<Error> last;
  for (const auto& file : files) {
    if (cuda::provider_of(file)) continue;
    if (last) console.error(last->what(), last->hint());
    last = cuda::no_provider(file);
  }
  if (last) throw Error(*last);
}

}  // namespace

void run_provides(const Invocation& invocation) {
  const auto& operands = invocation.arguments.operands;
  const auto [files, advice] = asked_about(operands);
  auto results = Json::array();
  std::vector<Strings> rows;
  Strings obstacles;
  Strings to_add;
  for (const auto& [file, to_name, component, is_present, obstacle] :
       select::find_providers(invocation.context, files)) {
    results.push_back({{"name", file}, {"component", component}, {"present", is_present}});
    rows.push_back({file, component});
    if (!obstacle.empty() && !contains(obstacles, obstacle)) obstacles.push_back(obstacle);
    if (obstacle.empty() && !contains(to_add, to_name)) to_add.push_back(to_name);
  }

  Json json = {{"results", results}, {"add", to_add}};
  for (const auto& [problem, fix] : advice)
    json["advice"].push_back({{"problem", problem}, {"fix", fix}});
  const bool is_single = operands.size() == 1 && operands.front() != "-";
  if (is_single && !rows.empty())
    invocation.report(results.front(), rows.front().back() + "\n");
  else if (!rows.empty() || !advice.empty())
    invocation.report(json, rows.empty() ? "" : table(rows));
  for (const auto& one : advice) invocation.console.warn(one.text());
  for (const auto& obstacle : obstacles) invocation.console.hint(obstacle);
  if (std::ranges::any_of(advice,
                          [](const cuda::Advice& one) { return contains(one.fix, "--cuda "); }))
    invocation.console.hint(
        "--cuda alone gives only the default set; add --detect to keep the project's libraries");
  if (!to_add.empty())
    invocation.console.hint(fmt::format("add {} with {}", to_add.size() == 1 ? "it" : "them all",
                                        select::how_to_add(invocation.context, to_add)));
  complain_of_unknown(files, invocation.console);
}

}  // namespace minictk::cli
