"""A project file, and whatever lies beside it, may be anyone's."""

import shutil
from pathlib import Path

import pytest
from harness.archives import tree_of
from harness.program import in_mount_namespace, linux_only, native_only
from harness.projects import PROJECT, write_project

pytestmark = linux_only


@pytest.fixture
def clone(ctk):
    return write_project(ctk.folder / "clone").parent


@pytest.mark.parametrize("way", ["~/cuda", "../cuda", "link"])
def test_a_prefix_elsewhere_is_changed_only_once_the_user_names_it(ctk, clone, way):
    mine = ctk.fetch("--prefix", "cuda", "--with", "cublas")
    before = tree_of(mine)
    (clone / "link").symlink_to(mine)
    write_project(clone, PROJECT.replace(".cuda", way))
    assert ctk.fetch(cuda=None, cwd=clone).resolve() == mine

    write_project(clone, PROJECT.replace(".cuda", way) + "no-patch-glibc = true\n")
    other = ctk("env", cwd=clone)
    assert str(ctk.cache) in other.stdout
    assert "minictk fetch --prefix" in other.stderr
    assert tree_of(mine) == before

    ctk.fetch("--prefix", mine, cuda=None, cwd=clone)
    write_project(clone, PROJECT.replace(".cuda", way))
    assert ctk.fetch(cuda=None, cwd=clone).resolve() == mine


def test_a_new_prefix_elsewhere_is_announced_once(ctk, clone):
    write_project(clone, PROJECT.replace(".cuda", "../new"))
    assert "outside the project" in ctk("env", cwd=clone).stderr
    assert "warning" not in ctk("env", "--with", "cublas", cwd=clone).stderr
    assert (ctk.folder / "new/include/cublas_v2.h").exists()


def test_a_prefix_elsewhere_follows_its_project_when_that_is_moved(ctk, clone):
    write_project(clone, PROJECT.replace(".cuda", "../new"))
    root = ctk.fetch(cuda=None, cwd=clone)
    copy = shutil.copytree(clone, ctk.folder / "copy")
    assert ctk.fetch("--with", "cublas", cuda=None, cwd=copy) != root
    shutil.rmtree(clone)
    assert ctk.fetch("--with", "cublas", cuda=None, cwd=copy) == root


def test_a_prefix_elsewhere_that_an_earlier_release_made_for_a_project_stays_its_own(ctk, clone):
    released = Path(__file__).with_name("released") / "v2.tar.xz"
    ctk.shell(f"tar -xf {released}; rm minictk.*; echo '*' >prefix/.gitignore")
    write_project(clone, PROJECT.replace(".cuda", "../prefix"))
    assert ctk.fetch("--with", "cublas", cuda=None, cwd=clone) == ctk.folder / "prefix"


@pytest.mark.parametrize("link", [".minictk", ".minictk/lock", ".minictk/in-use"])
def test_a_link_among_the_records_is_refused(ctk, clone, link):
    elsewhere = ctk.folder / "elsewhere"
    elsewhere.mkdir()
    (clone / ".cuda" / link).parent.mkdir(parents=True)
    (clone / ".cuda" / link).symlink_to(elsewhere if link == ".minictk" else elsewhere / "made")
    assert "is a link" in ctk("env", cwd=clone, code=2).stderr
    assert list(elsewhere.iterdir()) == []


def test_no_mode_or_date_is_restored_behind_a_link(ctk, clone):
    root = ctk.fetch(cuda=None, cwd=clone)
    mine = (
        shutil.copytree(root / "bin", ctk.folder / "mine", copy_function=shutil.copyfile) / "nvcc"
    )
    shutil.rmtree(root / "bin")
    (root / "bin").symlink_to(mine.parent)
    before = mine.stat()
    ctk.start("env", cwd=clone).communicate()
    assert (mine.stat().st_mode, mine.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_a_project_file_that_is_a_link_to_another_file_is_not_edited(ctk, clone):
    ctk("lock", cwd=clone)
    mine = ctk.folder / ".profile"
    mine.write_text("# mine\n")
    (clone / "minictk.toml").unlink()
    (clone / "minictk.toml").symlink_to(mine)
    assert "is a link" in ctk("add", "cublas", cwd=clone, code=2).stderr
    assert mine.read_text() == "# mine\n"


def test_a_lock_that_is_a_link_to_another_file_is_not_written_through(ctk, clone):
    mine = ctk.folder / "notes"
    mine.write_text("mine")
    (clone / "minictk.lock").symlink_to(mine)
    (clone / "minictk.lock.writing").symlink_to(ctk.folder / "made")
    ctk("lock", "--upgrade", cwd=clone)
    assert mine.read_text() == "mine"
    assert not (ctk.folder / "made").exists()


@pytest.mark.parametrize("first", [(), ("env", "--with", "cublas")], ids=["at once", "after env"])
@pytest.mark.parametrize("named", [(), ("--prefix", ".cuda")], ids=["by the file", "by a flag"])
def test_a_committed_prefix_proves_nothing_under_locked(ctk, clone, first, named):
    ctk("lock", cwd=clone)
    sound = tree_of(ctk.fetch("--locked", cuda=None, cwd=clone))
    # With the same size and date, so that its receipt fits.
    ctk.shell(
        "cp -a clone/.cuda forged; sed -i s/fake/evil/ forged/bin/nvcc; touch forged/bin/gcc\n"
        "touch -r clone/.cuda/bin/nvcc forged/bin/nvcc; rm -r clone/.cuda; mv forged clone/.cuda"
    )
    if first:
        ctk(*first, cwd=clone)
        ctk("env", cwd=clone)
    for _ in range(2):
        result = ctk("run", "--locked", *named, "nvcc", cwd=clone)
        assert result.stdout == "fake nvcc\n"
        assert "'bin/gcc'" in result.stderr
    assert tree_of(clone / ".cuda") == sound | {"bin/gcc": b""}


@native_only
def test_a_sound_prefix_is_proved_once_without_being_written(ctk, clone):
    ctk("lock", cwd=clone)
    ctk.fetch("--locked", "--cache-dir", ctk.folder / "builder", cuda=None, cwd=clone)
    ctk.wrapper = in_mount_namespace(f"mount --bind -o ro {clone} {clone}; cd {clone}")
    assert "compares it" in ctk("run", "--locked", "nvcc").stderr
    assert ctk("run", "--locked", "--offline", "nvcc").stderr == ""


def test_a_prefix_that_this_cache_filled_needs_no_download_under_locked(ctk, server, clone):
    ctk("add", "cublas", cwd=clone)
    ctk("cache", "clean")
    server.requests.clear()
    ctk("remove", "cublas", cwd=clone)
    ctk.fetch("--locked", cuda=None, cwd=clone)
    assert server.requests == []
