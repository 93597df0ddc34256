#include "minictk/cli/transfers.hpp"

#include "testing.hpp"

namespace minictk::cli {
namespace {

TEST_CASE("The total counts what is planned, above the transfers that are under way") {
  const Transfers::Time start;
  const auto later = start + std::chrono::seconds(2);
  Transfers transfers;
  transfers.plan("nvcc", 4'000'000);
  transfers.plan("cublas", 12'000'000);
  CHECK(transfers.lines(start, true).empty());
  transfers.advance("nvcc", 0, 4'000'000, start);
  transfers.advance("nvcc", 2'000'000, 4'000'000, later);
  CHECK(transfers.lines(later, true) ==
        Strings{"total             [==              ] 2.0 MB / 16.0 MB  1.0 MB/s  14s left",
                "  nvcc            [========        ] 2.0 MB / 4.0 MB  1.0 MB/s"});
}

TEST_CASE("A transfer that is small beside the others gets no line of its own") {
  Transfers transfers;
  transfers.plan("nvcc", 9000);
  transfers.advance("nvtx", 50, 50, {});
  CHECK_FALSE(transfers.end("nvtx"));
}

TEST_CASE("A transfer that ends early counts only what it has moved") {
  Transfers transfers;
  transfers.plan("cublas", 900);
  transfers.advance("cublas", 100, 101, {});
  CHECK_FALSE(transfers.end("cublas"));
  transfers.advance("nvcc", 50, 50, {});
  CHECK(transfers.end("nvcc") == 50U);
  CHECK_FALSE(transfers.end("nvcc"));
  CHECK(transfers.bytes() == 150);
}

}  // namespace
}  // namespace minictk::cli
