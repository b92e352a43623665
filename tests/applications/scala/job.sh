#!/bin/sh
# Compiles a program, and runs the result.
set -eu
mkdir classes
scalac -d classes Shapes.scala
"$JAVA_HOME/bin/java" -cp "classes:$CONDA_PREFIX/libexec/scala3/lib/*" areas
