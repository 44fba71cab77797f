package programs;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a loop before and after a child JVM, which it starts in the folder that it is given. */
public final class Parent {
  private Parent() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Scale.main(arguments);
    // Closing a file gives up every POSIX lock that the process has on it.
    Files.readString(Path.of("run.jsonl"));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process child =
        new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "programs.Scale")
            .directory(new File(arguments[0]))
            .inheritIO()
            .start();
    System.out.println("the child exited with " + child.waitFor());
    Files.writeString(Path.of("child.pid"), Long.toString(child.pid()));
    Scale.main(arguments);
  }
}
