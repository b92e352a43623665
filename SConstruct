"""Builds reprise. docs/testing.md has examples.

    scons [variant=release|debug|asan] [cc=gcc|clang] [TARGET...]
    scons install [PREFIX=/usr/local] [DESTDIR=STAGE]

Targets: the program and its JDK folder (the default), objects, unit, native-binder, checkpoint-damage, fuzz,
compile_commands.json.
"""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

LAYERS = ["base", "vm", "store", "replay", "debugger", "analysis", "cluster", "cli"]
TEST_TOOLS = {"native-binder": "tests/e2e/natives/binder.c", "checkpoint-damage": "tests/fuzz/checkpoint_damage.c"}
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fno-omit-frame-pointer"]
VARIANTS = {
    "release": ["-O2", "-g1"],
    "debug": ["-O0", "-g"],
    "asan": ["-O1", "-g", *SANITIZERS],
    "fuzz": ["-O1", "-g", *SANITIZERS, "-fsanitize=fuzzer-no-link"],
}
# Threads switch C stacks, and snapshots copy them: ASan must not move locals to stacks of its own.
NO_FAKE_STACKS = {"gcc": "--param=asan-use-after-return=0", "clang": "-fsanitize-address-use-after-return=never"}
# Snapshots hold code addresses and C stacks, so neither may differ between two processes.
REPEATABLE = ["-fno-pie", "-fno-stack-protector", "-fcf-protection=none"]
JAVA_SEMANTICS = ["-fno-strict-aliasing", "-fno-math-errno", "-ffp-contract=off"]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
LIBRARIES = ["lmdb", "protobuf-c", "zstd", "xxhash", "nettle", "gmp", "isal", "sodium", "jansson", "seccomp", "zmq",
             "zip", "ffi", "pcre2-8", "edit", "microhttpd", "m"]
# Each of these would merge the handlers' jumps into one, which the processor predicts badly.
GCC_INTERPRETER = ["-fno-gcse", "-fno-crossjumping", "-fno-tree-vectorize"]
CHART_LIBRARY = "/usr/share/javascript/chart.js/chart.min.js"
PAGE_KINDS = (".js", ".css")
OWN_CLASSES = "replay/worlds/live/java.base"
# Embedded classes must load on the oldest JDK. --release would say so too, but cannot be combined with --patch-module.
EMBEDDED_JAVA = ["-source", "17", "-target", "17", "-XDstringConcat=inline", "-Xlint:all,-serial,-options", "-Werror"]


