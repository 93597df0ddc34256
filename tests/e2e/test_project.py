"""Keys, the project file and its lock."""

import json
import re
import shutil

import pytest
from harness.archives import TOOLKIT, Mirror
from harness.program import PLATFORM

PROJECT = (
    f'cuda = "12.9"\ncomponents = ["nvcc"]\nplatforms = ["{PLATFORM}", "linux-64", "win-64"]\n'
)


@pytest.fixture
def project(ctk):
    file = ctk.folder / "minictk.toml"
    file.write_text(PROJECT)
    return file


@pytest.fixture
def lock(ctk, project):
    ctk("lock")
    return project.with_name("minictk.lock")


def test_the_key_depends_on_the_toolkit_and_nothing_else(ctk, server, mirror):
    def key(*arguments):
        return ctk("key", "--cuda", "12.9", *arguments).stdout

    usual = key("-c", "nvcc,cublas")
    assert re.fullmatch(rf"minictk-v1-12\.9\.1-{PLATFORM}-[0-9a-f]+\n", usual)
    assert (
        key("-c", '["libcublas-dev", "CUDA_NVCC"]', "--mirror", mirror, "--cache-dir", "b") == usual
    )
    assert key("-c", "cublas_dev") == usual
    assert len({usual, key(), key("-c", "cublas", "--slim"), key("-c", "cublas", "--no-deps")}) == 4
    assert server.asked(".tar.xz") == []


def test_the_project_file_is_found_above_and_loses_to_flags(ctk, project):
    below = ctk.folder / "a/b"
    below.mkdir(parents=True)
    assert set(ctk.plan(cwd=below)) == {"cuda_nvcc", "cuda_cudart", "cuda_cccl"}
    assert set(ctk.plan(cwd=below, MINICTK_COMPONENTS="nvrtc")) == {"cuda_nvrtc"}


def test_a_project_file_may_have_a_bom_crlf_and_a_list_as_text(ctk, project):
    key = ctk("key").stdout
    project.write_bytes("# é\r\ncuda = 12\r\ncomponents = 'NVCC, thrust'".encode("utf-8-sig"))
    assert ctk("key").stdout == key


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compnents = []", "did you mean 'components'"),
        ("slim = 'yes'", "true or false"),
        ("platforms = ['osx']", "unknown platform"),
        ("components = [1]", "in quotes"),
        ("components = ['cudrat']", "'cudart'"),
        ("components = [nvcc]", "TOML"),
        ("components = " + "[" * 5000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_in_the_project_file_has_its_line(ctk, project, line, cause):
    project.write_text(f'cuda = "12.9"\n\n{line}\n')
    message = ctk.refuses(2, cuda=None)
    assert "minictk.toml:3" in message
    assert cause in message


def test_a_release_written_as_a_number_is_ambiguous(ctk, project):
    project.write_text("cuda = 12.10")
    assert "12.10 and 12.1" in ctk.refuses(2, cuda=None)


def test_a_lock_is_stable_and_enough_without_a_manifest(ctk, server, mirror, lock):
    text, key = lock.read_text(), ctk("key").stdout
    assert {"linux-64", "win-64"} <= json.loads(text)["platforms"].keys()
    shutil.rmtree(ctk.cache)
    mirror.manifest().unlink()
    server.requests.clear()
    assert ctk("key", "--locked", "--offline").stdout == key
    ctk("lock")
    assert lock.read_text() == text
    assert ctk.fetch("--locked", cuda=None).name == key.strip()
    assert len(server.requests) == len(server.asked(".tar.xz")) == 3


def test_a_lock_alone_chooses_the_toolkit(ctk, project, lock):
    key = ctk("key").stdout
    project.unlink()
    assert ctk("key", "--locked").stdout == key
    assert ctk("key", "--lock-file", lock.rename(ctk.folder / "other.lock")).stdout == key


def test_only_upgrade_moves_a_lock_to_a_newer_release(ctk, mirror, project, lock):
    for name, files in TOOLKIT.items():
        mirror.add(name, files, release="12.9.2")
    shutil.rmtree(ctk.cache)
    assert "12.9.1" in ctk("key", "--locked").stdout
    project.write_text(PROJECT.replace('"nvcc"', '"nvcc", "nvrtc"'))
    assert "no longer fits" in ctk("key", "--locked", code=2).stderr
    assert "no longer fits" in ctk("key").stderr
    ctk("lock")
    assert "nvrtc" in lock.read_text()
    assert "12.9.2" not in lock.read_text()
    ctk("lock", "--upgrade")
    assert "12.9.2" in ctk("key", "--locked").stdout


@pytest.mark.parametrize("more", [(), ("--with", "cublas")])
def test_an_archive_that_changed_upstream_is_an_error(ctk, mirror, lock, more):
    text = lock.read_text()
    mirror.add("cuda_cccl", {"include/changed": b""})
    assert "mismatch" in ctk.refuses(4, "--refresh", *more, cuda=None)
    assert lock.read_text() == text


def test_locked_needs_a_lock_with_this_platform(ctk, project):
    assert "minictk lock" in ctk.refuses(2, "--locked", cuda=None)
    ctk("lock", "--platforms", "linux-64")
    assert "nothing for win-64" in ctk.refuses(2, "--locked", "--platform", "win-64", cuda=None)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"sha256": "', '"sha256": "z', "sha256"),
        ('"path": "', '"path": "../', "unsafe"),
        ('"slim"', '"slin"', "did you mean 'slim'"),
        ('"format": 2', '"format": 3', "too old"),
        ('"cuda": "12.9"', '"cuda": 12.9', "'cuda' cannot be"),
        ('"size": ', '"size": ,', "JSON"),
    ],
)
def test_a_mistake_in_the_lock_has_its_line(ctk, lock, old, new, cause):
    before, _, after = lock.read_text().rpartition(old)
    lock.write_text(before + new + after)
    message = ctk.refuses(2, cuda=None)
    assert re.search(rf"(lock:|line ){before.count(chr(10)) + 1}\b", message)
    assert cause in message
    ctk("lock", "--upgrade")
    ctk("key", "--locked")


