# shellcheck shell=sh
# What the project's scripts do first. They set `root` to the project's folder, and then source this file.

# Installs what the build needs and what the given lists name, settles on a JDK, and builds.
prepare() {
    "${root:?}/tools/install-packages" "$root/packages" "$@"
    JAVA_HOME=$("$root/tools/find-jdk")
    export JAVA_HOME
    scons -Q -C "$root" --silent -j "$(nproc)" >&2
}

# Runs a module of tests/driver in place of the script. Only Debian's own Python sees the modules of Debian's packages.
drive() {
    module=$1
    shift
    PYTHONPATH="${root:?}/tests/e2e" exec /usr/bin/python3 "$root/tests/driver/$module.py" "$@"
}
