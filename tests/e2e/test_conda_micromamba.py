"""Which micromamba is taken, and what it may touch."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.archives import tree_of
from harness.channel import downloaded, point_at, posing_as, runs_micromamba, script
from harness.program import REPO, tool
from harness.server import serving

pytestmark = runs_micromamba
CCCL = ("-c", "cccl")


def test_the_variable_wins_over_mamba_exe_and_that_over_path(conda):
    def fake(name):
        version = "[ $1 != --version ] || { echo 2.9.0; exit; }"
        return script(conda.folder / name / "micromamba", f"{version}; echo I am {name}; exit 1")

    conda.env |= {"PATH": str(fake("found").parent), "MAMBA_EXE": str(fake("activated"))}
    fake("named")
    assert "I am named" in conda.refuses(1, MINICTK_MICROMAMBA="~/named/micromamba")
    assert "I am activated" in conda.refuses(1, MINICTK_MICROMAMBA="")
    assert "I am found" in conda.refuses(1, MINICTK_MICROMAMBA="", MAMBA_EXE="removed/micromamba")
    assert "no program" in conda.refuses(2, MINICTK_MICROMAMBA="removed/micromamba")


def test_one_that_cannot_serve_is_passed_over_for_the_next(conda):
    programs = [posing_as(v, conda.folder / v / "micromamba") for v in ("1.5.12", "2.6.2", "2.8.1")]
    broken = script(conda.folder / "broken/micromamba", "exit 1")
    path = ":".join(str(program.parent) for program in (broken, *programs))
    conda.fetch(*CCCL, MINICTK_MICROMAMBA="", MAMBA_EXE=programs[0], PATH=f"{path}:/usr/bin:/bin")
    assert [log.parent.name for log in conda.folder.glob("*/micromamba.log")] == ["2.8.1"]


def test_the_last_resort_is_the_pinned_one_and_its_failure_names_the_others(conda, forge):
    old = posing_as("1.5.12", conda.folder / "old/micromamba")
    message = conda.refuses(3, "--retries", 0, MINICTK_MICROMAMBA="", PATH=old.parent)
    assert "cannot fetch micromamba" in message
    assert f"{old} is version 1.5.12" in message
    assert {method for method, _, _ in forge.requests} == {"CONNECT"}


@pytest.mark.parametrize(("version", "fault"), [("1.5.8", "too old"), ("2.6.2", "stalls")])
def test_a_named_one_that_cannot_serve_is_an_error(conda, version, fault):
    message = conda.refuses(2, MINICTK_MICROMAMBA=posing_as(version, conda.folder / "named"))
    assert version in message
    assert fault in message


def test_one_that_takes_no_list_downloads_by_its_solver(conda, channel, forge):
    channel.add_product("nccl", "2.28.3.1", 12, least_minor=9)
    choice = ("-c", "cccl,nccl", "--no-deps")
    conda("key", "--cuda", "12.4", *choice)
    forge.requests.clear()
    older = posing_as("2.3.3", conda.folder / "older")
    assert "include/nccl.h" in tree_of(conda.fetch(*choice, cuda="12.4", MINICTK_MICROMAMBA=older))
    assert forge.asked("repodata")


@pytest.fixture
def makers(conda, serve):
    """Serves the pinned release, at the address that MINICTK_MICROMAMBA names."""
    program = Path(tool("micromamba")).resolve()
    pins = (REPO / "src/source/conda/program.cpp").read_text()
    if hashlib.sha256(program.read_bytes()).hexdigest() not in pins:
        pytest.skip("this machine's micromamba is not the pinned release")
    (conda.folder / "makers").mkdir()
    (conda.folder / "makers/micromamba").symlink_to(program)
    server = serve(conda.folder / "makers")
    conda.env["MINICTK_MICROMAMBA"] = f"{server.url}/micromamba"
    return server


def test_an_address_is_fetched_once_and_never_offline(conda, makers):
    assert "offline" in conda.refuses(3, *CCCL, "--offline")
    assert makers.requests == []
    conda.fetch(*CCCL)
    conda("list", "releases", "--refresh")
    assert len(makers.requests) == 1
    conda("cache", "verify")
    conda("cache", "clean")
    assert list(conda.cache.rglob("micromamba")) == []


def test_a_download_of_it_that_is_cut_goes_on(conda, makers):
    makers.on("micromamba", serving(cut=1 << 20))
    conda.fetch(*CCCL)
    assert [span for _, _, span in makers.requests] == [None, f"bytes={1 << 20}-"]


def test_a_stored_copy_that_has_changed_is_fetched_again(conda, makers):
    conda("list", "releases")
    (program,) = conda.cache.glob("store-v1/*/files/micromamba")
    program.unlink()
    script(program, "exit 99")
    conda.fetch(*CCCL)
    assert len(makers.requests) == 2


def test_an_address_with_other_bytes_is_refused_and_never_run(conda, serve):
    makers = serve(script(conda.folder / "makers/micromamba", "touch ran").parent)
    address = makers.url.replace("//", "//me:hunter2@")
    message = conda.refuses(4, "--retries", 0, MINICTK_MICROMAMBA=f"{address}/micromamba")
    assert "cannot fetch micromamba" in message
    assert not (conda.folder / "ran").exists()
    assert list(conda.cache.glob("store-v1/*")) == []
    message += conda.refuses(3, MINICTK_MICROMAMBA=f"{address}/absent")
    assert "hunter2" not in message


def test_the_users_home_and_environments_are_untouched(conda):
    home = conda.folder / "home"
    active = home / "mamba/envs/active"
    (active / "conda-meta").mkdir(parents=True)
    (active / "conda-meta/pinned").write_text("cuda-version 11.*\n")
    with (conda.folder / ".condarc").rename(home / ".condarc").open("a") as settings:
        settings.write("channels: [other]\npinned_packages: [cuda-version 11.*]\n")
    before = set(home.rglob("*")), tree_of(home)
    conda.fetch(*CCCL, HOME=home, MAMBA_ROOT_PREFIX=home / "mamba", CONDA_PREFIX=active)
    assert (set(home.rglob("*")), tree_of(home)) == before


def test_a_package_in_the_users_own_cache_is_copied_and_left_as_it_is(conda, forge):
    def micromamba(arguments):
        command = [tool("micromamba"), *arguments.split()]
        subprocess.run(command, env=conda.env, cwd=conda.folder, check=True)

    theirs = conda.folder / "their packages"
    point_at(conda, forge.url, f"pkgs_dirs: ['{theirs}']\n")
    micromamba("create -qy -p ./env -c conda-forge --no-deps cuda-cccl_linux-64=12.9.10")
    (header,) = theirs.rglob("nv/target")
    header.write_text("// edited\n")
    before = tree_of(theirs)
    assert tree_of(conda.fetch(*CCCL))["include/nv/target"] == b"// target\n"
    assert tree_of(theirs) == before

    # With its solver, it downloads nothing that it finds there.
    conda.env["MINICTK_MICROMAMBA"] = str(posing_as("2.3.3", conda.folder / "older"))
    shutil.rmtree(conda.cache)
    assert tree_of(conda.fetch(*CCCL))["include/nv/target"] == b"// target\n"
    assert tree_of(theirs) == before

    # Only the unpacked files remain, and those cannot be verified.
    next(theirs.rglob("*.conda")).unlink()
    shutil.rmtree(conda.cache)
    assert "micromamba clean --packages" in conda.refuses(3, *CCCL)
    micromamba("clean --packages --yes")
    assert tree_of(conda.fetch(*CCCL))["include/nv/target"] == b"// target\n"


@pytest.mark.parametrize(
    "setting",
    ["always_softlink: true", "verbosity: 2", "platform: osx-64", "create_default_packages: [a]"],
)
def test_a_setting_for_the_users_own_work_does_no_harm(conda, forge, setting):
    point_at(conda, forge.url, setting)
    assert tree_of(conda.fetch(*CCCL))["include/nv/target"] == b"// target\n"


@pytest.mark.parametrize(
    "setting",
    [
        "mirrored_channels: {conda-forge: ['URL/conda-forge']}",
        "custom_channels: {conda-forge: 'URL'}",
    ],
    ids=["mirrored", "custom"],
)
def test_the_users_mirror_of_the_channel_is_used(conda, forge, setting):
    point_at(conda, f"{forge.url}/unused", setting.replace("URL", forge.url))
    conda.fetch(*CCCL)
    assert downloaded(forge) == {"cuda-cccl_linux-64"}


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ("echo nonsense", 1, "cannot read"),
        ("kill -KILL $$", 1, "status 137"),
        ("ulimit -c 0; kill -SEGV $$", 1, "status 139"),
        ("echo 'critical libmamba Write failed'", 1, "disk space"),
        ("echo 'Download error (23) Failed writing received data'; exit 1", 1, "disk space"),
        ("echo 'write: No space left on device'; exit 1", 1, "disk space"),
        (r"printf 'Download error \033[2J\n'; exit 1", 3, "Download error"),
    ],
)
def test_its_failure_is_one_message(conda, text, code, cause):
    message = conda.refuses(code, "-q", MINICTK_MICROMAMBA=script(conda.folder / "fake", text))
    assert cause in message
    assert message.count("error: ") == 1
    assert "\033" not in message


def test_its_own_offline_setting_is_not_taken_for_a_release_that_is_missing(conda, forge):
    point_at(conda, forge.url, "offline: true")
    assert "`offline` setting" in conda.refuses(3, *CCCL)
    assert forge.requests == []


def test_it_is_run_again_after_a_crash(conda):
    crash = "[ $1 != install -o -e crashed ] || { touch crashed; ulimit -c 0; kill -SEGV $$; }"
    flaky = script(conda.folder / "flaky", f'{crash}\nexec {tool("micromamba")} "$@"')
    root = conda.fetch(*CCCL, MINICTK_MICROMAMBA=flaky)
    assert (conda.folder / "crashed").exists()
    assert tree_of(root)["include/nv/target"] == b"// target\n"


def test_a_checksum_that_fails_in_the_wake_of_a_download_is_not_the_cause(conda):
    said = ["Failed to download package (status 404)", "File not valid: SHA256 does not match"]
    report = json.dumps({"log_history": [{"level": "error", "message": m} for m in said]}, indent=1)
    fake = script(conda.folder / "fake", f"echo '{report}'; exit 1")
    assert "status 404" in conda.refuses(3, MINICTK_MICROMAMBA=fake)


def test_a_path_in_a_complaint_does_not_make_it_the_networks_fault(conda):
    said = f"cannot create directories: Permission denied [{conda.cache}/downloads-v1/conda/pkgs]"
    fake = script(conda.folder / "fake", f"echo '{said}'; exit 1")
    assert "Permission denied" in conda.refuses(1, MINICTK_MICROMAMBA=fake)
