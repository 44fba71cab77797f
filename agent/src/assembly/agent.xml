<?xml version="1.0" encoding="UTF-8"?>
<!-- The JVM puts an agent's jar on the class path, so all but the entry lies where no loader looks. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>agent</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory/>
      <includes>
        <include>dev/updraft/startup/entry/**</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>META-INF/updraft</outputDirectory>
      <excludes>
        <exclude>dev/updraft/startup/entry/**</exclude>
        <exclude>dev/updraft/tools/packaging/**</exclude>
      </excludes>
    </fileSet>
    <!-- The licences of the libraries whose own jars have none. -->
    <fileSet>
      <directory>src/licenses</directory>
      <outputDirectory>META-INF/licenses</outputDirectory>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>META-INF/updraft</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>META-INF/MANIFEST.MF</exclude>
          <exclude>META-INF/maven/**</exclude>
          <exclude>META-INF/versions/**</exclude>
          <exclude>module-info.class</exclude>
          <exclude>META-INF/*LICENSE*</exclude>
          <exclude>META-INF/*NOTICE*</exclude>
          <exclude>META-INF/AL2.0</exclude>
          <exclude>META-INF/LGPL2.1</exclude>
          <!-- JNA is used only on Linux, and for CUDA on Windows. -->
          <exclude>%regex[com/sun/jna/(aix|darwin|sunos|[a-z]+bsd)-.*]</exclude>
          <exclude>%regex[com/sun/jna/win32-(x86|aarch64)/.*]</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
    <!-- Each library gets a folder, because their licence files have the same names. -->
    <dependencySet>
      <outputDirectory>META-INF/licenses/${artifact.artifactId}</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>META-INF/*LICENSE*</include>
          <include>META-INF/*NOTICE*</include>
          <include>META-INF/AL2.0</include>
          <include>META-INF/LGPL2.1</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
