package programs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.TreeSet;
import java.util.concurrent.ForkJoinPool;
import java.util.logging.LogManager;

/** Runs a loop, and only then looks at and configures what all code in a JVM shares. */
public final class LateSettings {
  private LateSettings() {}

  /** A log manager that takes effect only if logging has not started. */
  public static final class OwnManager extends LogManager {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> inherited = Collections.synchronizedList(new ArrayList<>());
    InheritableThreadLocal<String> local =
        new InheritableThreadLocal<>() {
          @Override
          protected String childValue(String parent) {
            inherited.add(parent);
            return parent;
          }
        };
    local.set("secret");
    Properties before = (Properties) System.getProperties().clone();

    Scale.main(arguments);

    System.out.println("properties unchanged: " + before.equals(System.getProperties()));
    System.out.println("threads: " + Thread.activeCount() + ", inherited: " + inherited);
    System.out.println("next thread: " + new Thread(() -> {}).getName());

    System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "7");
    System.out.println("parallelism: " + ForkJoinPool.getCommonPoolParallelism());
    System.setProperty("java.util.logging.manager", OwnManager.class.getName());
    System.out.println("logging: " + LogManager.getLogManager().getClass().getSimpleName());

    Process child = new ProcessBuilder("env").start();
    System.out.println(
        new TreeSet<>(child.inputReader().lines().filter(line -> line.contains("POCL")).toList()));
    child.waitFor();
  }
}
