<?xml version="1.0" encoding="UTF-8"?>
<!-- One jar with every library, so that a machine without Maven can run the benchmarks. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>benchmarks</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <dependencySets>
    <dependencySet>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <!-- A library's signature does not hold for this jar. -->
          <exclude>META-INF/*.SF</exclude>
          <exclude>META-INF/*.RSA</exclude>
          <exclude>META-INF/versions/**</exclude>
          <exclude>module-info.class</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
