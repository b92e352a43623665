#!/bin/sh
# Submits Totals to a local Spark.
set -eu
export SPARK_HOME="$CONDA_PREFIX/pyspark" SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost
"$JAVA_HOME/bin/javac" -proc:none -cp "$SPARK_HOME/jars/*" -d classes Totals.java
"$JAVA_HOME/bin/jar" --create --file totals.jar -C classes .
spark-submit --master 'local[2]' --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=2 \
    --class Totals totals.jar
