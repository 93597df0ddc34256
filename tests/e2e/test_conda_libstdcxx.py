"""A library that conda-forge has compiled with a new GCC loads on this machine's libstdc++."""

from harness.program import linux_only, native_only

pytestmark = [linux_only, native_only]

VERSIONS = """
CXXABI_1.3.15 { __cxa_call_terminate; };
GLIBCXX_3.4.29 { _ZSt28__throw_bad_array_new_lengthv; };
GLIBCXX_9.9 { from_the_future; };
"""
NEW_SYMBOLS = ["__cxa_call_terminate", "_ZSt28__throw_bad_array_new_lengthv"]


def publish_nccl(conda, channel, symbols):
    calls = "".join(
        f"void {name}(void); void {name}_caller(void) {{ {name}(); }}\n" for name in symbols
    )
    stubs = "".join(f"void {name}(void) {{}}\n" for name in [*NEW_SYMBOLS, "from_the_future"])
    for name, text in {"versions": VERSIONS, "nccl.c": calls, "new.c": stubs}.items():
        (conda.folder / name).write_text(text)
    conda.shell(
        "cc -shared -fPIC new.c -Wl,-soname,libstdc++.so.6,--version-script,versions -o new.so\n"
        "cc -shared -fPIC nccl.c ./new.so -Wl,-soname,libnccl.so.2 -o nccl.so"
    )
    files = {
        "lib/libnccl.so.2": (conda.folder / "nccl.so").read_bytes(),
        "lib/libnccl.so": "libnccl.so.2",
    }
    channel.add("nccl", "2.99.1.1", files, ["cuda-version >=12,<13.0a0"])


def test_new_symbols_are_bound_to_their_older_twins(conda, channel):
    publish_nccl(conda, channel, NEW_SYMBOLS)
    choice = ["--cuda", "12.9.1", "-c", "nccl", "--no-deps"]
    assert "libnccl-load: passed" in conda("fetch", *choice).stderr
    (conda.folder / "a.c").write_text(
        "void __cxa_call_terminate_caller(void);\nint main(void) { __cxa_call_terminate_caller(); }"
    )
    conda("run", *choice, "cc", "a.c", "-lnccl")
    assert "terminate called" in conda("run", *choice, "./a.out", code=-6).stderr


def test_the_self_test_fails_for_a_library_that_does_not_load(conda, channel):
    publish_nccl(conda, channel, ["from_the_future"])
    said = conda("fetch", "--cuda", "12.9.1", "-c", "nccl", "--no-deps", code=5).stderr
    assert "libnccl-load: failed" in said
    assert "GLIBCXX_9.9" in said
