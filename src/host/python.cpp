#include "minictk/host/python.hpp"

#include <algorithm>

#include "minictk/base/error.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::host {
namespace {

Python in_environment(const Path& folder) {
  return {folder, {(folder / (os::is_windows ? "Scripts/python" : "bin/python")).text()}};
}

// Its python is never run, since it may have come with a project that was just cloned.
Python found_in(const Path& project) { return {project / ".venv", {}, true}; }

bool is_environment(const Path& folder) {
  return os::is_visible(folder / "pyvenv.cfg") || os::is_visible(folder / "conda-meta");
}

Python named_python(const std::string& named, const os::Variables& variables) {
  const bool is_path = named.find_first_of("/\\") != std::string::npos;
  const auto program = is_path && os::is_folder(os::absolute(named))
                           ? std::nullopt
                           : os::find_program(named, variables);
  if (program) {
    const auto folder = os::absolute(program->text()).parent().parent();
    return is_environment(folder) ? in_environment(folder)
                                  : Python{std::nullopt, {program->text()}};
  }
  if (os::is_folder(os::absolute(named))) return in_environment(os::absolute(named));
  throw Error(ErrorKind::request,
              "--python names " + in_quotes(named) + ", which is no program and no folder",
              "name an environment, such as .venv, or its python");
}

std::optional<Path> nearest_folder_with(const char* name, const Path& start) {
  for (auto folder = start;; folder = folder.parent()) {
    if (os::is_visible(folder / name)) return folder;
    if (folder.parent() == folder) return std::nullopt;
  }
}

bool is_conda_base(const os::Variables& variables) {
  return variables.get("CONDA_DEFAULT_ENV") == "base" ||
         os::is_visible(os::absolute(variables.get("CONDA_PREFIX")) / "condabin");
}

std::optional<Python> python_of_program(const std::string& name, const os::Variables& variables) {
  const auto program = os::find_program(name, variables);
  if (!program) return std::nullopt;
  const auto folder = os::absolute(program->text()).parent();
  const auto file = program->name();
  const bool is_python = file.starts_with("python") || file.starts_with("pip3") ||
                         contains({"pip", "pip.exe", "pytest"}, file);
  // A tool such as cmake may lie in an environment of its own, and build for another.
  if (!is_python && !contains(name, "/")) return std::nullopt;
  if (is_environment(folder.parent())) return in_environment(folder.parent());
  if (!is_python) return std::nullopt;
  if (file.starts_with("python")) return Python{std::nullopt, {program->text()}};
  return Python{std::nullopt, {(folder / "python3").text(), (folder / "python").text(), "python3"}};
}

// `uv pip` and --active take the active environment, and its other commands the project's.
bool ignores_active_environment(const Strings& command) {
  return command.size() > 1 && name_of(command.front()) == "uv" && command[1] != "pip" &&
         !contains(command, "--active");
}

// "python3.12". An environment that was made again with another Python keeps the old folder too.
std::string library_folder_of(const Path& environment) {
  auto name = os::real_path(environment / "bin/python").value_or(environment).name();
  if (name.starts_with("python3.")) return name;
  const auto settings = os::read_file(environment / "pyvenv.cfg", limits::source_bytes);
  for (const auto& line : split(settings.value_or(""), "\r\n")) {
    const auto words = split(line, " =.");
    if (words.size() > 2 && words[0].starts_with("version"))
      return "python" + words[1] + "." + words[2];
  }
  return "";
}

}  // namespace

std::string Python::description() const {
  if (environment) return os::native(*environment);
  return programs.size() == 1 ? programs.front() : "the Python on PATH";
}

std::vector<Path> Python::sites() const {
  if (!environment) return {};
  if (os::is_visible(*environment / "Lib/site-packages"))
    return {*environment / "Lib/site-packages"};
  const auto own = *environment / "lib" / library_folder_of(*environment) / "site-packages";
  if (os::is_visible(own)) return {own};
  auto names = os::list_folder(*environment / "lib");
  std::ranges::sort(names);
  std::vector<Path> all;
  all.reserve(names.size());
  for (const auto& name : names) all.push_back(*environment / "lib" / name / "site-packages");
  return all;
}

std::vector<Path> Python::likely_sites(const os::Variables& variables) const {
  if (environment) return sites();
  for (const auto& name : programs) {
    const auto program = os::find_program(name, variables);
    const auto real = program ? os::real_path(*program) : std::nullopt;
    if (!real) continue;
    const auto prefix = os::absolute(program->text()).parent().parent();
    if (is_environment(prefix)) return in_environment(prefix).sites();
    const auto folder = "lib/" + real->name();
    return {os::absolute(variables.get("HOME")) / ".local" / folder / "site-packages",
            Path("/usr/local") / folder / "dist-packages",
            real->parent().parent() / folder / "site-packages"};
  }
  return {};
}

std::vector<Path> Python::sites_by_asking(const os::Variables& variables) const {
  auto likely = likely_sites(variables);
  // The real program has its version in its name, and so has that folder.
  if (environment || likely.empty() || contains(likely.front().parent().name(), ".")) return likely;

  const std::string code =
      "import site; print('', site.getusersitepackages(), *site.getsitepackages(), sep='\\n')";
  std::vector<Path> told;
  for (const auto& program : programs) {
    for (const auto& line :
         split(os::capture({program, "-I", "-c", code}, variables).output, "\r\n")) {
      if (is_absolute(line) && line.ends_with("-packages")) told.emplace_back(line);
    }
    if (!told.empty()) return told;
  }
  return likely;
}

Python find_python(const std::string& named, const Strings& command, const Path& start,
                   const os::Variables& variables) {
  if (!named.empty()) return named_python(named, variables);
  if (auto python = command.empty() ? std::nullopt : python_of_program(command.front(), variables))
    return std::move(*python);

  const auto conda = variables.get("CONDA_PREFIX");
  auto active = variables.get("VIRTUAL_ENV");
  if (active.empty() && !conda.empty() && !is_conda_base(variables)) active = conda;
  if (!active.empty() && !ignores_active_environment(command))
    return in_environment(os::absolute(active));

  const auto uv_project = nearest_folder_with("uv.lock", start);
  if (const auto folder = variables.get("UV_PROJECT_ENVIRONMENT"); !folder.empty()) {
    const auto project =
        uv_project.value_or(nearest_folder_with("pyproject.toml", start).value_or(start));
    return in_environment(os::absolute(is_absolute(folder) ? folder : (project / folder).text()));
  }
  if (!active.empty() && !uv_project && !nearest_folder_with("pyproject.toml", start))
    return in_environment(os::absolute(active));
  if (const auto project = uv_project ? uv_project : nearest_folder_with(".venv/pyvenv.cfg", start))
    return found_in(*project);

  // Activating the base has put it on PATH, but another may have come before it since.
  const auto first = os::find_program("python", variables);
  if (!conda.empty() && (!first || os::is_within(first->parent(), os::absolute(conda))))
    return in_environment(os::absolute(conda));
  return {};
}

}  // namespace minictk::host
