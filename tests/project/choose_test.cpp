#include "minictk/project/choose.hpp"

#include "minictk/cli/parser.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/project/project_file.hpp"
#include "samples.hpp"
#include "testing.hpp"

namespace minictk::project {
namespace {

cli::Settings settings_of(const std::string& flags, const os::Variables& variables = {}) {
  cli::CommandLine line;
  line.parse(split("lock " + flags, " "), variables);
  return line.settings;
}

cuda::Selection answer_to(const std::string& flags) {
  const auto request = settings_of(flags).to_request(cuda::Platform::parse("linux-64"));
  return cuda::resolve(request, {manifest_of({12, 9, 0}, "cuda_cccl cuda_nvrtc libcublas")})
      .selection;
}

// Each but `variables` is written as on a command line or in the file.
struct Row {
  std::string flags = {};
  os::Variables variables = {};
  std::string toml = {};
  std::string lock = {};
  std::string prefix = {};
  std::string outcome;
};

std::string outcome_of(const Row& row, bool is_format_1) {
  const auto settings = settings_of(row.flags, row.variables);
  Known known{.lines = {.driver = cuda::Version::of({12, 9})}};
  if (!row.lock.empty()) {
    known.lock = {settings_of(row.lock).normalized(), {answer_to(row.lock)}};
    if (is_format_1) known.lock->request = Spec::guess(known.lock->selections).normalized();
  }
  if (!row.prefix.empty()) known.prefix = answer_to(row.prefix);
  auto mode = settings.locked ? LockMode::locked : LockMode::follow;
  if (settings.upgrade) mode = LockMode::upgrade;
  const auto platform =
      cuda::Platform::parse(settings.platform.empty() ? "linux-64" : settings.platform);
  const auto choice =
      choose(settings.over(ProjectFile::parse(row.toml, "toml").spec), platform, known, mode);
  if (const auto* selection = std::get_if<cuda::Selection>(&choice))
    return "pinned " + names_of(*selection);
  if (std::holds_alternative<Stale>(choice)) return "stale";
  const auto& [request, pins] = std::get<ToResolve>(choice);
  Strings words{request.cuda.text()};
  for (const auto& name : request.components) words.push_back(cuda::stem_of(name));
  for (const auto& name : request.with) words.push_back("+" + name);
  if (request.subset == Subset::slim) words.emplace_back("slim");
  if (request.no_deps) words.emplace_back("no-deps");
  if (pins) words.emplace_back("keeping pins");
  return join(words, " ");
}

TEST_CASE("Flags, variables, the project file, the lock and the prefix decide in that order") {
  const std::string nvrtc = "--cuda 12.9 -c nvrtc";
  // clang-format off
  const std::vector<Row> rows = {
      {.flags = "--cuda 13", .variables = {{"MINICTK_CUDA", "12"}}, .toml = "cuda = 11", .outcome = "13"},
      {.flags = "--cuda=", .variables = {{"MINICTK_CUDA", "12"}}, .toml = "cuda = 11", .outcome = "12"},
      {.variables = {{"MINICTK_CUDA", " "}}, .toml = "cuda = 11\nslim = true", .outcome = "11 slim"},
      {.flags = "--with npp", .toml = "cuda = 12\nwith = 'cufft'", .outcome = "12 +npp +cufft"},
      {.variables = {{"MINICTK_COMPONENTS", "npp"}}, .toml = "cuda = 12\nwith = 'cufft'", .outcome = "12 npp"},
      {.flags = "--cuda driver", .outcome = "up-to-12.9"},

      {.lock = nvrtc, .outcome = "pinned cuda_nvrtc"},
      {.flags = "--locked", .toml = "cuda = 12\ncomponents = 'cuda-nvrtc'", .lock = nvrtc, .outcome = "pinned cuda_nvrtc"},
      {.flags = "--cuda driver -c nvrtc", .lock = nvrtc, .outcome = "pinned cuda_nvrtc"},
      {.flags = "--with cccl", .lock = nvrtc + " --slim", .outcome = "12.9.0 nvrtc +cccl slim keeping pins"},
      {.flags = "--cuda 12 -c cccl", .lock = nvrtc + " --slim", .outcome = "12.9.0 cccl keeping pins"},
      {.flags = "--cuda 13 -c nvrtc", .lock = nvrtc, .outcome = "13 nvrtc keeping pins"},
      {.flags = "--platform win-64", .lock = nvrtc, .outcome = "12.9.0 nvrtc"},
      {.flags = "--upgrade", .lock = "--cuda 12.9.0 -c cublas --no-deps", .outcome = "12.9 cublas no-deps"},
      {.flags = "--upgrade", .toml = "cuda = 12", .lock = nvrtc, .outcome = "12"},
      {.flags = "--locked --platform win-64", .lock = nvrtc, .outcome = "stale"},
      {.flags = "--locked", .toml = "with = 'cccl'", .lock = nvrtc, .outcome = "stale"},
      {.flags = "--locked", .toml = "slim = true", .lock = nvrtc, .outcome = "stale"},
      {.flags = "--locked --cuda 12.9 -c cublas", .lock = "--cuda 12.9 -c cublas --no-deps", .outcome = "stale"},

      {.prefix = nvrtc, .outcome = "pinned cuda_nvrtc"},
      {.flags = "--with cccl", .prefix = nvrtc + " --slim", .outcome = "12.9.0 nvrtc +cccl slim keeping pins"},
      {.toml = "cuda = 13", .prefix = nvrtc + " --slim", .outcome = "13"},
      {.lock = "--cuda 12 -c cccl", .prefix = nvrtc, .outcome = "pinned cuda_cccl"},
      {.flags = "--locked", .prefix = nvrtc, .outcome = "stale"},
  };
  // clang-format on
  for (const auto& row : rows) {
    INFO("flags: " << row.flags << "; toml: " << row.toml << "; lock: " << row.lock);
    CHECK(outcome_of(row, false) == row.outcome);
    CHECK(outcome_of(row, true) == row.outcome);
  }
  CHECK(contains(error_of([] { outcome_of({.flags = "--slim", .outcome = ""}, false); }),
                 "no CUDA release"));
}

TEST_CASE("A lock is the answer to its own request, whatever the tables say by now") {
  const auto asked = settings_of("--cuda 12.9 -c cublas");
  const Known known{
      .lock = LockFile{asked.normalized(), {answer_to("--cuda 12.9 -c cublas --no-deps")}}};
  const auto choice = choose(asked, cuda::Platform::parse("linux-64"), known, LockMode::locked);
  CHECK(names_of(std::get<cuda::Selection>(choice)) == "libcublas");
}

TEST_CASE("Extending keeps only what is of the same release") {
  auto earlier = answer_to("--cuda 12.9 -c nvrtc");
  CHECK(names_of(extended(answer_to("--cuda 12.9 -c cccl"), earlier)) == "cuda_cccl cuda_nvrtc");
  earlier.cuda = cuda::Version::of({12, 8, 0});
  CHECK(names_of(extended(answer_to("--cuda 12.9 -c cccl"), earlier)) == "cuda_cccl");
}

}  // namespace
}  // namespace minictk::project
