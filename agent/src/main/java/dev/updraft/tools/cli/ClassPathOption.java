package dev.updraft.tools.cli;

import dev.updraft.tools.scan.ClassPath;
import java.io.IOException;
import picocli.CommandLine.Option;

/** The option of the commands that read a program without running it. */
final class ClassPathOption {
  @Option(
      names = {"--class-path", "-cp", "-classpath"},
      paramLabel = "CP",
      required = true,
      description = "Jars, folders and 'lib/*' as for java, or a Spring Boot jar.")
  private String text = "";

  ClassPath open() throws IOException {
    return new ClassPath(text);
  }
}