def test_locking_one_more_platform_keeps_the_others_and_the_components(ctk):
    ctk("lock", "--cuda", "12.9", "-c", "nvrtc", "--slim", "--platforms", "linux-64,win-64")
    ctk("lock", "--platform", "linux-aarch64")
    ctk("lock", "--with", "cccl")
    ctk("lock", "--upgrade")
    platforms = json.loads((ctk.folder / "minictk.lock").read_text())["platforms"]
    assert len(platforms) == 3
    for pinned in platforms.values():
        assert [part["name"] for part in pinned["components"]] == ["cuda_cccl", "cuda_nvrtc"]
        assert pinned["slim"]
    assert "win-64 is no longer" in ctk("lock", "--platforms", "linux-64").stderr


def test_one_projects_upgrade_does_not_move_other_roots(ctk, mirror):
    key = ctk("key", "--cuda", "12.9", "-c", "cccl").stdout
    mirror.add("cuda_cccl", {"a": b""}, release="12.9.2")
    (ctk.folder / "other").mkdir()
    assert "12.9.2" in ctk("lock", "--cuda", "12.9", "--upgrade", cwd=ctk.folder / "other").stderr
    assert ctk("key", "--cuda", "12.9", "-c", "cccl").stdout == key


def test_a_lock_keeps_its_request_whatever_the_spelling(ctk):
    lock = ctk.folder / "minictk.lock"
    assert ctk.json("lock", "--cuda", "v12-9", "-c", "libcublas-dev,CUDA_NVRTC", "--no-deps")[
        "changed"
    ]
    request = {
        "cuda": "12.9",
        "components": ["cublas", "nvrtc"],
        "no-deps": True,
        "source": "nvidia",
    }
    assert json.loads(lock.read_text())["request"] == request
    assert not ctk.json("lock", "--upgrade")["changed"]
    said = ctk("lock", "--cuda", "12.9", "-c", "nvrtc").stderr
    assert "no longer has --no-deps" in said
    assert "no longer has cublas" in said


def test_a_lock_of_format_1_is_accepted_and_left_as_it_is(ctk, lock):
    lock.write_text(
        json.dumps({"format": 1, "platforms": json.loads(lock.read_text())["platforms"]})
    )
    text = lock.read_text()
    ctk("key", "--locked")
    ctk("lock")
    assert lock.read_text() == text


def test_a_lock_comes_from_its_own_mirror(ctk, tmp_path, mirror):
    other = Mirror(shutil.copytree(mirror.folder, tmp_path / "other"))
    other.add("cuda_cccl", {"include/other.h": b""})
    foreign = ctk.fetch("--mirror", other)
    ctk("lock", "--cuda", "12.9.1")
    assert ctk.fetch("--locked", "--cache-dir", "clean").name != foreign.name


def test_two_writers_of_a_lock_both_count(ctk):
    ctk("lock", "--cuda", "12.9", "--platform", "linux-64")
    writers = [ctk.start("lock", "--platform", name) for name in ("win-64", "linux-aarch64")]
    assert [writer.communicate() and writer.returncode for writer in writers] == [0, 0]
    assert len(ctk.json("lock")["platforms"]) == 3
    assert [file.name for file in ctk.folder.glob("minictk.*")] == ["minictk.lock"]


def test_a_lock_that_is_lost_or_mistyped_is_not_passed_over(ctk, lock):
    assert "there is no" in ctk("key", "--lock-file", "typo.lock", code=2).stderr
    lock.write_text("<<<<<<< HEAD")
    assert "--platforms" in ctk("lock", "--upgrade").stderr
