#include "minictk/install/spool.hpp"

#include "testing.hpp"

namespace minictk::install {
namespace {

using Ranges = std::vector<ByteRange>;

// Holds a spool with three pieces, of which two are neighbours.
struct EarlierRun {
  EarlierRun() {
    os::make_folders(folder.path());
    Spool spool(place, version, os::Cancellation());
    spool.add(10, "pqr");
    spool.add(50, "xyz");
    spool.add(13, "stu");
  }

  Ranges resumed() const { return Spool(place, version, os::Cancellation()).ranges(); }

  os::Scratch folder{os::absolute("spool")};
  Spool::Location place{folder.path() / "a", true};
  net::FileVersion version{100, "tag"};
};

TEST_CASE("A spool gives the next run what has arrived") {
  const EarlierRun run;
  const Spool spool(run.place, run.version, os::Cancellation());
  CHECK(spool.ranges() == Ranges{{10, 6}, {50, 3}});
  CHECK_FALSE(spool.has(16));
  std::string bytes(2, '\0');
  CHECK(spool.read(14, bytes) == 2);
  CHECK(bytes == "tu");
}

TEST_CASE("A spool resumes nothing of another version, or without the lock") {
  EarlierRun run;
  run.place.is_locked = false;
  CHECK(run.resumed().empty());
  run.place.is_locked = true;
  CHECK(run.resumed().size() == 2);
  run.version.tag = "new";
  CHECK(run.resumed().empty());
}

TEST_CASE("A spool that is cut or damaged anywhere keeps only the pieces before that place") {
  const EarlierRun run;
  const auto sound = os::read_file(run.place.path).value_or("");
  for (std::size_t at = 0; at < sound.size(); ++at) {
    Ranges expected;
    if (at >= sound.find("pqr") + 3) expected.push_back({10, 3});
    if (at >= sound.find("xyz") + 3) expected.push_back({50, 3});
    auto damaged = sound;
    damaged[at] = damaged[at] == '1' ? '2' : '1';
    for (const auto& bytes : {sound.substr(0, at), damaged}) {
      os::write_file(run.place.path, bytes);
      CHECK(run.resumed() == expected);
    }
  }
}

}  // namespace
}  // namespace minictk::install
