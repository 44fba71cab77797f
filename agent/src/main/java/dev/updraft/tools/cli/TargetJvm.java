package dev.updraft.tools.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.updraft.startup.boot.AttachMessage;
import dev.updraft.startup.boot.JvmSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.bytebuddy.agent.ByteBuddyAgent;
import picocli.CommandLine.Parameters;

/** The running JVM that a command works on. */
final class TargetJvm {
  private static final int SIGQUIT = 3;

  @Parameters(
      index = "0",
      paramLabel = "PID",
      description = "The JVM's process id, as jps lists it.")
  private long pid;

  /** The JVM that the command line will name. */
  TargetJvm() {}

  TargetJvm(long pid) {
    this.pid = pid;
  }

  /** Has the agent in that JVM carry out a request, and prints its answer. */
  int send(AttachMessage request) throws IOException {
    Output.print(ask(request));
    return 0;
  }

  /** As {@link #send}, but returns the answer. */
  List<String> ask(AttachMessage request) throws IOException {
    check();
    Path file = Files.createTempFile("updraft-", ".message");
    try {
      request.write(file);
      load(file);
      AttachMessage answer = AttachMessage.read(file);
      if (answer.equals(request)) {
        throw refused(
            "it cannot read "
                + file
                + "; it has a security manager, or this command must run in the same container");
      }
      if (answer.kind() == AttachMessage.Kind.FAILED) {
        throw refused(String.join("\n", answer.lines()));
      }
      return answer.lines();
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private void load(Path file) throws IOException {
    try {
      ByteBuddyAgent.attach(JvmSetup.jar(), Long.toString(pid), file.toAbsolutePath().toString());
    } catch (IllegalStateException e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      throw refused("the JVM could not be attached to: " + cause.getMessage());
    }
  }

  /**
   * Checks that the process is a JVM that listens, because attaching starts with a signal that
   * would end any other process.
   */
  private void check() throws IOException {
    ProcessHandle.Info process =
        ProcessHandle.of(pid).orElseThrow(() -> refused("there is no such process")).info();
    Optional<String> user = process.user();
    if (user.isPresent() && !user.equals(ProcessHandle.current().info().user())) {
      throw refused("it belongs to " + user.get() + "; run this command as that user");
    }
    Path proc = Path.of("/proc", Long.toString(pid));
    boolean linux = Files.exists(proc.resolve("maps"));
    boolean jvm =
        linux
            ? firstLine(proc.resolve("maps"), "/libjvm.so").isPresent()
            : process.command().orElse("").matches(".*javaw?(\\.exe)?");
    if (!jvm) {
      throw refused("it is not a JVM; jps lists those that run");
    }
    if (linux && !catchesSignal(proc) && !Files.exists(proc.resolve("root/tmp/.java_pid" + pid))) {
      throw refused("the JVM does not listen for attaching, or is still starting");
    }
  }

  private static boolean catchesSignal(Path proc) throws IOException {
    String mask = firstLine(proc.resolve("status"), "SigCgt:").orElse("0").strip();
    return (Character.digit(mask.charAt(mask.length() - 1), 16) >> (SIGQUIT - 1) & 1) != 0;
  }

  private static Optional<String> firstLine(Path file, String holding) throws IOException {
    try (Stream<String> lines = Files.lines(file, ISO_8859_1)) {
      return lines.filter(line -> line.contains(holding)).findFirst();
    }
  }

  private IOException refused(String reason) {
    return new IOException("process " + pid + ": " + reason);
  }
}
