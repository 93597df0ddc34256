// All the reading that a decision rests on.

#include <fmt/format.h>

#include "minictk/base/limits.hpp"
#include "minictk/cuda/soname.hpp"
#include "minictk/detect/top.hpp"
#include "minictk/host/hook.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/select/command.hpp"
#include "minictk/select/context.hpp"
#include "minictk/select/in_use.hpp"
#include "minictk/select/installing.hpp"
#include "minictk/select/switches.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {
namespace {

std::optional<project::LockFile> read_lock(const Path& path, const Settings& settings,
                                           Progress& progress) {
  const auto text =
      os::is_visible(path) ? os::read_file(path, limits::document_bytes) : std::nullopt;
  if (!text && settings.locked)
    throw Error(ErrorKind::request, "--locked was given, but there is no " + os::native(path),
                "write it with `minictk lock`");
  if (!text) return std::nullopt;
  try {
    return project::LockFile::parse(*text, os::native(path));
  } catch (const Error& error) {
    if (!settings.upgrade) throw;
    progress.warn(std::string(error.what()) +
                  "; the new lock lacks any platform or setting that only this one named, so give "
                  "those again, as with --platforms");
    return std::nullopt;
  }
}

// Empty for a program that may be run but not read.
std::string first_line_of(const Path& program) {
  try {
    std::string start(256, '\0');
    start.resize(os::File::open(os::real_path(program).value_or(program)).read(0, start));
    return start.substr(0, start.find('\n'));
  } catch (const Error&) {
    return "";
  }
}

bool names_cuda(const detect::Binary& file) {
  const auto is_cudas = [](const std::string& name) {
    return cuda::Soname::parse(name).has_value();
  };
  return std::ranges::any_of(file.elf.needed, is_cudas) ||
         std::ranges::any_of(file.elf.named, is_cudas);
}

}  // namespace

Facts Context::facts_without_files() const {
  Facts facts{.settings = settings_, .machine = machine()};
  const auto own = toolkit::without_activation(variables_);
  for (const auto* name : cuda::architecture_variables)
    facts.architecture_variables[name] = own.get(name);
  return facts;
}

Facts Context::read_facts(const Path& lock_path) const {
  auto facts = facts_without_files();
  facts.lock_path = lock_path;
  facts.implies_detect = implies_detect_;
  facts.aim = settings_.aim;
  facts.file = project::ProjectFile::read_beside(lock_path);
  facts.lock = read_lock(lock_path, settings_, progress_);
  if (os::is_visible(project::project_file_beside(lock_path)))
    facts.project_folder = lock_path.parent();
  if (const auto folder = prefix()) {
    if (auto present = toolkit::Toolkit::intended(*folder)) facts.prefix = std::move(present->tree);
  } else if (!facts.file.prefix.empty() &&
             (!facts.lock || !settings_.lock_file.empty() || !settings_.subsets.empty())) {
    auto held = toolkit::Toolkit::intended(path_in_project(facts.file.prefix, lock_path.parent()));
    if (held && held->tree.kind != cuda::TreeKind::empty)
      facts.project_prefix = std::move(held->tree);
  }
  return facts;
}

Path Context::top_of(const Facts& facts) const {
  if (facts.project_folder) return *facts.project_folder;
  const auto installing = installing_in(settings_.command, {}, {});
  const bool names_another =
      installing.only_installs && os::is_folder(os::absolute(installing.project));
  return detect::find_top(os::absolute(names_another ? installing.project : "."), path_of("~"));
}

std::optional<Path> Context::folder_to_crawl(const Facts& facts) const {
  auto top = top_of(facts);
  const auto real = os::real_path(top).value_or(top);
  const bool holds_everything =
      !facts.project_folder && (real == real.parent() || real == os::real_path(path_of("~")));
  return holds_everything ? std::nullopt : std::optional(std::move(top));
}

