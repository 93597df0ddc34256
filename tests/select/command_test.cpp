#include "minictk/select/command.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

TEST_CASE("A step builds, runs Python, or is a program of its own") {
  const auto kind = [](const char* text, bool is_in_environment = false) {
    return kind_of_step(split(text, " "), is_in_environment);
  };
  for (const auto* text : {"make -j", "/usr/bin/g++-12 a.c", "nvcc a.cu", "uv sync",
                           "pip install .", "python -m pip install .", "python3 setup.py build"}) {
    INFO(text);
    CHECK(kind(text) == StepKind::build);
  }
  CHECK(kind(".venv/bin/python train.py") == StepKind::python);
  CHECK(kind("uv run train.py") == StepKind::python);
  CHECK(kind("jupyter lab", true) == StepKind::python);
  CHECK(kind("cmake -B build", true) == StepKind::build);
  CHECK(kind("./pipeline") == StepKind::program);
}

TEST_CASE("A wrapper gives way to the program that it starts") {
  const auto inner = [](const char* text) { return join(without_wrapper(split(text, " ")), " "); };
  CHECK(inner("mpirun -n 2 ./app x") == "./app x");
  CHECK(inner("ncu --log-file=a/b python t.py") == "python t.py");
  CHECK(inner("rm ./app") == "rm ./app");
}

TEST_CASE("Any step of a command may name CMake or an installer") {
  CHECK(names_cmake_or_installer({"sh", "-c", "cd p && ./prepare && pip install ."}));
  CHECK(names_cmake_or_installer({"/usr/bin/cmake", "--build", "b"}));
  CHECK_FALSE(names_cmake_or_installer({"make"}));
  CHECK_FALSE(names_cmake_or_installer({"sbatch", "job.sh"}));
  CHECK_FALSE(names_cmake_or_installer({}));
}

}  // namespace
}  // namespace minictk::select
