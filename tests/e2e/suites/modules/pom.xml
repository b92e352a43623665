<!-- The test copies datasets/heisenbugs/suite into acme. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>acme</groupId>
  <artifactId>all</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <modules>
    <module>acme</module>
    <module>app</module>
  </modules>
</project>
