<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.updraft</groupId>
    <artifactId>updraft</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>updraft-examples</artifactId>

  <build>
    <finalName>updraft-examples</finalName>
  </build>
</project>
