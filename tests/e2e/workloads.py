"""The real applications of datasets/workloads."""

import harness

FOLDER = harness.ROOT / "datasets/workloads"
NAMES = sorted(source.parent.name for source in FOLDER.glob("*/Main.java"))


def java_arguments(name: str) -> list[str]:
    """JAVA_ARGS for a workload's driver, which is compiled if need be. A scale may follow them."""
    jars = (FOLDER / name / "classpath").read_text().split()
    classes = harness.compile_files(FOLDER / name / "Main.java", options=["-proc:none", "-cp", ":".join(jars)])
    return ["-cp", ":".join([str(classes), *jars]), "Main"]
