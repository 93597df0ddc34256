"""Checks that each module includes only the modules and libraries that CMakeLists.txt gives it.

A module may not even name one that it HIDES, whose headers it would get through those of others.
"""

import re
import sys
from pathlib import Path

LIBRARY_HEADERS = {
    "archive": "archive",
    "cli11": "CLI/",
    "crypto": "openssl/",
    "curl": "curl/",
    "isal": "isa-l/",
    "json": "nlohmann/",
    "lzma": "lzma",
    "toml": "toml++/",
    "xxhash": "xxhash",
    "zstd": "zstd",
}

# For each module, the names after each keyword.
Modules = dict[str, dict[str, list[str]]]


def read_modules() -> Modules:
    calls = re.findall(r"^minictk_module\((\w+)(.*)\)", Path("CMakeLists.txt").read_text(), re.M)
    return {
        name: {key: words.split() for key, words in re.findall(r"([A-Z_]+)([^A-Z]*)", arguments)}
        for name, arguments in calls
    }


def public_headers(name: str, modules: Modules) -> set[str]:
    headers = {f"minictk/{name}/"}
    headers |= {LIBRARY_HEADERS[library] for library in modules[name].get("PUBLIC_LIBRARIES", [])}
    return headers.union(*(public_headers(used, modules) for used in modules[name].get("USES", [])))


def faults_in(file: Path, allowed: set[str], hidden: list[str]) -> list[str]:
    text = file.read_text()
    includes = re.findall(r'^#include ["<](.*)[">]', text, re.M)
    allowed = allowed - {f"minictk/{name}/" for name in hidden}
    if file != Path("include/minictk/base/toml.hpp"):
        # That header holds the settings without which toml++ is unsafe.
        allowed -= {LIBRARY_HEADERS["toml"]}
    named = [name for name in hidden if re.search(rf"\b{name}::|namespace [\w:]*\b{name}\b", text)]
    return [f"{file}: may not name {name}::" for name in named] + [
        f"{file}: may not include {header}"
        for header in includes
        if header.startswith(("minictk/", *LIBRARY_HEADERS.values()))
        and not header.startswith(tuple(allowed))
    ]


def main() -> str | None:
    modules = read_modules()
    faults = []
    for folder in sorted(Path("include/minictk").iterdir()):
        public = public_headers(folder.name, modules)
        libraries = modules[folder.name].get("LIBRARIES", [])
        private = {header for name, header in LIBRARY_HEADERS.items() if name in libraries}
        hidden = modules[folder.name].get("HIDES", [])
        for file in folder.rglob("*.hpp"):
            faults += faults_in(file, public, hidden)
        for file in Path("src", folder.name).rglob("*.?pp"):
            faults += faults_in(file, public | private, hidden)
    return "\n".join(faults) or None


sys.exit(main())
