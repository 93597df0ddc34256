"""Choosing a toolkit, and the tree that comes of it."""

import json
import os
import pty
import subprocess
import tarfile

import pytest
from harness.archives import FORMS, TOOLKIT, Member, members_of, noise, tar, tree_of, xz, xz_blocks
from harness.program import BINARY, IS_WINDOWS, PLATFORM, linux_only, native_only, tool
from harness.server import serving


@linux_only
def test_the_tree_is_what_build_tools_expect(ctk):
    root = ctk.fetch("-c", "nvcc", "--platform", "linux-64")
    tree = tree_of(root)
    assert {path: data for path, data in tree.items() if isinstance(data, str)} == {
        "lib64": "lib",
        "lib/libcudart.so": "libcudart.so.12",
        "linker/lib/libcuda.so": "../../lib/stubs/libcuda.so",
        "linker/lib/libcudart.so": "../../lib/libcudart.so",
        "linker/lib/libcudart.so.12": "../../lib/libcudart.so.12",
        "linker/lib/libcudart_static.a": "../../lib/libcudart_static.a",
        "linker/lib64": "lib",
        "stubs/libcuda.so.1": "../lib/stubs/libcuda.so",
        "targets/x86_64-linux/include": "../../include",
        **{f"host-include/{name}": f"../include/{name}" for name in ("crt", "cuda.h", "nv")},
        **{
            f"targets/x86_64-linux/lib/{path.name}": f"../../../lib/{path.name}"
            for path in (root / "lib").iterdir()
        },
    }
    assert tree["version.txt"] == b"CUDA Version 12.9.1\n"
    assert json.loads(tree["version.json"])["cuda"]["version"] == "12.9.1"
    assert tree["licenses/cuda_nvcc/LICENSE"] == b"nvcc's terms"
    assert tree["licenses/cuda_cudart/LICENSE"] == b"cudart's terms"
    assert os.access(root / "bin/nvcc", os.X_OK)
    assert (ctk.cache / "CACHEDIR.TAG").read_text().startswith("Signature: 8a477f59")


@linux_only
def test_a_moved_tree_still_serves_pkg_config_and_env(ctk, tmp_path):
    moved = ctk.fetch("--prefix", "a", "--platform", "linux-64").rename(tmp_path / "b")
    assert ctk.json("env", "--prefix", "b")["CUDA_PATH"] == str(moved)
    flags = ctk("run", "--prefix", "b", "--", tool("pkg-config"), "--libs", "cudart").stdout
    assert (
        os.path.realpath(flags.split()[0][2:] + "/libcudart.so") == f"{moved}/lib/libcudart.so.12"
    )


@linux_only
def test_the_glibc_mend_touches_only_the_toolkits_own_copy(ctk):
    header = "include/crt/math_functions.h"
    assert b"__THROW" in (ctk.fetch() / header).read_bytes()
    assert (ctk.fetch("--no-patch-glibc") / header).read_bytes() == TOOLKIT["cuda_nvcc"][header]


def test_a_windows_tree_has_no_links_and_the_installers_layout(ctk, mirror):
    props = "visual_studio_integration/MSBuildExtensions/CUDA 12.9.props"
    mirror.add("visual_studio_integration", FORMS["zip"](members_of({props: b"props"})))
    mirror.add("cuda_cupti", FORMS["zip"](members_of({"lib/cupti.lib": b"l", "lib/c.dll": b"d"})))
    tree = tree_of(ctk.fetch("--platform", "win-64", "--with", "visual_studio_integration cupti"))
    assert tree[f"extras/{props}"] == b"props"
    assert tree["lib/x64/cupti.lib"] == tree["extras/CUPTI/lib64/cupti.lib"] == b"l"
    assert tree["bin/c.dll"] == b"d"
    assert not [data for data in tree.values() if isinstance(data, str)]


@linux_only
def test_cupti_is_found_in_both_usual_places(ctk, mirror):
    mirror.add("cuda_cupti", {"lib/libcupti.so": b"cupti"})
    root = ctk.fetch("-c", "cupti")
    for folder in ("lib64", "extras/CUPTI/lib64"):
        assert (root / folder / "libcupti.so").read_bytes() == b"cupti"


