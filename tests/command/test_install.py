"""The installed library, as outside programs meet it. The sanitized run leaves this out."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest
from tools import BURNISH, ROOT, burnish, ffmpeg, pixels

EXAMPLES = ROOT / "examples"
OUTSIDE = ROOT / "tests/outside"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", Path(BURNISH).parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def installed(prefix, name):
    return next(prefix.rglob(name))


def flags(prefix, *modules):
    folder = installed(prefix, "burnish.pc").parent
    path = f"{folder}:{os.environ.get('PKG_CONFIG_PATH', '')}"
    told = run(
        "pkg-config", "--cflags", "--libs", *modules, env={**os.environ, "PKG_CONFIG_PATH": path}
    )
    words = told.decode().split()
    return words + [f"-Wl,-rpath,{word[2:]}" for word in words if word.startswith("-L")]


def names(*arguments):
    lines = run("nm", "--format=just-symbols", *arguments).decode().split()
    return {line.split("@")[0] for line in lines if not line.endswith(":")}


def check_planes_example(program, is_shared):
    picture = b"aaaaaazzzaaabbb"
    assert run(program, "5", "1", "median,hflip", input=2 * picture) == 2 * b"bbbbbbaaaaaaaaa"
    assert (b"libburnish.so.0" in run("readelf", "-d", program)) == is_shared


def test_both_libraries_export_what_the_header_declares(prefix):
    header = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
    declared = set(re.findall(r"\b(burnish_\w+)\(", re.sub("//.*", "", header)))
    assert names("-D", "--defined-only", installed(prefix, "libburnish.so")) == declared
    assert names("-g", "--defined-only", installed(prefix, "libburnish.a")) == declared


def test_the_library_leaves_the_process_alone(prefix):
    used = names("-D", "--undefined-only", installed(prefix, "libburnish.so"))
    unwanted = (
        r"std(out|err)|(__)?v?printf(_chk)?|puts|putchar|perror|_?exit|(__sysv_)?signal|sigaction|"
        r"(set|put|unset)env|setlocale|chdir|umask|av_log_set_\w+|av_max_alloc|av_(cpu_)?force_\w+|"
        r"avdevice_register_all"
    )
    assert "av_frame_alloc" in used
    assert {name for name in used if re.fullmatch(unwanted, name)} == set()


@pytest.mark.parametrize("compiler", ["cc -xc -std=c99", "c++ -xc++ -std=c++11"])
def test_the_header_stands_alone(prefix, compiler):
    source = b"""#include <burnish.h>
        int main(void) {
            AVFrame *frame = av_frame_alloc();
            av_frame_free(&frame);
            return burnish_chain_check("gblur", 0) < 0 || burnish_chain_check("gblurr", 0) >= 0;
        }"""
    run(*compiler.split(), *STRICT, "-", *flags(prefix, "burnish"), input=source)
    assert subprocess.run(["./a.out"], check=True, capture_output=True).stderr == b""


@pytest.mark.parametrize("module", ["burnish", "burnish-static"])
def test_pkg_config_and_names_that_the_library_uses_inside(prefix, module):
    Path("own.c").write_text("int option_at, source_open, device_open, chain_parse;")
    run("cc", EXAMPLES / "planes.c", "own.c", *flags(prefix, module))
    check_planes_example("./a.out", module == "burnish")


def test_find_package(prefix):
    run("cmake", "-S", OUTSIDE, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", ".")
    check_planes_example("./with_burnish", True)
    check_planes_example("./with_static", False)


def test_a_parent_project_keeps_its_own_settings():
    settings = ["-DBURNISH_URL=none", f"-DFETCHCONTENT_SOURCE_DIR_BURNISH={ROOT}"]
    run("cmake", "-G", "Unix Makefiles", "-S", OUTSIDE, "-B", ".", *settings)
    cache = Path("CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert not re.search(r"^(\w*SDL2_|CMOCKA_|CPACK_|BUILD_SHARED_LIBS)", cache, re.MULTILINE)
    own = Path("CMakeFiles/with_burnish.dir/flags.make").read_text()
    assert f"-I{ROOT}/include" in own
    assert not re.search(r" -(W|D|std|f)|/kernels|/pipeline", own), own


def test_the_decoding_example_gives_what_the_command_does(prefix, clip):
    run("cc", EXAMPLES / "decode.c", *flags(prefix, "burnish", "libavformat", "libavcodec"))
    chain = "deflicker,median=enable='gt(t,0.5)'"
    run(prefix / "bin/burnish", "convert", clip, "-vf", chain, "-c:v", "ffv1", "-o", "out.mkv")
    assert pixels("out.mkv") != pixels(clip)
    judged = ffmpeg("-i out.mkv -an -vf extractplanes=y -f framecrc -").decode().splitlines()
    sums = [line.split(", ")[5] for line in judged if not line.startswith("#")]
    assert run("./a.out", clip, chain).decode().split()[1::2] == sums


@pytest.mark.parametrize("name", ["planes.c", "decode.c"])
def test_the_manual_shows_the_examples(name):
    assert (EXAMPLES / name).read_text() in (ROOT / "docs/library.md").read_text()


def test_no_library_is_loaded_from_the_current_folder(prefix):
    for name in re.findall(rb"NEEDED.*\[(.*)\]", run("readelf", "-d", BURNISH)):
        Path(name.decode()).write_text("not a library")
    for program in BURNISH, prefix / "bin/burnish":
        assert run(program, "--version").startswith(b"burnish")


def test_the_man_page_has_every_command_option_and_filter(prefix):
    roff = gzip.decompress(installed(prefix, "burnish.1.gz").read_bytes()).decode()
    macros = {line.split()[0] for line in roff.splitlines() if line[:1] in ".'"}
    assert macros <= {".TH", ".SH", ".SS", ".TP", ".PP", ".I", ".IR", ".BR", ".nh", ".ad"}
    text = re.sub(r"\\(&|:|f.)", "", roff).replace("\\-", "-")
    for command in re.findall(r"^  burnish (\w+)", burnish("--help").stdout.decode(), re.MULTILINE):
        assert f"\nburnish {command} " in text
        for line in burnish(f"{command} --help").stdout.decode().splitlines()[2:]:
            assert re.search(f"^{line.split()[0]}[ ,\n]", text, re.MULTILINE), line
    for line in burnish("filters").stdout.decode().splitlines():
        assert f".SS {line.split()[0]}\n" in text


def test_bash_asks_the_installed_program(prefix):
    script = """source "$0"; COMP_LINE="burnish conv x" COMP_POINT=12
        _burnish "$1" conv burnish; echo "${COMPREPLY[@]}" """
    words = [installed(prefix, "completions/burnish"), prefix / "bin/burnish"]
    assert run("bash", "-c", script, *words) == b"convert\n"


def test_no_other_thread_makes_the_environment_grow(clip):
    source = b"""#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdlib.h>
        #include <unistd.h>
        int setenv(const char *name, const char *value, int overwrite) {
            if (gettid() != getpid() && !getenv(name))
                _exit(9);
            return ((__typeof__(setenv) *)dlsym(RTLD_NEXT, "setenv"))(name, value, overwrite);
        }"""
    run("cc", "-shared", "-fPIC", "-xc", "-", input=source)
    burnish(f"convert {clip} -vf median -f null -o -", env={**os.environ, "LD_PRELOAD": "./a.out"})


def test_a_build_without_the_player_says_so(clip):
    program = Path(BURNISH).parent / "tests/burnish_without_player"
    for words in ["play", clip], ["convert", clip, "--preview", "-o", "out.mp4"]:
        result = subprocess.run([program, *words], capture_output=True)
        assert result.returncode == 1 and b"built without SDL2" in result.stderr
    assert os.listdir() == [clip]
    assert b"SDL" not in run("readelf", "-d", program)
