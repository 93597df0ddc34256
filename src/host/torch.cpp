#include "minictk/host/torch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/error.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::host {
namespace {

// For `name = 'text'` and `name: Optional[str] = 'text'`.
std::string assigned_to(const std::string& name, const std::string& source) {
  for (const auto& line : split(source, "\r\n")) {
    const auto words = split(line, " :='\"");
    if (words.size() > 1 && words.front() == name) return words.back();
  }
  return "";
}

std::optional<Torch> torch_in(const Path& site) {
  const auto source = os::read_file(site / "torch/version.py", limits::source_bytes);
  if (!source) return std::nullopt;
  const auto cuda = cuda::Version::parse(assigned_to("cuda", *source));
  return Torch{site, assigned_to("__version__", *source),
               cuda ? std::optional(cuda->line()) : std::nullopt};
}

// Only Python knows where a shim, a user's folder or an editable install leads.
std::optional<Torch> ask_python(const Python& python, const os::Variables& variables) {
  // The first step keeps the current folder's modules from being run.
  const std::string code =
      "import sys; sys.path = [p for p in sys.path if p]; import importlib.util; "
      "print('torch at', importlib.util.find_spec('torch').origin)";
  for (const auto& program : python.programs) {
    for (const auto& line : split(os::capture({program, "-c", code}, variables).output, "\r\n")) {
      if (line.starts_with("torch at "))
        return torch_in(os::absolute(line.substr(9)).parent().parent());
    }
  }
  return std::nullopt;
}

}  // namespace

std::string Torch::read_cpp_extension() const {
  return os::read_file(site / "torch/utils/cpp_extension.py", limits::source_bytes).value_or("");
}

std::optional<Torch> find_torch(const Python& python, const os::Variables& variables) {
  std::vector<Path> sites;
  for (const auto& folder : variables.list("PYTHONPATH")) sites.push_back(os::absolute(folder));
  std::ranges::copy(python.sites(), std::back_inserter(sites));
  for (const auto& site : sites) {
    if (auto torch = torch_in(site)) return torch;
  }
  return ask_python(python, variables);
}

Error no_torch(const std::optional<Torch>& found, const Python& python) {
  if (found) {
    return {ErrorKind::request,
            fmt::format("torch {} in {} is a CPU or ROCm build, with no CUDA",
                        in_quotes(found->version), os::native(found->site)),
            "install a CUDA build of torch, or name a release, such as --cuda 12.8"};
  }
  return {ErrorKind::request,
          "the release is to be torch's, but there is no torch in " + python.description() +
              ", and no lock or index of the project names its CUDA",
          "install it, name its environment with --python, run `uv lock`, or name a release, such "
          "as --cuda 12.8"};
}

}  // namespace minictk::host
