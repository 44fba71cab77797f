package dev.updraft.tools.packaging;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Lists the classes that the agent loads on spare cores as it starts. */
final class StartupClasses {
  static final String FILE = "startup-classes.txt";

  /** The packages that the program waits for, in the order in which they are needed. */
  private static final List<String> START =
      List.of(
          "dev/updraft/asm",
          "org/snakeyaml/engine/v2/scanner",
          "org/snakeyaml/engine/v2/tokens",
          "org/snakeyaml/engine/v2/parser",
          "org/snakeyaml/engine/v2/events",
          "dev/updraft/weaving/classes",
          "dev/updraft/config",
          "dev/updraft/support",
          "dev/updraft/log",
          "dev/updraft/weaving/hooks",
          "dev/updraft/residency/scope",
          "dev/updraft/dispatch",
          "dev/updraft/weaving/rewrite",
          "dev/updraft/asm/tree",
          "dev/updraft/flow",
          "dev/updraft/asm/tree/analysis",
          "dev/updraft/weaving/gate");

  /** The packages that the first analysis needs. */
  private static final List<String> ANALYSIS =
      List.of(
          "dev/updraft/ir",
          "dev/updraft/execution/live",
          "dev/updraft/driver",
          "dev/updraft/lift",
          "dev/updraft/induction",
          "dev/updraft/optimise",
          "dev/updraft/plan",
          "dev/updraft/bind",
          "dev/updraft/dependence",
          "dev/updraft/section",
          "dev/updraft/schedule",
          "dev/updraft/codegen",
          "dev/updraft/execution/threads");

  private StartupClasses() {}

  /**
   * Returns a line of binary names for the start, and one for the first analysis. The classes of
   * lambdas are left out, since most are never used.
   *
   * @param classes the internal names of all classes
   */
  static String list(Collection<String> classes) {
    return line(START, classes) + "\n" + line(ANALYSIS, classes);
  }

  private static String line(List<String> packages, Collection<String> classes) {
    return packages.stream()
        .flatMap(folder -> classes.stream().filter(name -> isIn(folder, name)))
        .map(name -> name.replace('/', '.'))
        .collect(Collectors.joining(" "));
  }

  private static boolean isIn(String folder, String name) {
    return name.startsWith(folder)
        && name.lastIndexOf('/') == folder.length()
        && !name.contains("$$")
        && !name.endsWith("package-info");
  }
}