def find_jdk():
    found = subprocess.run(["tools/find-jdk"], stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        Exit(2)
    return found.stdout.strip()


def choice(name, allowed, default):
    value = ARGUMENTS.get(name, default)
    if value not in allowed:
        print(f"scons: {name}={value} is none of {', '.join(allowed)}")
        Exit(2)
    return value


def new_environment():
    environment = Environment(tools=["cc", "link"], ENV=os.environ, CC=compiler, CPPDEFINES=["_GNU_SOURCE"])
    environment.Decider("content-timestamp")
    flags = VARIANTS[variant]
    # Deflate's output is part of a run, so zlib must not change under a built program.
    zlib = subprocess.check_output([compiler, "-print-file-name=libz.a"], text=True).strip()
    environment.Append(
        CPPPATH=["#", f"#{out}/generated"],
        CCFLAGS=["-std=gnu11", *flags, *WARNINGS, *REPEATABLE, *JAVA_SEMANTICS],
        LINKFLAGS=["-no-pie", "-pthread", "-Wl,--build-id", "-Wl,--as-needed", *flags],
        LIBS=[*LIBRARIES, File(zlib)],
    )
    if SANITIZERS[0] in flags:
        environment.Append(CCFLAGS=[NO_FAKE_STACKS[compiler]])
    if not ARGUMENTS.get("verbose"):
        environment.Replace(CCCOMSTR="compile $SOURCE", LINKCOMSTR="link $TARGET")
    return environment


def compile_source(source):
    extra = []
    if source == Path("vm/interp/handlers.c"):
        # Unoptimised, its frame has a slot for every temporary of every handler.
        extra += ["-O1"] if variant == "debug" else []
        extra += GCC_INTERPRETER if compiler == "gcc" else []
    if source.is_relative_to("replay/worlds/live/jni"):
        extra += [f"-isystem{jdk}/include", f"-isystem{jdk}/include/linux"]
    return env.Object(f"{out}/{source.with_suffix('.o')}", str(source), CCFLAGS=env["CCFLAGS"] + extra)[0]


def compile_all(folder, pattern="*.c"):
    return [compile_source(source) for source in sorted(Path(folder).rglob(pattern))]


def compile_schema(proto):
    stem = proto.with_suffix(".pb-c")
    source, header = env.Command([f"{out}/generated/{stem}.c", f"{out}/generated/{stem}.h"], str(proto),
                                 f"protoc --c_out={out}/generated $SOURCE")
    Alias("generated", header)
    return env.Object(f"{out}/{stem}.o", source)[0]


def escaped(content):
    """As the inside of a C string."""
    return "".join(f"\\{byte:03o}" for byte in content)


def write_embedded_files(target, source, env):
    """Writes a table of struct simulated_class, named like its file, with Java sources compiled and the rest as is."""
    java = [str(each) for each in source if each.suffix == ".java"]
    with tempfile.TemporaryDirectory() as folder, open(str(target[0]), "w") as table:
        subprocess.run([f"{jdk}/bin/javac", *EMBEDDED_JAVA, "-d", folder, *java], check=True)
        files = {file.relative_to(folder).with_suffix(""): file.read_bytes()
                 for file in sorted(Path(folder).rglob("*.class"))}
        files |= {each.name: each.get_contents() for each in source if each.suffix != ".java"}
        table.write('#include "replay/worlds/simulated/simulated.h"\n'
                    f"const struct simulated_class {Path(str(target[0])).stem}[] = {{\n")
        for name, content in files.items():
            table.write(f'{{"{name}", {{"{escaped(content)}", {len(content)}}}}},\n')
        table.write("{0}};\n")


def embed(name, folder):
    table = env.Command(f"{out}/generated/{name}.c", sorted(map(str, Path(folder).iterdir())),
                        Action(write_embedded_files, f"embed {folder}"))
    return env.Object(f"{out}/{folder}/{name}.o", table)[0]


def write_own_classes(target, source, env):
    """Writes own_classes of replay/worlds/live/own_classes.h."""
    with tempfile.TemporaryDirectory() as folder, open(str(target[0]), "w") as table:
        subprocess.run([f"{jdk}/bin/javac", *EMBEDDED_JAVA, "--patch-module", f"java.base={OWN_CLASSES}", "-d", folder,
                        *map(str, source)], check=True)
        table.write('#include "replay/worlds/live/own_classes.h"\nconst struct own_class own_classes[] = {\n')
        for file in sorted(Path(folder).rglob("*.class")):
            name, content = file.relative_to(folder).with_suffix(""), file.read_bytes()
            table.write(f'{{"{name}", {{"{escaped(content)}", {len(content)}}}}},\n')
        table.write("{0}};\n")


def compile_own_classes():
    table = env.Command(f"{out}/generated/own_classes.c", sorted(map(str, Path(OWN_CLASSES).rglob("*.java"))),
                        Action(write_own_classes, f"embed {OWN_CLASSES}"))
    return env.Object(f"{out}/replay/worlds/live/own_classes.o", table)[0]


def write_page_files(target, source, env):
    """Writes page_files of cli/web/page.h."""
    with open(str(target[0]), "w") as table:
        table.write('#include "cli/web/page.h"\nconst struct page_file page_files[] = {\n')
        for file in source:
            table.write(f'{{"{file.name}", "{escaped(file.get_contents())}"}},\n')
        table.write("{0}};\n")


def compile_page():
    files = [CHART_LIBRARY, *sorted(str(file) for file in Path("web").rglob("*") if file.suffix in PAGE_KINDS)]
    table = env.Command(f"{out}/generated/page_files.c", files, Action(write_page_files, "embed web"))
    return env.Object(f"{out}/cli/web/page_files.o", table)[0]


def build_jdk(program):
    def link(target, source, env):
        folder = str(program.dir.Dir("jdk"))
        shutil.rmtree(folder, ignore_errors=True)
        return subprocess.call([program.abspath, "jdk", folder], env={**os.environ, "JAVA_HOME": jdk})

    script = env.Command(program.dir.File("jdk/bin/java"), ["cli/commands/jdk.c", Value(jdk)],
                         Action(link, "link $TARGET"))
    Requires(script, program)
    return NoCache(script)


def install(target, source, env):
    prefix = Path(GetLaunchDir(), os.path.expanduser(ARGUMENTS.get("PREFIX", "/usr/local")))
    stage = Path(GetLaunchDir(), ARGUMENTS.get("DESTDIR") or "/")
    return subprocess.call(["tools/install", str(source[0]), jdk, stage / prefix.relative_to("/")])


jdk = find_jdk()
fuzzing = any(target == "fuzz" or target.startswith("build/fuzz/") for target in COMMAND_LINE_TARGETS)
variant = "fuzz" if fuzzing else choice("variant", ["release", "debug", "asan"], "release")
compiler = "clang" if fuzzing else choice("cc", ["gcc", "clang"], "gcc")
out = f"build/{variant}" if compiler == "gcc" or fuzzing else f"build/clang-{variant}"

DefaultEnvironment(tools=[])
SetOption("implicit_cache", True)
SetOption("max_drift", 1)
# Variants share no file, so they can be built at the same time.
Path(out).mkdir(parents=True, exist_ok=True)
SConsignFile(f"{out}/signatures")
if "REPRISE_BUILD_CACHE" in os.environ:
    CacheDir(os.environ["REPRISE_BUILD_CACHE"])

env = new_environment()
if "compile_commands.json" in COMMAND_LINE_TARGETS:
    env.Tool("compilation_db")
    Depends(env.CompilationDatabase(), Alias("generated"))

# Objects are linked directly, never through an archive: natives and machine state are gathered by their sections.
objects = [compile_schema(proto) for layer in LAYERS for proto in sorted(Path(layer).glob("*.proto"))]
objects += [each for layer in LAYERS for each in compile_all(layer)]
objects += [embed("junit_runner_classes", "analysis/hunt/runner"), embed("build_probes", "cli/hunt/probes")]
objects += [compile_own_classes()]
objects += [compile_page()]
without_main = [each for each in objects if str(each) != f"{out}/cli/main.o"]
Alias("objects", objects)

program = env.Program("build/reprise" if out == "build/release" else f"{out}/reprise", objects)
unit = env.Program(f"{out}/unit-tests", compile_all("tests/unit") + without_main, LIBS=["cunit", *env["LIBS"]])
NoCache(program, unit)
Alias("unit", unit)
for name, path in TEST_TOOLS.items():
    Alias(name, NoCache(env.Program(f"{out}/{name}", [compile_source(Path(path)), *without_main])))
for source in sorted(Path("tests/fuzz").glob("*_fuzz.c")) if fuzzing else []:
    # A line "// links: vm/classfile vm/arena" narrows what is built for it.
    links = re.search(r"links: ([\w/. ]+)", source.read_text())
    prefixes = tuple(f"{out}/{prefix}" for prefix in (links[1].split() if links else LAYERS))
    parts = [compile_source(source)] + [each for each in without_main if str(each).startswith(prefixes)]
    # A parser's file may have other functions, which the fuzzer never calls, and which need the whole machine.
    flags = [*env["LINKFLAGS"], "-fsanitize=fuzzer", "-Wl,--unresolved-symbols=ignore-in-object-files"]
    fuzzer = env.Program(f"{out}/{source.stem}", parts, LINKFLAGS=flags)
    Alias("fuzz", NoCache(fuzzer))
Default(program, build_jdk(program[0]))
AlwaysBuild(Alias("install", program, Action(install, None)))
