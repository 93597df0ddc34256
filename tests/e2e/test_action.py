"""action.yml under act, with a folder standing in for GitHub's cache, and the install script."""

import hashlib
import json
import os
import shutil
import subprocess

import pytest
from harness.machine import driver, script
from harness.program import BINARY, REPO, in_mount_namespace, native_only, need, tool
from harness.projects import add_release

pytestmark = native_only
CACHE_STEPS = {
    "restore": 'if cp "$STORE/$KEY" "$FILE"; then echo hit=true >>"$GITHUB_OUTPUT"; fi',
    "save": 'mkdir -p "$STORE"; cp "$FILE" "$STORE/$KEY"',
}


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1))


def write_cache_action(folder):
    for name, text in CACHE_STEPS.items():
        variables = {"KEY": "${{ inputs.key }}", "FILE": "${{ inputs.path }}"}
        step = {"id": "it", "shell": "bash", "run": text, "env": variables}
        action = {
            "inputs": {"key": {}, "path": {}},
            "outputs": {"cache-hit": {"value": "${{ steps.it.outputs.hit }}"}},
            "runs": {"using": "composite", "steps": [step]},
        }
        write(folder / name / "action.yml", action)


@pytest.fixture
def release(tmp_path):
    folder = tmp_path / "release"
    folder.mkdir()
    name = f"minictk-linux-{os.uname().machine}"
    shutil.copy(BINARY, folder / name)
    (folder / "SHA256SUMS").write_text(
        f"{hashlib.sha256(BINARY.read_bytes()).hexdigest()}  {name}\n"
    )
    return folder


@pytest.fixture
def job(ctk, mirror, release, tmp_path):
    """Runs a job on a fresh runner, and gives what its last step sees."""
    work = tmp_path / "work"
    shutil.copytree(REPO / "scripts", work / "action/scripts")
    shutil.copy(REPO / "action.yml", work / "action")
    write_cache_action(tmp_path / "cache-action")
    # act's own servers listen beyond loopback, and the action links /usr/local/cuda.
    private = "ip link set lo up; mount -t tmpfs none /usr/local"
    alone = ["unshare", "-rnm", "sh", "-ec", f'{private}; exec "$@"', "sh"]
    need(subprocess.run([*alone, "true"], check=False).returncode == 0, "network namespaces")

    def run(*uses, succeeds=True, check="true"):
        shutil.rmtree(ctk.cache, ignore_errors=True)
        look = f'{check}; (env; cd "$CUDA_PATH"; find . -type f | sed s/$/=file/) >{tmp_path}/seen'
        outputs = {f"OUT_{n}": "${{ steps.last.outputs." + n + " }}" for n in ("cuda", "key")}
        outputs["HIT"] = "${{ steps.last.outputs.cache-hit }}"
        steps = [{"uses": "actions/checkout@v5"}]
        steps += [
            {"uses": "./action", "with": {"minictk-url": release.as_uri(), **u}} for u in uses
        ]
        steps[-1]["id"] = "last"
        steps.append({"run": look, "env": outputs})
        workflow = {"on": "push", "jobs": {"job": {"runs-on": "ubuntu-latest", "steps": steps}}}
        write(work / ".github/workflows/job.yml", workflow)
        subprocess.run([tool("actionlint"), ".github/workflows/job.yml"], cwd=work, check=True)
        command = [tool("act"), "-P", "ubuntu-latest=-self-hosted", "--no-cache-server"]
        command += ["--container-daemon-socket", "-", "--action-offline-mode"]
        command += ["--local-repository", f"actions/cache@v5={tmp_path}/cache-action"]
        variables = ctk.env | {"MINICTK_MIRROR": str(mirror), "STORE": str(tmp_path / "store")}
        variables |= {"PATH": ctk.env["PATH"] + ":/usr/sbin", "ACT_DISABLE_VERSION_CHECK": "1"}
        result = subprocess.run(
            [*alone, *command], cwd=work, env=variables, capture_output=True, text=True, check=False
        )
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        if not succeeds:
            return result.stdout
        return dict(
            line.partition("=")[::2] for line in (tmp_path / "seen").read_text().splitlines()
        )

    return run


