#include "minictk/cli/parser.hpp"

#include "testing.hpp"

namespace minictk::cli {
namespace {

CommandLine parsed_line(const Strings& words) {
  CommandLine line;
  line.parse(words, {});
  return line;
}

CommandLine parsed_text(const std::string& text) { return parsed_line(split(text, " ")); }

// The message and its hint; empty if the line is accepted.
std::string complaint_about(const std::string& text) {
  try {
    parsed_text(text);
    return "";
  } catch (const Error& error) {
    return error.what() + ("; " + error.hint());
  }
}

TEST_CASE("The command of run stays as it was typed, with or without --") {
  for (const auto& command :
       std::vector<Strings>{{"env"},
                            {"help", "test"},
                            {"[", "[a,b]", "", "{}", "%%", "++", "]"},
                            {"[a,b]"},
                            {"make", "-j", "--cuda=", "--help", "-V", "--", "run", "--"},
                            {"git", "--", "-q"}}) {
    for (const auto* start :
         {"run", "run --", "run -qc nvcc", "-q run -qc nvcc --", "run --cuda="}) {
      auto words = split(start, " ");
      words.insert(words.end(), command.begin(), command.end());
      const auto line = parsed_line(words);
      CHECK(line.arguments.operands == command);
      CHECK((!line.wants_help && !line.wants_version));
    }
  }
  CHECK(parsed_text("run -- --help").arguments.operands == Strings{"--help"});
}

TEST_CASE("Short flags may be joined, and an option may be left empty") {
  const auto line = parsed_text("run -qc nvcc --cuda= -c cccl true");
  CHECK(line.arguments.quiet);
  CHECK(line.arguments.components == Strings{"nvcc", "cccl"});
  CHECK(line.arguments.cuda == std::nullopt);
}

TEST_CASE("Operands may lie among options, and after --") {
  CHECK(parsed_text("provides a.h -q b.h - -- -lnvrtc -q").arguments.operands ==
        Strings{"a.h", "b.h", "-", "-lnvrtc", "-q"});
}

TEST_CASE("help takes a command") {
  for (const auto* text : {"help cache prune", "cache prune --help", "-q help cache prune"}) {
    const auto line = parsed_text(text);
    CHECK(line.wants_help);
    CHECK((line.command != nullptr && line.command->name == "cache prune"));
  }
  CHECK(parsed_text("help").wants_help);
}

TEST_CASE("A mistyped word is named, with what it may mean") {
  CHECK(contains(complaint_about("run --cdua=12 make"), "'--cdua'; did you mean '--cuda'?"));
  CHECK(contains(complaint_about("fecth --cuda 12"), "'fecth'; did you mean 'fetch'?"));
  CHECK(contains(complaint_about("cache prnue"), "did you mean 'prune'?"));
  CHECK(contains(complaint_about("fetch ++ npp"), "unexpected argument"));
  CHECK(contains(complaint_about("help install"), "minictk fetch"));
  CHECK(contains(complaint_about("cache"), "name a command: dir, list"));
}

TEST_CASE("No complaint repeats what follows --") {
  for (const std::string start : {"", "rnu", "exec", "fetch", "cache", "restore a", "run --bogus",
                                  "run --cuda", "run -qc", "run --jobs x"}) {
    for (const auto* command : {" -- hunter2 hunter2", " -- --jobs=hunter2", " -- env --hunter2"}) {
      const auto complaint = complaint_about(start + command);
      CHECK(!complaint.empty());
      CHECK(!contains(complaint, "hunter2"));
    }
  }
}

}  // namespace
}  // namespace minictk::cli