@pytest.mark.parametrize("jobs", [1, 2, 7])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_archive_unpacks_exactly(ctk, mirror, form, jobs):
    files = {
        "lib/large": noise(3 << 20) + bytes(9 << 20),
        "lib/empty": b"",
        "include/" + "long/" * 30 + "é 漢.h": b"deep",
    } | {f"include/{number}.h": noise(number, number) for number in range(200)}
    mirror.add("extra", FORMS[form](members_of(files)))
    assert tree_of(ctk.fetch("-c", "extra", "-j", jobs)).items() >= files.items()


def test_pax_names_hard_links_and_joined_streams_unpack(ctk, mirror):
    link = Member("./top/b", kind=tarfile.LNKTYPE, link="./top/é")
    data = tar([Member("./top/é", noise(9000)), link], tarfile.PAX_FORMAT)
    mirror.add("extra", xz(data[:5000]) + bytes(4) + xz_blocks(data[5000:], 4096))
    tree = tree_of(ctk.fetch("-c", "extra"))
    assert tree["é"] == tree["b"] == noise(9000)


def test_zip64_unpacks(ctk, mirror, tmp_path):
    (tmp_path / "top").mkdir()
    (tmp_path / "top/a").write_bytes(b"a" * 999)
    subprocess.run([tool("zip"), "-qr", "-fz", "a.zip", "top"], cwd=tmp_path, check=True)
    mirror.add("extra", (tmp_path / "a.zip").read_bytes())
    assert (ctk.fetch("-c", "extra") / "a").read_bytes() == b"a" * 999


def test_adding_a_component_downloads_only_that_one(ctk, server):
    first = ctk.fetch()
    server.requests.clear()
    plan = ctk.json("fetch", "--cuda", "12.9.1", "--with", "cublas", "--no-self-test")
    assert [path for _, path, _ in server.requests] == [
        "/cuda/redist/libcublas/libcublas-12.9.1.tar.xz"
    ]
    (fresh,) = (component for component in plan["components"] if not component["cached"])
    assert (fresh["name"], fresh["reason"]) == ("libcublas", "requested")
    assert plan["download_bytes"] == fresh["size"]
    assert not (first / "include/cublas_v2.h").exists()


def test_a_cached_toolkit_makes_no_request_and_stays_until_refreshed(ctk, server, mirror):
    root = ctk.fetch("-c", "cccl", cuda="12.9")
    mirror.add("cuda_cccl", {"include/new": b""}, release="12.9.10")
    server.requests.clear()
    assert ctk.fetch("-c", "cccl", cuda="v12-9") == root
    ctk("env", "--cuda", "12.9", "-c", "thrust")
    assert server.requests == []
    assert "12.9.10" in ctk.fetch("-c", "cccl", "--refresh", cuda="12.9").name


@pytest.mark.parametrize("date", [1, 1 << 32], ids=["old", "from a wrong clock"])
def test_latest_asks_again_after_a_day_and_makes_do_if_the_server_is_down(
    ctk, server, mirror, date
):
    def age_the_listing():
        os.utime(next(ctk.cache.glob("metadata-v1/mirrors/*/listings/cuda")), (date, date))

    ctk.fetch("-c", "cccl", cuda="latest")
    mirror.add("cuda_cccl", {"include/new": b""}, release="13.0.0")
    assert "12.9.1" in ctk.fetch("-c", "cccl", cuda="latest").name
    age_the_listing()
    assert "13.0.0" in ctk.fetch("-c", "cccl", cuda="latest").name
    age_the_listing()
    server.stop()
    result = ctk("env", "--cuda", "latest", "-c", "cccl", "--retries", 0)
    assert "13.0.0" in result.stdout
    assert "warning" in result.stderr


def test_a_mirror_with_no_listing_still_resolves_a_line(ctk, server):
    server.lists = False
    for cuda in ("12.9", "12", "latest"):
        assert "12.9.1" in ctk("key", "--cuda", cuda).stdout
    assert "12.6.3 and 12.8.0" in ctk.refuses(2, cuda="12.7")


def test_a_mirror_may_be_a_folder_or_a_file_url(ctk, mirror, tmp_path):
    folder = mirror.folder.rename(tmp_path / "my mirror é")
    for number, place in enumerate((folder, folder.as_uri(), folder / "cuda/redist")):
        options = ("--offline", "--mirror", place, "--cache-dir", f"cache{number}")
        assert (ctk.fetch(*options, cuda="12.9") / "include/cuda.h").exists()


