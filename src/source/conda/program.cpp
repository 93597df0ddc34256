#include "minictk/source/conda/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/archive/writer.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/source/partial.hpp"
#include "minictk/store/entry.hpp"

namespace minictk::source::conda {
namespace {

constexpr auto pinned_release = "2.9.0-0";

struct PinnedProgram {
  std::string_view architecture;
  std::string_view subdir;
  std::string_view sha256;
  std::uint64_t size;
};

constexpr auto pinned_programs = std::to_array<PinnedProgram>({
    {"x86_64", "linux-64", "366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3",
     18'292'808},
    {"aarch64", "linux-aarch64", "9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7",
     22'020'296},
});

constexpr auto how_to_name_it =
    "install micromamba 2.7 or later, or name it with MINICTK_MICROMAMBA";

const PinnedProgram& pinned_program() {
  for (const auto& program : pinned_programs) {
    if (!os::is_windows && program.architecture == os::architecture()) return program;
  }
  throw Error(ErrorKind::unavailable, "micromamba is needed, and none was found", how_to_name_it);
}

store::Entry download_program(const net::Url& url, const cuda::Artifact& program,
                              const Mirrors& mirrors, const store::Cache& cache) {
  const auto& digest = program.sha256.hex();
  cache.prepare();
  const auto lock =
      os::Lock::wait(cache.lock(digest), os::Lock::Mode::exclusive,
                     "another minictk that is fetching micromamba", mirrors.progress());
  if (auto entry = store::open_entry(cache, {program.sha256})) return std::move(*entry);

  mirrors.progress().note(
      fmt::format("fetching micromamba {}, {}", pinned_release, human_size(program.size)));
  Partial partial(cache.downloads() / (digest + ".part"), lock.is_held());
  partial.fill(mirrors, url, program, [&] {
    partial.download(mirrors, url, program, [](std::uint64_t) {}, os::Cancellation());
  });
  const store::Staging staging(cache, digest);
  archive::Writer writer(staging.files(), archive::Rules::for_archive(program.sha256, 0, false));
  auto output =
      writer.open(*writer.admit({.name = "top/micromamba", .mode = 0755, .size = program.size}));
  os::for_each_chunk(partial.file(), [&](std::string_view bytes) { output.write(bytes); });
  output.finish();
  partial.remove();
  return staging.publish({program.sha256}, writer.finish());
}

Path fetch_pinned(const std::string& address, const Mirrors& mirrors, const store::Cache& cache) {
  const auto& pinned = pinned_program();
  const cuda::Artifact program{.name = "micromamba",
                               .sha256 = Sha256::parse(pinned.sha256).value_or(Sha256()),
                               .size = pinned.size};
  auto entry = store::open_entry(cache, {program.sha256});
  const auto makers = fmt::format(
      "https://github.com/mamba-org/micromamba-releases/releases/download/{}/micromamba-{}",
      pinned_release, pinned.subdir);
  try {
    if (!entry)
      entry = download_program(net::Url::parse(address.empty() ? makers : address), program,
                               mirrors, cache);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::machine) throw;
    throw Error(error.kind(), std::string("cannot fetch micromamba: ") + error.what(),
                fmt::format("{}; an address there must serve micromamba-{} of release {}",
                            how_to_name_it, pinned.subdir, pinned_release));
  }
  // Its last use, for `cache prune`.
  os::touch(entry->folder / "receipt");
  return entry->files() / "micromamba";
}

std::optional<cuda::Version> ask_version(const Path& program, const os::Variables& variables) {
  const auto outcome = os::capture({program.text(), "--version"}, variables);
  return outcome.status == 0 ? micromamba_version(outcome.output) : std::nullopt;
}

Program program_of(Path path, const cuda::Version& version) {
  return {std::move(path), version >= cuda::Version::of({2, 4})};
}

Program named_program(const std::string& named, const os::Variables& variables) {
  const auto path = os::find_program(named, variables);
  const auto subject = "MINICTK_MICROMAMBA names " + in_quotes(named);
  if (!path)
    throw Error(ErrorKind::request, subject + ", which is no program",
                "give micromamba's path or its address, or unset the variable");
  const auto version = ask_version(*path, variables);
  // It may be the user's own wrapper. If it is broken, its failure will say how.
  if (!version) return {*path};
  if (const auto fault = micromamba_fault(*version))
    throw Error(ErrorKind::request, subject + ", which " + *fault,
                "name micromamba 2.7 or later, or unset the variable");
  return program_of(*path, *version);
}

std::vector<Path> installed_programs(const os::Variables& variables) {
  Strings names = {variables.get("MAMBA_EXE")};
  for (const auto& folder : variables.list("PATH")) names.push_back(folder + "/micromamba");
  std::vector<Path> programs;
  for (const auto& name : names) {
    const auto path = name.empty() ? std::nullopt : os::find_program(name, variables);
    if (path && std::ranges::count(programs, *path) == 0) programs.push_back(*path);
  }
  return programs;
}

}  // namespace

std::optional<cuda::Version> micromamba_version(const std::string& output) {
  for (const auto& line : split(output, "\r\n")) {
    const auto numbers = split(line, ".");
    if (numbers.size() < 3) continue;
    if (auto version = cuda::Version::parse(numbers[0] + "." + numbers[1]))
      return cuda::Version::parse(line).value_or(*version);
  }
  return std::nullopt;
}

std::optional<std::string> micromamba_fault(const cuda::Version& version) {
  if (version[0] < 2)
    return fmt::format("is version {}, and too old to list packages", version.label());
  if (version.line() == cuda::Version::of({2, 6}))
    return fmt::format("is version {}, and stalls on a mirror whose index has no shards",
                       version.label());
  return std::nullopt;
}

Program find_micromamba(const std::string& named, const os::Variables& variables,
                        const Mirrors& mirrors, const store::Cache& cache) {
  if (contains(named, "://")) return {fetch_pinned(named, mirrors, cache)};
  if (!named.empty()) return named_program(named, variables);
  std::string passed_over;
  for (const auto& path : installed_programs(variables)) {
    const auto version = ask_version(path, variables);
    const auto fault = version ? micromamba_fault(*version) : "does not say its version";
    if (version && !fault) return program_of(path, *version);
    const auto reason = fmt::format("{} {}", path.text(), fault.value_or(""));
    mirrors.progress().detail(reason);
    passed_over += "; " + reason;
  }
  try {
    return {fetch_pinned("", mirrors, cache)};
  } catch (const Error& error) {
    throw Error(error.kind(), error.what() + passed_over, error.hint());
  }
}

}  // namespace minictk::source::conda
