"""Builds cython_ext/ into smt._ext. Set SMT_BOUNDS_CHECK=1 to compile the kernels with bounds checks."""

import os
import shutil
import sys
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

CHECKED = os.environ.get("SMT_BOUNDS_CHECK") == "1"
JOBS = os.cpu_count() or 1
STAGE = Path("build", "checked" if CHECKED else "cython")
SHARED = "smt._ext._runtime"  # Cython's memoryview code, compiled once for all kernels
# Without fused multiply-add, sums round alike on every processor.
FLAGS = ["/O2", "/std:c++17"] if sys.platform == "win32" else ["-O3", "-g0", "-std=c++17", "-ffp-contract=off"]


def kernel(source: Path) -> Extension:
    name, headers = f"smt._ext.{source.stem}", [numpy.get_include()]
    return Extension(name, [source.as_posix()], headers, language="c++", extra_compile_args=FLAGS)


def kernels() -> list[Extension]:
    # Cython finds a cimported module by its package path, so the sources are staged under theirs.
    package = STAGE / "smt" / "_ext"
    shutil.copytree("cython_ext", package, dirs_exist_ok=True)
    for folder in (package, package.parent):
        (folder / "__init__.py").touch()
    modules = [kernel(package / path.name) for path in sorted(Path("cython_ext").glob("*.pyx"))]
    directives = {"boundscheck": CHECKED, "wraparound": False, "initializedcheck": CHECKED, "cdivision": True}
    return cythonize(
        [*modules, Extension(SHARED, [(package / "_runtime.c").as_posix()])],
        include_path=[str(STAGE)],
        language_level=3,
        compiler_directives=directives,
        shared_utility_qualified_name=SHARED,
        nthreads=JOBS,
    )


if __name__ == "__main__":
    setup(
        packages=[*find_packages(include=["smt", "smt.*"]), "smt.configs", "smt.corpora"],
        package_dir={"smt": "smt", "smt.configs": "configs", "smt.corpora": "corpora"},
        package_data={
            "smt": ["py.typed"],
            "smt._ext": ["*.pyi"],
            "smt.configs": ["*.toml", "*/*.toml"],
            "smt.corpora": ["*.md", "*.toml", "*.tsv"],
            "": ["*.html", "*.css", "*.js"],
            "smt.factors": ["bundled/*", "bundled/*/*"],
        },
        include_package_data=False,
        ext_modules=kernels(),
        options={"build_ext": {"parallel": JOBS}},
    )