void Context::scan_sources(const Facts& facts) {
  const auto crawled = folder_to_crawl(facts);
  const auto top = crawled ? *crawled : top_of(facts);
  const auto given =
      facts.is_kept()
          ? detect::Given()
          : what_is_given(settings_.command, toolkit::without_activation(variables_), cache());
  // A build and a run alternate, and each keeps its own.
  const auto name =
      store::Cache::memo_for("sources", fmt::format("{} {}", given.switches.size(), top.text()));
  const auto earlier = cache().recall(name).value_or("");
  auto memo = earlier;
  found_.detection = crawled ? detect::scan(top, threads(), given, memo)
                             : detect::scan_top_files(top, threads(), given);
  if (memo != earlier) cache().remember(name, memo);
  if (top != os::absolute(".")) found_.top = top;
}

void Context::scan_programs(const Facts& facts) {
  found_.current_folder = os::real_path(os::absolute(".")).value_or(Path());
  std::vector<Path> paths;
  for (const auto& text : settings_.programs) paths.push_back(path_of(text));
  for (const auto& text : settings_.programs.empty() ? facts.file.programs : Strings()) {
    const auto path = path_in_project(text, facts.lock_path.parent());
    if (os::exists(path))
      paths.push_back(path);
    else
      found_.missing_programs.push_back(text);
  }

  for (const auto& path : paths) {
    const auto meant = detect::what_is_meant_by(path);
    if (os::is_folder(meant) && os::is_visible(meant / "pyvenv.cfg"))
      found_.python_folders.push_back((meant / "bin").text());
  }
  found_.binaries = binaries_at(paths);
}

std::vector<Path> Context::programs_of_command() {
  const auto& environment = found_.python.environment;
  std::vector<Path> programs;
  const auto steps = steps_of(settings_.command);
  found_.command.only_builds = !steps.empty();
  found_.command.has_one_step = steps.size() == 1;
  for (const auto& [step, folder, variables, is_conditional] : steps) {
    const auto words = without_wrapper(step);
    const auto& name = words.front();
    const bool is_relative = contains(name, "/") && !is_absolute(name);
    const auto program =
        os::find_program(is_relative ? join({folder, name}, "/") : name, variables_);
    const auto start = program ? first_line_of(*program) : "";
    const bool is_pythons = (start.starts_with("#!") && contains(start, "python")) ||
                            (program && environment && program->parent() == *environment / "bin");
    const auto kind = kind_of_step(words, is_pythons);
    found_.command.runs_python |= kind == StepKind::python;
    found_.command.only_builds &= kind == StepKind::build;
    if (kind == StepKind::program && program && start.starts_with("\177ELF"))
      programs.push_back(*program);
  }
  return programs;
}

void Context::scan_command(const Facts& facts) {
  found_.current_folder = os::real_path(os::absolute(".")).value_or(Path());
  found_.python = python();
  const auto in_use = find_in_use(variables_, cache());
  if (in_use.active) found_.active_release = in_use.active->tree.version;
  if (in_use.last_run) found_.last_release = in_use.last_run->tree.version;

  auto paths = programs_of_command();
  if (const auto top = facts.aim == Aim::use ? std::nullopt : folder_to_crawl(facts))
    paths.push_back(*top);
  try {
    auto& command = found_.command;
    // A program that loads CUDA itself has no use for the Python beside it.
    const bool may_stand_alone =
        !settings_.command.empty() && !command.runs_python && !paths.empty();
    if (may_stand_alone) command.binaries = binaries_at(paths);
    if (std::ranges::any_of(command.binaries->files, names_cuda)) return;

    // Of a conda environment only the packages count, and not what conda has put beside them.
    auto sites =
        found_.python.environment || command.runs_python ? python_sites() : std::vector<Path>();
    std::erase_if(sites, [](const Path& site) { return !os::is_visible(site); });
    command.are_binaries_pythons = !sites.empty();
    paths.insert(paths.end(), sites.begin(), sites.end());
    if (!sites.empty() || (!may_stand_alone && !paths.empty()))
      command.binaries = binaries_at(paths);
  } catch (const Error& error) {
    progress_.warn(std::string("cannot tell what the command loads: ") + error.what());
  }
}

std::shared_ptr<const detect::Binaries> Context::binaries_at(const std::vector<Path>& paths) const {
  std::string names;
  for (const auto& path : paths) names += path.text() + "\n";
  const auto memo = store::Cache::memo_for("binaries", names);
  auto binaries =
      detect::Binaries::parse(cache().recall(memo).value_or("")).value_or(detect::Binaries());
  if (!binaries.is_current(threads())) {
    binaries = detect::scan_binaries(paths, binaries, threads());
    cache().remember(memo, binaries.to_text());
  }
  return std::make_shared<detect::Binaries>(std::move(binaries));
}

