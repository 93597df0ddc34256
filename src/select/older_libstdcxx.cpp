#include "minictk/select/older_libstdcxx.hpp"

#include <fmt/format.h>

#include "minictk/base/digest.hpp"
#include "minictk/base/error.hpp"
#include "minictk/host/system.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::select {
namespace {

// 30 for libstdc++.so.6.0.30.
std::optional<unsigned> age_of(const std::optional<Path>& library) {
  const auto real = library ? os::real_path(*library) : std::nullopt;
  return real ? number_after(real->name(), ".so.6.0.") : std::nullopt;
}

}  // namespace

std::optional<Path> link_to_older_libstdcxx(const Path& environment, const host::Compiler& compiler,
                                            const os::Variables& variables,
                                            const store::Cache& cache) {
  // A virtual environment may rest on conda's Python.
  const auto python =
      os::real_path(environment / "bin/python").value_or(environment / "bin/python");
  const auto library = python.parent().parent() / "lib/libstdc++.so.6";
  const auto age = age_of(library);
  if (!age || *age >= age_of(host::find_library("libstdc++.so.6", {})).value_or(0))
    return std::nullopt;
  auto folder =
      cache.hooks() /
      fmt::format("libstdc++-{:016x}", content_hash(library.text() + compiler.path.text())) / "lib";
  if (os::exists(folder / "libstdc++.so")) return folder;
  const std::string archive(
      trim(os::capture({compiler.path.text(), "-print-file-name=libstdc++.a"}, variables).output));
  if (!is_absolute(archive)) return std::nullopt;
  try {
    os::make_folders(folder);
    os::replace_symlink("lib", folder + "64");
    os::replace_symlink(library.text(), folder / "libstdc++.so.6");
    os::replace_symlink(archive, folder / "libstdc++-newer.a");
    os::write_file(folder / "libstdc++.so", "GROUP ( libstdc++.so.6 -l:libstdc++-newer.a )\n");
    return folder;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace minictk::select
