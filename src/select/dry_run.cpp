#include "minictk/select/dry_run.hpp"

#include "minictk/host/cuda_finder.hpp"
#include "minictk/select/fixed_paths.hpp"

namespace minictk::select {

cuda::Findings judge_dry_run(const DoubtfulMake& doubtful, const toolkit::Toolkit& toolkit,
                             const os::Variables& variables) {
  const auto& make = doubtful.make;
  auto command = make.words;
  // The shell would have filled these in, and the number of jobs changes no command.
  std::erase_if(command, [](const std::string& word) {
    return word.starts_with("-j$") || word == "$(nproc)";
  });
  command.insert(command.begin() + 1, {"--dry-run", "--keep-going", "-C", make.start});
  auto own = make.variables;
  // Only the shell knows what these come to.
  std::erase_if(own, [](const auto& variable) { return contains(variable.second, "$"); });
  own.insert(variables.begin(), variables.end());
  const auto outcome = os::capture(command, own, std::chrono::seconds(60));
  const auto output = replace_all(outcome.output, "\\\n", " ");
  host::CudaFinder finder;
  for (const auto& line : split(output, "\n")) {
    for (const auto& words : steps_in({"sh", "-c", line})) {
      if (!is_compiler(words.front())) continue;
      if (auto found =
              judge_words(words, "a command of the Makefile", toolkit, finder.as_function());
          !found.empty())
        return found;
    }
  }
  return outcome.status == 0 ? cuda::Findings() : doubtful.if_make_cannot_tell;
}

}  // namespace minictk::select