host::Python Context::python() const {
  // Of a script, the first step that may be Python's.
  const auto steps = steps_in(settings_.command);
  const auto step = std::ranges::find_if(steps, [](const Strings& words) {
    const auto name = name_of(words.front());
    return name.starts_with("py") || name.starts_with("pip") || name == "uv" ||
           contains(words.front(), "/bin/");
  });
  return host::find_python(with_home_expanded(settings_.python),
                           step == steps.end() ? Strings() : *step, os::absolute("."), variables_);
}

const std::vector<Path>& Context::python_sites() {
  if (python_sites_) return *python_sites_;
  const auto runs_python = [](const Strings& words) {
    return kind_of_step(without_wrapper(words), false) == StepKind::python;
  };
  const bool may_ask =
      found_.command.runs_python || std::ranges::any_of(steps_in(settings_.command), runs_python);
  return python_sites_.emplace(may_ask ? python().sites_by_asking(variables_)
                                       : python().likely_sites(variables_));
}

void Context::look_for_torch() {
  found_.python = python();
  found_.torch = host::find_torch(found_.python, variables_);

  // As lib/python3.12/site-packages.
  const auto sites = found_.python.environment && os::is_visible(*found_.python.environment)
                         ? found_.python.sites()
                         : host::Python().likely_sites(variables_);
  const auto version =
      sites.empty()
          ? std::nullopt
          : cuda::Version::parse(replace_all(sites.front().parent().name(), "python", ""));
  auto [installation, words, folder, project, only_installs] =
      installing_in(settings_.command, variables_,
                    {os::is_windows, os::architecture(),
                     version && version->size() == 2 ? version : std::nullopt});
  found_.planned_torch =
      detect::find_planned_torch(os::absolute(folder), os::absolute(project), words, installation);
  // A launcher such as pyenv's does not show its version, and asking takes long.
  if (installation.python || !found_.planned_torch || found_.planned_torch->rival.empty()) return;
  const auto banner = split(os::capture({"python3", "--version"}, variables_).output, " \r\n");
  if (const auto own = cuda::Version::parse(banner.empty() ? "" : banner.back()))
    installation.python = own->line();
  found_.planned_torch =
      detect::find_planned_torch(os::absolute(folder), os::absolute(project), words, installation);
}

void Context::find_out(Question question, const Facts& facts) {
  if (!found_.answered.insert(question).second) return;
  switch (question) {
    case Question::sources: scan_sources(facts); break;
    case Question::binaries: scan_programs(facts); break;
    case Question::command: scan_command(facts); break;
    case Question::torch: look_for_torch(); break;
    case Question::driver:
      found_.driver = host::find_driver(toolkit::without_activation(variables_), cache());
      break;
    case Question::gpu:
      found_.gpus = host::find_gpus(toolkit::without_activation(variables_), cache());
      break;
  }
}

Decision Context::gather_and_decide(Facts facts) {
  auto decision = decide(std::move(facts));
  while (decision.question) {
    find_out(*decision.question, decision.facts);
    decision.facts.found = found_;
    decision = decide(std::move(decision.facts));
  }
  tell(decision.remarks);
  return decision;
}

const Decision& Context::decision() {
  if (decision_) return *decision_;
  return decision_.emplace(gather_and_decide(read_facts(lock_path())));
}

const std::optional<host::Torch>& Context::torch() {
  find_out(Question::torch, {});
  return found_.torch;
}

const std::optional<Path>& Context::hook() {
  // The loader asks the hook only of the folders that it searches.
  if (!hook_) hook_ = settings_.no_ld_library_path ? std::nullopt : host::find_hook(cache());
  return *hook_;
}

const std::vector<host::Gpu>& Context::gpus() {
  find_out(Question::gpu, {});
  return found_.gpus;
}

bool Context::has_gpu() {
  // nvidia-smi may take half a second.
  return host::has_gpu_device() || !gpus().empty();
}

const std::optional<host::Driver>& Context::driver() {
  find_out(Question::driver, {});
  return found_.driver;
}

}  // namespace minictk::select