def test_a_miss_and_then_a_hit(job, mirror, tmp_path):
    inputs = {"host-platform": "linux-64", "cuda-version": "12.9.1"}
    miss = job(inputs)
    assert (miss["HIT"], miss["OUT_cuda"]) == ("false", "12.9.1")
    assert miss["PATH"].startswith(miss["CUDA_PATH"] + "/bin:")
    assert miss["CUDA_HOME"].endswith("/cuda_toolkit")
    for archive in mirror.folder.rglob("*.tar.xz"):
        archive.unlink()
    hit = job(inputs)
    assert (hit["HIT"], hit["OUT_key"]) == ("true", miss["OUT_key"])
    assert "./lib/libnvrtc.so" in hit


def test_a_lock_needs_no_mirror_on_a_hit_and_a_damaged_bundle_is_a_miss(job, ctk, mirror, tmp_path):
    ctk("lock", "--cuda", "12.9", "-c", "cublas", cwd=tmp_path / "work")
    inputs = {"lock-file": "minictk.lock"}
    bundle = tmp_path / "store" / job(inputs)["OUT_key"]
    sound = bundle.read_bytes()
    bundle.write_bytes(sound[:-50])
    assert job(inputs)["HIT"] == "false"
    bundle.write_bytes(sound)
    shutil.rmtree(mirror.folder)
    assert "./include/cublas_v2.h" in job(inputs)


def test_a_second_use_adds_its_components(job):
    installer = {"cuda": "12.9", "sub-packages": '["nvrtc_dev"]', "method": "network"}
    seen = job({"cuda-version": "12.9.1", "cuda-components": "cuda_cccl"}, installer)
    assert {"./include/nv/target", "./lib/libnvrtc.so"} <= seen.keys()
    assert "./bin/nvcc" not in seen


def test_a_tool_of_another_release_joins_the_first_toolkit(job, mirror):
    mirror.add("cuda_sanitizer_api", {"bin/compute-sanitizer": b"#!/bin/sh\n"}, "13.0.2")
    tool_of_13 = {"cuda-version": "13.0.2", "cuda-components": "cuda_sanitizer_api,libcudla"}
    seen = job({"cuda-version": "12.9.1"}, tool_of_13, check="compute-sanitizer")
    assert {"./bin/nvcc", "./bin/compute-sanitizer", "CUDA_PATH_V12_9"} <= seen.keys()


def test_with_no_input_it_does_as_the_installer_does(job):
    wipe = "test -f cuda_toolkit/bin/nvcc; rm -r cuda_toolkit; test -f /usr/local/cuda/bin/nvcc"
    seen = job({}, check=wipe)
    assert {"./bin/nvcc", "./include/cublas_v2.h"} <= seen.keys()
    assert seen[seen["CUDA_PATH_VX_Y"]] == seen["CUDA_PATH"]


def test_with_no_version_the_runners_driver_bounds_the_release(job, ctk, mirror):
    add_release(mirror, "12.4.1")
    driver(ctk, "550.54", "12.4")
    ctk.env["PATH"] = f"{ctk.folder}/bin:{ctk.env['PATH']}"
    assert job({})["OUT_cuda"] == "12.4.1"
    assert job({"cuda-version": "latest"})["OUT_cuda"] == "12.9.1"


def test_a_project_needs_no_input_and_the_new_ones_are_heeded(job, ctk, tmp_path):
    (tmp_path / "work/a.cu").write_text("#include <cublas_v2.h>\n")
    seen = job({"detect": "true", "link-only": "true", "ld-library-path": "false"})
    assert {"./include/cublas_v2.h", "LDFLAGS"} <= seen.keys()
    assert not {"./include/nvJitLink.h", "LD_LIBRARY_PATH"} & seen.keys()
    ctk("init", cwd=tmp_path / "work")
    assert job({})["CUDA_PATH"].endswith("/.cuda")


def test_the_installers_empty_list_is_the_whole_toolkit(job):
    seen = job({"cuda": "12.9.1", "sub-packages": "[]", "linux-local-args": "[]"})
    assert {"./bin/nvcc", "./include/cublas_v2.h"} <= seen.keys()


