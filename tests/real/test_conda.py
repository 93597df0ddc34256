"""A toolkit from the real conda-forge. test_builds.py tries every project on one, as slow tests."""

import pytest

CHOICE = ("--cuda", "12.9.1", "-c", "nvcc")


def passed(conda, *choice):
    checks = conda.json("test", *choice)["checks"]
    return {check["name"] for check in checks if check["status"] == "passed"}


@pytest.mark.slow
@pytest.mark.parametrize("release", ["12.4.1", "12.9.1", "13.0.2"])
def test_the_default_set_passes_the_self_test(conda, release):
    assert passed(conda, "--cuda", release) >= {"vector-add-build", "nvrtc", "nvjitlink"}


@pytest.mark.slow
def test_four_libraries_link_after_a_download_of_at_most_90_mb(conda):
    libraries = ["cublas", "curand", "cusolver", "cusparse"]
    choice = (*CHOICE, "--with", ",".join(libraries), "--link-only", "--cache-dir", "parts")
    assert 0 < conda.json("fetch", "--dry-run", *choice)["download_bytes"] <= 90e6
    assert passed(conda, *choice) >= {f"{name}-build" for name in libraries}


def test_nvcc_builds_a_program(conda):
    script = "nvcc main.cpp saxpy.cu; ./a.out"
    assert conda("run", *CHOICE, "sh", "-ec", script).stdout == "12090\n"


@pytest.mark.parametrize(
    "release", ["12.9.1", *(pytest.param(r, marks=pytest.mark.slow) for r in ("12.4.1", "13.0.2"))]
)
def test_nvccs_profile_is_the_stand_ins(conda, real_cache, release):
    ours = conda.fetch("-c", "nvcc", cuda=release)
    theirs = conda.fetch(
        "-c", "nvcc", "--source", "nvidia", "--cache-dir", real_cache, cuda=release
    )
    assert (ours / "bin/nvcc.profile").read_text() == (theirs / "bin/nvcc.profile").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("release", ["12.9.1", "13.2.0"])
def test_every_component_links_loads_or_runs(conda, release):
    offered = conda.json("list", "components", "--cuda", release)["components"]
    products = ["cudnn", "nccl", "cutensor", "cusparselt", "cudss", "nvshmem", "nvcomp"]
    names = ",".join([*(component["name"] for component in offered), *products])
    choice = ["--cuda", release, "-c", names, "--slim", "--skip-missing"]
    assert "libnccl-load" in passed(conda, *choice)

    root = conda.fetch(*choice, cuda=None)
    # These need RDMA's or the driver's libraries, which are the system's.
    elsewhere = ("libcufile_rdma", "libcuobjclient", "libcuinj")
    libraries = [file for file in root.glob("lib/lib*.so") if not file.name.startswith(elsewhere)]
    (conda.folder / "empty.cpp").write_text("int main() {}\n")
    script = [f"g++ empty.cpp -Wl,--no-as-needed -l{file.stem[3:]}; ./a.out" for file in libraries]
    tools = ["cuobjdump", "nvdisasm", "nvprune", "compute-sanitizer", "ptxas"]
    tools += ["nvprof"] if release < "13" else ["ctadvisor", "tileiras"]
    script += [f'"$CUDA_HOME/bin/{name}" --version' for name in tools]
    script += ['"$CUDA_HOME/bin/cu++filt" -v']
    assert len(libraries) > 30
    conda("run", *choice, "--stubs", "sh", "-exc", "\n".join(script))
