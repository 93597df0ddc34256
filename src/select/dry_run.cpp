#include "minictk/select/dry_run.hpp"

#include "minictk/host/cuda_finder.hpp"
#include "minictk/select/fixed_paths.hpp"

namespace minictk::select {

cuda::Findings judge_dry_run(const Build& make, const toolkit::Toolkit& toolkit,
                             const os::Variables& variables) {
  auto command = make.words;
  command.insert(command.begin() + 1, {"--dry-run", "--keep-going", "-C", make.start});
  const auto output =
      replace_all(os::capture(command, variables, std::chrono::seconds(60)).output, "\\\n", " ");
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
  return {};
}

}  // namespace minictk::select