def test_what_only_the_mirror_lacks_is_not_skipped(job):
    output = job({"cuda-version": "12.9.1", "cuda-components": "nvcc,cudla,cupti"}, succeeds=False)
    assert "NVIDIA publishes cupti for" in output


def test_the_source_reaches_minictk(job):
    output = job({"cuda-version": "12.9.1", "source": "elsewhere"}, succeeds=False)
    assert "unknown source" in output


def test_the_compiler_and_the_architectures_reach_minictk(job):
    seen = job({"cuda-version": "12.9.1", "compiler": "system", "arch": "80,90"})
    assert seen["CUDAARCHS"] == "80;90"
    assert "unknown compiler" in job({"cuda-version": "12.9.1", "compiler": "x"}, succeeds=False)


def test_inputs_stay_text(job, tmp_path):
    code = f'nvcc"; touch {tmp_path}/pwned; $(touch {tmp_path}/pwned) "'
    assert "unknown component" in job({"cuda": "12.9", "cuda-components": code}, succeeds=False)
    assert not (tmp_path / "pwned").exists()


@pytest.mark.parametrize("downloader", ["wget", "python3"])
def test_the_install_script_needs_no_curl(ctk, serve, release, downloader):
    (ctk.folder / "few").mkdir()
    for name in f"{downloader} uname mkdir mktemp rm sha256sum cut tr grep chmod mv".split():
        (ctk.folder / "few" / name).symlink_to(need(shutil.which(name, path="/usr/bin"), name))
    ctk.shell(f"PATH=$PWD/few /bin/sh {REPO}/scripts/install.sh {serve(release).url} bin")
    assert (ctk.folder / "bin/minictk").read_bytes() == BINARY.read_bytes()


def test_the_install_script_verifies_the_checksum(ctk, serve, release):
    script = f"sh {REPO}/scripts/install.sh {serve(release).url} 'my bin'"
    assert (
        ctk.shell(f"{script}; 'my bin/minictk' --version").splitlines()[1].startswith("minictk 0")
    )
    next(release.glob("minictk-*")).write_text("tampered")
    assert "checksum" in ctk.shell(f"{script} 2>&1 || true")
    assert [path.read_bytes() for path in (ctk.folder / "my bin").iterdir()] == [
        BINARY.read_bytes()
    ]


@pytest.mark.parametrize(("runner", "is_linked"), [("github-hosted", True), ("self-hosted", False)])
def test_on_a_hosted_runner_sudo_makes_the_usual_link(ctk, runner, is_linked):
    prefix = ctk.fetch("--prefix", "temp/cuda")
    state = ctk.folder / "temp/minictk-action"
    (state / "bin").mkdir(parents=True)
    (state / "bin/minictk").symlink_to(BINARY)
    (state / "plan").write_text(
        f"as_installer=true options=() prefix={prefix} first= toolchain=() pins_gcc="
    )
    script(ctk, "sudo", f'echo "$*" >>{ctk.folder}/asked')
    ctk.env["PATH"] = f"{ctk.folder}/bin:{ctk.env['PATH']}"
    ctk.wrapper = in_mount_namespace("mount -t tmpfs -o ro none /usr/local")
    ctk.env |= {"RUNNER_TEMP": str(state.parent), "RUNNER_ENVIRONMENT": runner}
    ctk.env |= {f"GITHUB_{name}": str(state / name) for name in ("ENV", "PATH", "OUTPUT")}
    ctk.env |= dict.fromkeys(
        ("INPUT_CUDA_PATH", "INPUT_HOST_PLATFORM", "INPUT_LD_LIBRARY_PATH"), ""
    )
    (ctk.folder / "asked").touch()
    subprocess.run(
        [*ctk.wrapper, REPO / "scripts/action", "activate"], cwd=ctk.folder, env=ctk.env, check=True
    )
    asked = (ctk.folder / "asked").read_text()
    assert (f"-n ln -s {prefix} /usr/local/cuda\n" in asked) == is_linked
