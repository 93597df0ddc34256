"""What only the Windows program does."""

import subprocess

import pytest
from harness.archives import FORMS, TOOLKIT, members_of
from harness.program import RUNNER, local, stand_in, tool, windows_only

pytestmark = windows_only
CUDA = ("--cuda", "12.9.1")
# Prints its arguments as UTF-8, one a line; or, as cl or vswhere, what those would.
STAND_IN = r"""
#include <windows.h>
#include <stdio.h>
int wmain(int argc, wchar_t** argv) {
  char text[4096];
  if (wcsstr(argv[0], L"cl.exe"))
    return printf("Version 19.%s for %s\n", wcsstr(argv[0], L"14.5") ? "50.1" : "44.1",
                  wcsstr(argv[0], L"x86") ? "x86" : "x64") < 0;
  if (wcsstr(argv[0], L"vswhere")) return puts(getenv("STUDIO")) < 0;
  for (int i = 1; i < argc; ++i) {
    WideCharToMultiByte(CP_UTF8, 0, argv[i], -1, text, sizeof text, 0, 0);
    puts(text);
  }
  return 7;
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("program") / "echo.exe"
    command = [tool("x86_64-w64-mingw32-gcc-posix"), "-municode", "-xc", "-", "-o", path]
    subprocess.run(command, input=STAND_IN, text=True, check=True)
    return path


def test_run_passes_arguments_and_the_status_through(ctk, program):
    arguments = ["a b", "", 'say "hi"', "end\\", "back\\ \\", "é 漢", "%PATH% & x", "*"]
    result = ctk("run", *CUDA, "--", program, *arguments, code=7)
    assert result.stdout.split("\n")[:-1] == arguments
    ctk("run", *CUDA, "--", "absent", code=127)


def test_a_batch_files_arguments_stay_text(ctk):
    (ctk.folder / "show.cmd").write_text("@echo %1\n")
    assert ctk("run", *CUDA, "--", ".\\show", "a & echo b").stdout.strip() == '"a & echo b"'
    ctk("run", *CUDA, "--", ".\\show", "%PATH%", code=126)


def test_env_is_for_powershell_but_in_git_bash(ctk):
    root = ctk.fetch()
    native = "Z:" + str(root).replace("/", "\\")
    exports = ctk("env", *CUDA).stdout
    assert f"$env:PATH = '{native}\\bin;{native}\\nvvm\\bin;" in exports
    assert "LD_LIBRARY_PATH" not in exports
    exports = ctk("env", *CUDA, MSYSTEM="MINGW64").stdout
    assert f"export CUDA_PATH='Z:{root}'\n" in exports
    assert f"export PATH='/z{root}/bin:/z{root}/nvvm/bin:/c/" in exports


def test_env_for_cmd_stays_text(ctk):
    root = ctk.fetch("--prefix", "my cuda & (more)")
    batch = ctk("env", "--prefix", root, "--format", "cmd").stdout + "set CUDA_HOME\n"
    (ctk.folder / "env.cmd").write_text(batch)
    seen = subprocess.check_output([*RUNNER, "cmd", "/c", "env.cmd"], cwd=ctk.folder, env=ctk.env)
    assert local(seen.decode().strip().rpartition("CUDA_HOME=")[2]) == root


def test_env_finds_msvc_through_vswhere_or_says_what_to_install(ctk, mirror, program):
    limits = {"include/crt/host_config.h": b"#if _MSC_VER < 1910 || _MSC_VER >= 1950\n"}
    nvcc = {"bin/nvcc.exe": program.read_bytes()}
    mirror.add("cuda_nvcc", FORMS["zip"](members_of(TOOLKIT["cuda_nvcc"] | limits | nvcc)))
    assert "Desktop development with C++" in ctk("fetch", *CUDA).stderr
    toolsets = [f"VC/Tools/MSVC/{number}/bin/Hostx64/x64/cl.exe" for number in ("14.44", "14.50")]
    for name in ("vswhere.exe", *toolsets):
        (ctk.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (ctk.folder / name).write_bytes(program.read_bytes())
    exports = ctk.json("env", *CUDA, WINEPATH=ctk.folder, STUDIO=ctk.folder)
    assert exports["PATH"].split(";")[0].endswith("14.44\\bin\\Hostx64\\x64")
    assert (exports["VCToolsVersion"], "NVCC_CCBIN" in exports) == ("14.44", False)
    said = ctk("env", *CUDA, WINEPATH=ctk.folder, STUDIO=ctk.folder, VCToolsVersion="14.50").stderr
    assert "unset VCToolsVersion" in said

    # nvcc takes no other compiler than the one on PATH, so that one is judged and none is named.
    for folder, fault in (("14.50", "too new"), ("x86", "32-bit")):
        (ctk.folder / folder).mkdir()
        (ctk.folder / folder / "cl.exe").write_bytes(program.read_bytes())
        result = ctk(
            "env", *CUDA, WINEPATH=f"{ctk.folder};{ctk.folder / folder}", STUDIO=ctk.folder
        )
        assert fault in result.stderr
        assert "NVCC_CCBIN" not in result.stdout


def test_nvidias_own_windows_programs_run_from_the_tree(ctk):
    choice = ("--cuda", "13.0", "-c", "nvcc,nvrtc", "--mirror", stand_in())
    assert "release 13.0" in ctk("run", *choice, "nvcc", "--version").stdout
    root = ctk.fetch(*choice, cuda=None)
    (ctk.folder / "a.c").write_text(
        "#include <nvrtc.h>\n#include <stdio.h>\nint main() { nvrtcProgram p; char ptx[9999];"
        'nvrtcCreateProgram(&p, "__global__ void k(int* a) { *a = 1; }", "k.cu", 0, 0, 0);'
        "int rc = nvrtcCompileProgram(p, 0, 0); nvrtcGetPTX(p, ptx); puts(ptx); return rc; }"
    )
    build = [tool("x86_64-w64-mingw32-gcc-posix"), "a.c", f"-I{root}/include"]
    subprocess.run([*build, root / "bin/x64/nvrtc64_130_0.dll"], cwd=ctk.folder, check=True)
    (ctk.folder / "k.ptx").write_text(ctk("run", *choice, ".\\a.exe").stdout)
    ctk("run", *choice, "ptxas", "-arch=sm_80", "k.ptx", "-o", "k.cubin")
    assert (ctk.folder / "k.cubin").read_bytes().startswith(b"\x7fELF")


def test_with_no_gpu_a_project_that_asks_for_native_gets_cudaarchs(ctk):
    (ctk.folder / "CMakeLists.txt").write_text(
        "project(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURES native)\n"
    )
    assert ctk.json("env", *CUDA, "--detect")["CUDAARCHS"] == "80;90"
