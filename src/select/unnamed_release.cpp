#include "minictk/select/unnamed_release.hpp"

#include <fmt/format.h>

namespace minictk::select {
namespace {

using project::Release;

class ReleaseChooser {
 public:
  ReleaseChooser(const Decision& decision, const detect::Loads& of_command)
      : decision_(decision),
        found_(decision.facts.found),
        of_command_(of_command),
        buildable_(cuda::lines_meeting(decision.demands(decision.platform))) {}

  UnnamedRelease run() {
    const bool is_settled = take_torch_to_build_against() || take_line_of_pythons_torch() ||
                            take_major_of_binaries() || take_major_of_a_package() ||
                            take_active_release();
    if (!is_settled) take_newest_that_runs();
    return std::move(result_);
  }

 private:
  bool take(Release release, const std::string& why) {
    result_.release = std::move(release);
    result_.remarks.push_back({Remark::Level::note, "no release was named" + why});
    return true;
  }

  // A Python environment that only lies beside a build must not fail it.
  bool suits_the_build(const cuda::Version& line) const {
    return found_.command.runs_python || !found_.command.are_binaries_pythons ||
           buildable_.has(line);
  }

  bool take_torch_to_build_against() {
    if (!decision_.sources_use_torch()) return false;
    result_.questions.push_back(Question::torch);
    if ((found_.torch && found_.torch->cuda) || found_.planned_torch)
      return take({Release::Kind::torch}, "; taking torch's");
    result_.remarks.push_back(
        {Remark::Level::warning, fmt::format("this project uses torch, but {} has none that is "
                                             "built for CUDA, and no lock says which it will be",
                                             found_.python.description())});
    return false;
  }

  // Its line alone: the toolkit that "torch" means is for building an extension.
  bool take_line_of_pythons_torch() {
    if (!found_.command.runs_python && !found_.command.are_binaries_pythons) return false;
    result_.questions.push_back(Question::torch);
    const auto& torch = found_.torch;
    if (!torch || !torch->cuda || !suits_the_build(*torch->cuda)) return false;
    // torch brings its own libraries, and what lacks some decides.
    const auto major = (*torch->cuda)[0];
    if (!of_command_.needed.empty() && of_command_.major.value_or(major) != major) return false;
    return take(Release::of(*torch->cuda),
                fmt::format("; taking CUDA {}, which torch {} is built for", torch->cuda->label(),
                            torch->version));
  }

  bool take_major_of_binaries() {
    if (!of_command_.major) return false;
    auto release = of_command_.line.value_or(cuda::Version::of({*of_command_.major}));
    if (!suits_the_build(cuda::Version::of({release[0], 9})) && !suits_the_build(release))
      return false;
    // A program then runs on the toolkit that has built it.
    const auto in_use = found_.release_in_use();
    const bool stays = in_use && in_use->begins_with(release) &&
                       !decision_.facts.settings.refresh &&
                       in_use->line() <= of_command_.newest_line.value_or(in_use->line());
    const auto& needed = of_command_.needed;
    if (needed.empty() && of_command_.present.empty()) return stays && take_release_in_use(*in_use);
    return take(Release::of(stays ? *in_use : release),
                fmt::format("; taking CUDA {}, which {} needs", release.label(),
                            needed.empty() ? found_.python.description()
                                           : std::string(name_of(needed.begin()->second))));
  }

  bool take_release_in_use(const cuda::Version& release) {
    return take(Release::of(release),
                fmt::format("; taking CUDA {}, which is in use here", release.label()));
  }

  bool take_major_of_a_package() {
    if (found_.detection.majors.size() != 1) return false;
    const auto& [major, file] = *found_.detection.majors.begin();
    return take(Release::parse(major),
                fmt::format("; taking CUDA {}, which {} asks for", major, file));
  }

  // Or a `run` inside a build would bring a second CUDA into it. Offline, the last one here is what
  // a login node has prepared.
  bool take_active_release() {
    const auto& settings = decision_.facts.settings;
    const auto active = settings.offline ? found_.release_in_use() : found_.active_release;
    if (!active || !buildable_.has(*active) || settings.refresh) return false;
    return take_release_in_use(*active);
  }

  bool take_newest_that_runs() {
    if (!decision_.is_for_this_machine())
      return take({}, " and the toolkit is for another machine; taking the latest");
    result_.questions.push_back(Question::driver);
    const auto& driver = found_.driver;
    if (!driver) return take({}, " and no driver was found; taking the latest");
    if (buildable_.shared_with({.newest = driver->cuda}).is_empty())
      return take(
          {},
          fmt::format(
              ", and the architectures need {}, which driver {} does not run; taking the latest",
              buildable_.text(), driver->version));
    return take({Release::Kind::driver},
                "; taking the newest that driver " + driver->version + " runs");
  }

  const Decision& decision_;
  const Answers& found_;
  const detect::Loads& of_command_;
  cuda::Lines buildable_;
  UnnamedRelease result_;
};

}  // namespace

UnnamedRelease choose_unnamed_release(const Decision& decision, const detect::Loads& of_command) {
  return ReleaseChooser(decision, of_command).run();
}

}  // namespace minictk::select