def test_a_dry_run_says_why_and_downloads_nothing(ctk, server):
    assert "needed by cuda_cudart" in ctk("fetch", "--cuda=12.9", "-ccudart", "--dry-run").stdout
    assert set(ctk.plan("--cuda", "12.9", "-c", "cudart", "--no-deps")) == {"cuda_cudart"}
    assert server.asked(".tar.xz") == []


def test_a_flag_beats_a_variable_and_an_empty_value_is_none(ctk):
    variables = {"MINICTK_CUDA": "12.9", "MINICTK_COMPONENTS": "nvrtc", "MINICTK_PLATFORM": ""}
    assert set(ctk.plan("--components=", "--cuda", "", **variables)) == {"cuda_nvrtc"}
    assert set(ctk.plan("-c", "cccl", **variables)) == {"cuda_cccl"}


def test_list_shows_releases_and_components(ctk):
    assert ctk("list", "releases").stdout == "12.9.1\n"
    listed = ctk.json("list", "components", "--cuda", "12")
    assert listed["platform"] == PLATFORM
    assert {component["name"] for component in listed["components"]} == set(TOOLKIT)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-c", "cudrat"], "'cudart'"),
        (["-c", "cufft"], "--skip-missing"),
        (["-c", "Display.Driver"], "GPU driver"),
        (["-c", "nvcc@12"], "version"),
        (["--cuda", "12.7"], "12.9.1"),
        (["--cuda", "11.2"], "11.4.2"),
        (["--cuda", "twelve"], "'twelve'"),
        (["--platform", "osx-64"], "linux-64"),
        (["--platform", "linux-ppc64le"], "no archives"),
        (["--target", "linux-ppc64le"], "cross-compile"),
        (["--jobs", "0"], "--jobs"),
        (["--link-mode", "soft"], "copy"),
        (["--slimm"], "'--slim'"),
        (["--bogus="], "--bogus"),
        (["--mirror", "ftp://localhost/x"], "ftp://"),
    ],
)
def test_a_wrong_request_exits_2_before_any_download(ctk, server, arguments, cause):
    assert cause in ctk.refuses(2, *arguments)
    assert server.asked(".tar.xz") == []


def test_offline_with_nothing_cached_exits_3(ctk, server):
    assert "offline" in ctk.refuses(3, MINICTK_OFFLINE="1")
    assert server.requests == []


def test_a_manifest_may_have_a_bom_crlf_numbers_and_odd_entries(ctk, mirror):
    key = ctk("key", "--cuda", "12.9.1").stdout
    manifest = json.loads(mirror.manifest().read_text())
    for entry in manifest["cuda_cccl"].values():
        if isinstance(entry, dict):
            entry["size"] = int(entry["size"])
    manifest |= {"../odd": {"linux-x86_64": {"relative_path": 7}}, "odder": [1], "x": {"y": None}}
    text = json.dumps(manifest, indent=1).replace("\n", "\r\n")
    mirror.manifest().write_bytes(text.encode("utf-8-sig"))
    assert ctk("key", "--cuda", "12.9.1", "--refresh").stdout == key


@native_only
def test_a_terminal_gets_bars_and_a_log_gets_lines(ctk, server):
    server.on("nvrtc", *[serving(cut=100_000)] * 2)
    ours, theirs = pty.openpty()
    command = [BINARY, "fetch", "--cuda", "12.9", "-c", "nvrtc"]
    subprocess.run(command, env=ctk.env, stderr=theirs, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(ours, 1 << 16).decode()
    assert all(part in shown for part in ("[=", " kB / ", "B/s", " left"))
    log = ctk("fetch", "--cuda", "12.9", "--no-self-test").stderr
    assert "\x1b" not in log
    assert len(log.splitlines()) < 10


def test_only_linux_assembles_linux_trees(ctk):
    assert "linux-64" in ctk("key", "--cuda", "12.9", "--platform", "linux-64").stdout
    ctk.fetch("--platform", "linux-64", code=2 if IS_WINDOWS else 0)


def test_a_component_from_a_later_release_is_an_error_only_alone(ctk, mirror):
    mirror.add("cuda_cccl", {"a": b""}, release="11.8.0")
    ctk.fetch("-c", "cccl,nvjitlink", cuda="11.8")
    assert "nothing of what was named" in ctk.refuses(2, "-c", "nvjitlink", cuda="11.8")


@pytest.mark.parametrize("command", ["--version", "man", "completions zsh", "lock --cuda 12.9"])
def test_every_result_can_be_had_as_json(ctk, command):
    assert ctk.json(*command.split()).keys() & {"version", "text", "lock"}
