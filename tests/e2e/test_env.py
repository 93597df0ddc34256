"""Exports, in the real shells."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys

import pytest
from harness.archives import FORMS, Member
from harness.program import linux_only, module, native_only, tool

pytestmark = linux_only
ODD_ROOT = "my 'cuda' é ‘x’ (1) & # \\ %A% !"  # noqa: RUF001
ODD_NAMES = [ODD_ROOT, "it's", "a\\'b''", "end\\", "a,b", "a#b=c", "{a,b}*[c]?~", "<(a) >(b)|^"]
NOT_UTF8 = os.fsdecode(b"gr\xf6\xdfe")
ODD_ENTRY = '/o\'dd "$(touch pwned)" `touch pwned` \\'
DUMP = f"{sys.executable} -c 'import json, os; print(json.dumps(dict(os.environ)))'"
SHELLS = {
    "dash": ("sh", ["-c", f'eval "$(cat exports)"; {DUMP}']),
    "bash": ("bash", ["-c", f'eval "$(cat exports)"; {DUMP}']),
    "zsh": ("zsh", ["-fc", f'eval "$(cat exports)"; {DUMP}']),
    "fish": ("fish", ["--no-config", "-c", f"cat exports | source; {DUMP}"]),
    "pwsh": ("powershell", ["-NoProfile", "-c", f"cat exports | Out-String | iex; {DUMP}"]),
}


@pytest.mark.parametrize("root_name", ["plain", ODD_ROOT, "".join(ODD_NAMES[1:]) + "\\"])
@pytest.mark.parametrize("shell", SHELLS)
def test_exports_stay_text_in_every_shell(ctk, shell, root_name):
    root = ctk.fetch("--prefix", root_name, "--link-only")
    ctk.env["LD_LIBRARY_PATH"] = ODD_ENTRY
    form, arguments = SHELLS[shell]
    (ctk.folder / "exports").write_text(ctk("env", "--prefix", root, "--shell", form).stdout)
    seen = subprocess.check_output([tool(shell), *arguments], env=ctk.env, cwd=ctk.folder)
    expected = ctk.json("env", "--prefix", root)
    assert expected["LD_LIBRARY_PATH"] == f"{root}/runtime:{root}/nvvm/lib64:{ODD_ENTRY}"
    assert json.loads(seen).items() >= expected.items()
    assert not (ctk.folder / "pwned").exists()


def test_env_sets_what_each_tool_reads_with_no_empty_element(ctk):
    exports = ctk.json("env", "--cuda", "12.9", PKG_CONFIG_PATH=":/a::")
    root = exports["CUDA_PATH"]
    for name in ("CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_PATH_V12_9"):
        assert exports[name] == root
    assert exports["PATH"] == f"{root}/bin:/usr/bin:/bin"
    assert exports["LD_LIBRARY_PATH"] == f"{root}/lib:{root}/nvvm/lib64"
    assert exports["PKG_CONFIG_PATH"] == f"{root}/lib/pkgconfig:/a"
    assert "LD_LIBRARY_PATH" not in ctk.json("env", "--cuda", "12.9", "--no-ld-library-path")


def test_env_is_the_same_twice_and_takes_out_an_earlier_toolkit(ctk, mirror):
    mirror.add("cuda_cccl", {"include/new": b""}, release="13.0.0")
    first = ctk.json("env", "--cuda", "12.9")
    assert ctk.json("env", "--cuda", "12.9", **first) == first
    second = ctk.json("env", "--cuda", "13", "-c", "cccl", "--no-ld-library-path", **first)
    assert first["CUDA_PATH"] not in json.dumps(second)
    assert second["CUDA_PATH_V12_9"] == second["LD_LIBRARY_PATH"] == ""


def test_a_windows_13_toolkit_has_its_dll_folders_on_path(ctk, mirror):
    mirror.add("cuda_cudart", {"bin/x64/cudart64_13.dll": b""}, release="13.0.0")
    exports = ctk.json("env", "--cuda", "13", "-c", "cudart", "--no-deps", "--platform", "win-64")
    folders = [entry.removeprefix(exports["CUDA_PATH"]) for entry in exports["PATH"].split(":")]
    assert folders[:4] == ["/bin", "/bin/x64", "/nvvm/bin", "/nvvm/bin/x64"]


def test_github_gets_its_three_files(ctk, tmp_path):
    files = {f"GITHUB_{name}": tmp_path / name for name in ("ENV", "PATH", "OUTPUT")}
    (tmp_path / "ENV").write_text("EARLIER=1")
    result = ctk("env", "--cuda", "12.9", "--format", "github", PKG_CONFIG_PATH="a\nX=1", **files)
    root = ctk.fetch()
    assert result.stdout == ""
    lines = (tmp_path / "ENV").read_text().splitlines()
    assert lines[:2] == ["EARLIER=1", f"CUDA_PATH={root}"]
    assert lines[lines.index("X=1") - 2] == f"PKG_CONFIG_PATH<<{lines[lines.index('X=1') + 1]}"
    assert (tmp_path / "PATH").read_text() == f"{root}/bin\n"
    assert (tmp_path / "OUTPUT").read_text() == f"CUDA_PATH={root}\ncuda=12.9.1\nkey={root.name}\n"
    assert "GITHUB_ENV" in ctk("env", "--cuda", "12.9", "--format", "github", code=2).stderr


def elsewhere(ctk, form, **options):
    return ctk("env", "--cuda", "12.9", "--prefix", "/opt/my cuda", "--format", form, **options)


def test_formats_for_another_machine_only_print(ctk, server):
    assert 'ENV PATH="/opt/my cuda/bin:$PATH"\n' in elsewhere(ctk, "dockerfile").stdout
    assert "CUDA_HOME=/opt/my cuda\n" in elsewhere(ctk, "dotenv").stdout
    assert "line break" in elsewhere(ctk, "dotenv", code=2, PKG_CONFIG_PATH="a\nX=1").stderr
    assert server.requests == []
    assert not ctk.cache.exists()


@pytest.mark.parametrize("old", ["", "/old"])
def test_cibuildwheels_own_parser_reads_its_format(ctk, old):
    environment = module("cibuildwheel.environment")
    parsed = environment.parse_environment(elsewhere(ctk, "cibuildwheel").stdout)
    values = parsed.as_dictionary({"PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": old})
    assert values["PATH"] == "/opt/my cuda/bin:/usr/bin:/bin"
    assert values["LD_LIBRARY_PATH"] == f"/opt/my cuda/lib:/opt/my cuda/nvvm/lib64:{old}".strip(":")


def link_only_exports(ctk, root, form):
    return ctk("env", "--cuda", "12.9", "--link-only", "--prefix", root, "--format", form).stdout


def printed_by(command, env):
    return subprocess.check_output(command, env=env, text=True, timeout=60)


def read_by_cibuildwheel(text):
    module("cibuildwheel")
    # In a process that can be timed out, since its parser loops for ever on some quotes.
    script = (
        "import json, os, sys; from cibuildwheel.environment import parse_environment as parse;"
        "print(json.dumps(parse(sys.argv[1]).as_dictionary(os.environ)))"
    )
    return json.loads(printed_by([sys.executable, "-c", script, text], {"PATH": "/usr/bin:/bin"}))


def read_by_sh(text):
    return json.loads(printed_by(["sh", "-ac", f"{text}\n{DUMP}"], {"PATH": "/usr/bin:/bin"}))


READERS = {
    "cibuildwheel": ("cibuildwheel", read_by_cibuildwheel),
    "cibuildwheel-in-sh": ("cibuildwheel", read_by_sh),
    # Between double quotes, Docker's escapes are a shell's.
    "dockerfile": ("dockerfile", lambda text: read_by_sh(re.sub("(?m)^ENV ", "", text))),
}


@pytest.mark.parametrize("name", ODD_NAMES)
@pytest.mark.parametrize("reader", READERS)
def test_a_root_stays_text_for_another_machine(ctk, reader, name):
    root = f"/opt/{name}"
    form, read = READERS[reader]
    values = read(link_only_exports(ctk, root, form))
    assert values["CUDA_HOME"] == root
    assert values["PATH"] == f"{root}/bin:/usr/bin:/bin"
    assert shlex.split(values["LDFLAGS"])[3:] == [f"{root}/link-stubs"]


@pytest.mark.parametrize("name", ODD_NAMES)
def test_the_link_only_flags_name_the_root_and_are_taken_back(ctk, name):
    root = ctk.fetch("--link-only", "--prefix", name)
    exports = ctk.json("env", "--prefix", root, LDFLAGS="-s")
    # nvcc escapes each ', and gives the rest to a shell as it is.
    for flags in (exports["LDFLAGS"], exports["NVCC_APPEND_FLAGS"].replace("'", "\\'")):
        script = f'set -- {flags}; until [ "$1" = -Xlinker ]; do shift; done; printf %s "$4"'
        assert printed_by(["sh", "-c", script], {}) == f"{root}/link-stubs"
    # It splits a word at its commas, unless they are quoted.
    assert exports["NVCC_APPEND_FLAGS"].endswith('"')
    left = ctk.json("env", "--unset", **exports)
    assert (left["LDFLAGS"], left["NVCC_APPEND_FLAGS"]) == ("-s", "")


def test_cmd_keeps_the_quotes_of_flags_and_reads_a_root_as_utf8(ctk):
    lines = link_only_exports(ctk, "é (&)", "cmd").splitlines()
    folder = f"{ctk.folder}/é ^(^&^)/link-stubs"
    (flags,) = [line for line in lines if line.startswith('set "LDFLAGS=')]
    assert flags.endswith(f'-Xlinker -rpath-link -Xlinker "{folder}""')
    assert lines[1] == "chcp 65001 >nul"
    assert "chcp" not in link_only_exports(ctk, "plain", "cmd")


@pytest.mark.parametrize(
    ("name", "form"),
    [("a #b", "dotenv"), ("a ", "dotenv"), ("a\\\\b", "sh"), (NOT_UTF8, "json")],
    ids=["comment", "space", "backslashes", "not-utf8"],
)
def test_a_root_that_would_not_arrive_is_refused_before_any_download(ctk, server, name, form):
    said = ctk("env", "--cuda", "12.9", "--prefix", name, "--format", form, code=2).stderr
    assert "name another folder" in said
    assert server.asked(".tar.xz") == []


def test_a_toolkit_that_lies_at_no_utf8_still_serves_a_shell(ctk):
    root = ctk.fetch("--prefix", "plain").rename(ctk.folder / NOT_UTF8)
    ctk("env", "--prefix", root)
    for form in ("json", "powershell", "dockerfile"):
        assert "not UTF-8" in ctk("env", "--prefix", root, "--format", form, code=2).stderr


def test_a_launcher_works_through_a_chain_of_links(ctk, mirror):
    ncu = Member("top/nsight-compute/ncu", b'#!/bin/sh\necho "ncu $1"', 0o755)
    mirror.add("nsight_compute", FORMS["one-block"]([ncu]))
    ctk.fetch("-c", "nsight-compute", "--prefix", ODD_ROOT)
    (ctk.folder / "bin").mkdir()
    (ctk.folder / "bin/first").symlink_to(f"../{ODD_ROOT}/bin/ncu")
    (ctk.folder / "second").symlink_to("bin/first")
    by_name = f"cd {shlex.quote(ODD_ROOT)}/bin; sh ncu 'a  b'"
    for call in ("./second 'a  b'", "PATH=bin first 'a  b'", "sh second 'a  b'", by_name):
        assert ctk.shell(call) == "ncu a  b\n"


def test_run_passes_on_arguments_status_and_signals(ctk):
    run = ("run", "--cuda", "12.9")
    assert ctk(*run, "--", "nvcc").stdout == "fake nvcc\n"
    assert ctk(*run, "printf", "%s|", "a b", "--json", "", "[x,y]").stdout == "a b|--json||[x,y]|"
    assert ctk(*run, "echo", "a", "--", "b=").stdout == "a -- b=\n"
    ctk(*run, "--", "sh", "-c", "exit 3", code=3)
    ctk(*run, "--", "sh", "-c", "kill -PIPE $$", code=-signal.SIGPIPE)


def test_runs_own_failures_have_their_own_codes(ctk):
    (ctk.folder / "text").write_text("")
    ctk("run", "--cuda", "12.7", "--", "true", code=125)
    ctk("run", "--cuda", "12.9", code=125)
    ctk("run", "--cuda", "12.9", "--", "./text", code=126)
    ctk("run", "--cuda", "12.9", "--", "absent", code=127)


@native_only
@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("bash", ". ./c; COMP_WORDS=(minictk cache pr); COMP_CWORD=2; _minictk; echo $COMPREPLY"),
        ("zsh", "compdef(){}; compadd(){ echo $@ }; . ./c; words=(m cache p); CURRENT=3; _minictk"),
        ("fish", "source c; complete -C 'minictk cache pr'"),
        (
            "pwsh",
            "cat c | Out-String | iex; (TabExpansion2 'minictk cache pr' 16).CompletionMatches",
        ),
    ],
)
def test_completions_work_in_their_shell(ctk, shell, script):
    (ctk.folder / "c").write_text(ctk("completions", shell).stdout)
    offered = subprocess.check_output([tool(shell), "-c", script], env=ctk.env, cwd=ctk.folder)
    assert b"prune" in offered


def test_the_manual_page_has_every_option(ctk):
    page = ctk("man").stdout.replace("\\-", "-")
    for command in ([], ["fetch"], ["env"], ["cache", "prune"]):
        words = ctk(*command, "--help").stdout.replace(",", " ").split()
        options = {word.strip("`)") for word in words if word.startswith("--")}
        assert {option for option in options if option not in page} <= {"--help", "--version"}


@linux_only
def test_xla_is_led_to_libdevice_and_the_users_flags_stay(ctk):
    exports = ctk.json("env", "--cuda", "12.9.1", XLA_FLAGS="--mine")
    assert exports["XLA_FLAGS"] == f"--xla_gpu_cuda_data_dir={exports['CUDA_HOME']} --mine"
    assert ctk.json("env", "--unset", **exports)["XLA_FLAGS"] == "--mine"


@linux_only
def test_every_format_exports_a_makefiles_variable(ctk):
    (ctk.folder / "a.cu").touch()
    (ctk.folder / "Makefile").write_text("NV_HOME ?= /usr/local/cuda\nall:\n\tnvcc a.cu\n")
    for name in ("sh", "dotenv", "dockerfile", "cibuildwheel"):
        options = ["--cuda", "12.9.1", "--detect", "--prefix", "cuda", "--format", name]
        assert "NV_HOME=" in ctk("env", *options).stdout


@linux_only
@pytest.mark.parametrize(("word", "code"), [("n", 0), ("OFF", 0), ("yes", 125), ("flase", 125)])
def test_a_switch_takes_only_the_words_for_yes_and_no(ctk, word, code):
    said = ctk("run", "--cuda", "12.9.1", "true", code=code, MINICTK_OFFLINE=word).stderr
    assert ("MINICTK_OFFLINE: 'flase' is neither" in said) == (word == "flase")
