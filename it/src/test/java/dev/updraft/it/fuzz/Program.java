package dev.updraft.it.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A class whose method {@code run} is marked, and whose method {@code test} calls it.
 *
 * @param code the class's members
 */
record Program(long seed, Tree code, List<Parameter> parameters) {
  static final String PACKAGE = "generated";
  static final int LONGEST = 700;

  private static final Pattern WORD = Pattern.compile("\\w+");

  /** Methods take only those that the code still uses. */
  record Parameter(String type, String name, String argument) {}

  /** The program of a seed, with trip counts below {@code longest}. */
  static Program of(long seed, int longest) {
    if (LayerLoops.isChosenBy(seed)) {
      return LayerLoops.program(seed, longest);
    }
    Draft draft = new Draft(seed, longest);
    Tree run = method(draft, seed);
    List<Tree> members = new ArrayList<>(List.of(run));
    members.addAll(draft.members);
    members.add(Calls.method(draft));
    List<Parameter> parameters = new ArrayList<>(List.of(new Parameter("Trial", "trial", "trial")));
    draft.scalars.forEach(s -> parameters.add(new Parameter(s.type(), s.name(), s.name())));
    draft.arrays.forEach(
        a -> parameters.add(new Parameter(a.parameterType(), a.name, a.argument())));
    return new Program(seed, Tree.block(members), parameters);
  }

  private static Tree method(Draft draft, long seed) {
    if (LargeNests.isChosenBy(seed)) {
      return LargeNests.method(draft, seed);
    }
    if (NonAffineNests.isChosenBy(seed)) {
      return NonAffineNests.method(draft, seed);
    }
    if (DependentNests.isChosenBy(seed)) {
      return DependentNests.method(draft, seed);
    }
    if (ObjectNests.isChosenBy(seed)) {
      return ObjectNests.method(draft);
    }
    if (ScratchNests.isChosenBy(seed)) {
      return ScratchNests.method(draft);
    }
    return RegularNests.isChosenBy(seed) ? RegularNests.method(draft, seed) : Stages.method(draft);
  }

  Program with(Tree.Edit edit) {
    return new Program(seed, code.with(edit), parameters);
  }

  String source(String className) {
    String text = code.toString();
    String methods = text.split("public static void test", -1)[0];
    Set<String> used =
        WORD.matcher(methods + (methods.contains("curve") ? " off" : ""))
            .results()
            .map(MatchResult::group)
            .collect(Collectors.toSet());
    StringJoiner declared = new StringJoiner(", ");
    StringJoiner names = new StringJoiner(", ");
    StringJoiner arguments = new StringJoiner(", ");
    for (Parameter parameter : parameters) {
      if (used.contains(parameter.name)) {
        declared.add(parameter.type + " " + parameter.name);
        names.add(parameter.name);
        arguments.add(parameter.argument);
      }
    }
    String members =
        text.replace("@PARAMETERS", declared.toString())
            .replace("@NAMES", names.toString())
            .replace("@ARGUMENTS", arguments.toString());
    String head =
        "package %s;\n\nimport java.util.Arrays;\nimport programs.fuzz.Trial;\n\n// Seed %d\n";
    return head.formatted(PACKAGE, seed)
        + laidOut("public final class " + className + " {\n" + members + "\n}", used);
  }

  private static String laidOut(String text, Set<String> used) {
    StringBuilder out = new StringBuilder();
    int depth = 0;
    for (String written : text.split("\n")) {
      String line = written;
      while (line.startsWith("?")) {
        String[] condition = line.substring(1).split(" ", 2);
        line = used.contains(condition[0]) ? condition[1] : "";
      }
      if (!line.isEmpty()) {
        depth -= line.startsWith("}") ? 1 : 0;
        out.append("  ".repeat(depth)).append(line).append('\n');
        depth += line.endsWith("{") ? 1 : 0;
      }
    }
    return out.toString();
  }
}
