#include "minictk/source/conda/dialogue.hpp"
#include "minictk/source/conda/failure.hpp"
#include "minictk/source/conda/program.hpp"
#include "testing.hpp"

namespace minictk::source::conda {
namespace {

std::string verdict_on(const std::string& output) {
  const auto version = micromamba_version(output);
  return version ? micromamba_fault(*version).value_or("serves") : "unknown";
}

Json mirroring(const std::string& channels) {
  return {{"mirrored_channels", Json::parse(channels)}};
}

TEST_CASE("micromamba serves from version 2 on, but for 2.6") {
  for (const auto* output : {"2.0.0\n", "2.5.0", "a warning\n2.7.0.rc1\n", "2.10.1", "3.0.0"})
    CHECK(verdict_on(output) == "serves");
  CHECK(verdict_on("1.5.12\n").starts_with("is version 1.5.12"));
  CHECK(verdict_on("2.6.2\n").starts_with("is version 2.6.2"));
  CHECK(verdict_on("libc.so.6: not found") == "unknown");
}

TEST_CASE("a list of downloads names the channel and each file's digest") {
  const auto digest = Sha256::of("a");
  const Json expected = {{"name", "cuda-cccl"},      {"version", "12.9"},
                         {"build", "h_0"},           {"subdir", "noarch"},
                         {"channel", "conda-forge"}, {"hash", {{"sha256", digest.hex()}}}};
  const auto list = download_list({{"noarch/cuda-cccl-12.9-h_0.conda", digest}}, "linux-64");
  CHECK(list.at("packages").at("cuda-cccl-12.9-h_0.conda").dump() == expected.dump());
}

TEST_CASE("other mirrored channels are switched off, unless that needs a secret") {
  CHECK_FALSE(own_mirrors(Json()));
  CHECK_FALSE(own_mirrors(mirroring(R"({"conda-forge": ["a"]})")));
  CHECK(own_mirrors(mirroring(R"({"other": ["b"]})")) == "{}");
  CHECK(own_mirrors(mirroring(R"({"conda-forge": ["a"], "other": ["b"]})")) ==
        R"({"conda-forge":["a"]})");
  CHECK_FALSE(own_mirrors(mirroring(R"({"conda-forge": ["a/t/*****"], "other": ["b"]})")));
}

TEST_CASE("only conda-forge's records are kept, and no address of theirs") {
  const auto records = Json::parse(R"([{"name": "a", "channel": "conda-forge", "url": "secret"},
                                       {"name": "b", "channel": "other"}])");
  CHECK(own_records(records, mirroring(R"({"conda-forge": [], "other": []})")).dump() ==
        R"([{"name":"a"}])");
}

TEST_CASE("of an address or a path only the host and a known file's name are left") {
  CHECK(without_secrets("404 [http://host/secret/a-1-0.conda]") == "404 host: a-1-0.conda");
  CHECK(without_secrets("bad \"/pkgs/http/host/secret/a-1-0.conda\"") == "bad a-1-0.conda");
  CHECK(without_secrets("cannot make [/pkgs/http/host/secret]") == "cannot make (a path)");
  CHECK(without_secrets("secret/conda-forge/noarch not loaded") == "noarch not loaded");
}

TEST_CASE("a full disk is heard beside the report, but not in a record") {
  CHECK(tells_of_a_full_disk("critical libmamba Write failed\n{\n\"log_history\": []\n}"));
  CHECK_FALSE(tells_of_a_full_disk("{\n\"summary\": \"no space left\"\n}"));
}

}  // namespace
}  // namespace minictk::source::conda
