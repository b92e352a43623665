#!/bin/sh
# Compiles a program, and runs the result.
set -eu
kotlinc Shapes.kt -d classes
"$JAVA_HOME/bin/java" -cp "classes:$CONDA_PREFIX/libexec/kotlin/lib/kotlin-stdlib.jar" ShapesKt
