package dev.updraft.tools.cli;

import dev.updraft.config.ConfigException;
import dev.updraft.log.Console;
import dev.updraft.startup.boot.JvmSetup;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ScopeType;

/** The command line. Exit status 2 means wrong arguments or a wrong config, and 1 other trouble. */
@Command(
    name = "java -jar updraft-agent.jar",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Version.class,
    description = {
      "Runs the loops of an unmodified Java program on a GPU:",
      "  java -javaagent:updraft-agent.jar=offload.yaml -jar app.jar"
    })
public final class Updraft {
  private Updraft() {}

  public static void main(String[] arguments, Instrumentation instrumentation) {
    JvmSetup.prepare(instrumentation);
    CommandLine line =
        new CommandLine(new Updraft())
            .addSubcommand(new TuneCommand())
            .addSubcommand(new DevicesCommand(instrumentation))
            .addSubcommand(new ExplainCommand())
            .addSubcommand(new ScanCommand())
            .addSubcommand(new AttachCommand())
            .addSubcommand(new StatusCommand())
            .addSubcommand(new DetachCommand())
            .addSubcommand(new ReportCommand())
            .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure));
    if (arguments.length > 0 && arguments[0].equals("tune")) {
      TuneCommand.keepCommandIntact(line, arguments);
    }
    int status = line.execute(arguments);
    line.getOut().flush();
    System.exit(status);
  }

  private static int explain(Exception failure) throws Exception {
    if (failure instanceof NoSuchFileException missing) {
      Console.say(missing.getFile() + ": no such file or folder");
    } else if (failure instanceof AccessDeniedException denied) {
      Console.say(denied.getFile() + ": this user may not use the file");
    } else if (failure instanceof IOException || failure instanceof ConfigException) {
      Console.say(String.valueOf(failure.getMessage()));
    } else {
      throw failure;
    }
    return failure instanceof ConfigException ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
