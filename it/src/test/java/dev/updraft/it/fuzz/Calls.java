package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Writes the code that calls the marked method. A line that starts with {@code ?name} is left out
 * if the method does not use that parameter.
 */
final class Calls {
  private static final long MOST_ELEMENTS = 150_000;

  private Calls() {}

  static Tree method(Draft draft) {
    List<Tree> calls = new ArrayList<>();
    for (int call = 0; call < Term.CALLS; call++) {
      calls.add(call(draft, call));
    }
    return statement("public static void test(Trial trial) {\n#\n}", Tree.block(calls));
  }

  private static Tree call(Draft draft, int call) {
    StringBuilder text = new StringBuilder("{\n");
    for (Draft.Scalar scalar : draft.scalars) {
      String line = "?%2$s %s %s = %s;\n";
      text.append(line.formatted(scalar.type(), scalar.name(), scalar.arguments().get(call)));
    }
    Map<Data, long[]> lengths = new HashMap<>();
    draft.arrays.forEach(data -> lengths.put(data, lengths(draft.dice, data, call)));
    List<Tree> twists = new ArrayList<>();
    for (Data data : draft.arrays) {
      Data other = draft.dice.of(draft.arrays);
      boolean alike = other.arrayType().equals(data.arrayType()) && other != data;
      boolean free = data.role == Data.Role.ANY || data.role == Data.Role.RESERVED;
      if (alike && free && draft.dice.chance(25)) {
        long[] own = lengths.get(data);
        long[] shared = lengths.get(other);
        Arrays.setAll(
            shared, d -> Math.max(shared[d], other.role == Data.Role.COUNTED ? 0 : own[d]));
        twists.add(statement("?%s ?%s %1$s = %2$s;".formatted(data.name, other.name)));
      } else if (other.type == data.type && other.rank > 1 && free && draft.dice.chance(30)) {
        twists.add(sharedRow(data, other));
      }
    }
    draft.arrays.forEach(data -> twists.add(statement("?" + data.name + " " + flaw(draft, data))));
    for (Data data : draft.arrays) {
      String sizes =
          Arrays.stream(lengths.get(data)).mapToObj(n -> ", " + n).collect(Collectors.joining());
      String make = data.holdsIndices() ? "indices(" : "array(" + data.arrayType() + ".class, ";
      String line = "?%2$s %s %s = trial.%s%d%s);\n";
      text.append(line.formatted(data.arrayType(), data.name, make, draft.dice.below(9999), sizes));
    }
    String run = "run(@ARGUMENTS)";
    String times = draft.dice.chance(20) ? run + " * 31 + " + run : run;
    text.append("#\ntry {\ntrial.show(" + times + ");\n");
    text.append(
        "} catch (RuntimeException | AssertionError | VirtualMachineError e) {\n"
            + "trial.show(e);\n"
            + "}\n"
            + "trial.showArrays();\n"
            + "}");
    return statement(text.toString(), Tree.block(twists));
  }

  /** Makes an array, or its first row, a part of another. */
  private static Tree sharedRow(Data data, Data other) {
    int rank = Math.min(data.rank, other.rank - 1);
    String part =
        other.name + "[" + other.name + ".length / 2]" + "[0]".repeat(other.rank - 1 - rank);
    String place = data.name + "[0]".repeat(data.rank - rank);
    return statement("?%s ?%s %s = %s;".formatted(data.name, other.name, place, part));
  }

  /** Just enough, a little more, or at times one element too few. */
  private static long[] lengths(Dice dice, Data data, int call) {
    long[] lengths = data.extents[call].clone();
    for (int d = 0; d < data.rank; d++) {
      long twin = data.twin == null ? 0 : data.twin.extents[call][d];
      int slack = dice.chance(3) ? -1 : dice.of(0, 0, 1, 7);
      slack += data.view.contains("slice") ? 1 : 0;
      lengths[d] =
          Math.max(1, Math.max(lengths[d], twin) + (data.role == Data.Role.COUNTED ? 0 : slack));
    }
    // The loop will run off the end of such an array, but making it takes no time.
    for (int d = 0; Arrays.stream(lengths).reduce(1, (a, b) -> a * b) > MOST_ELEMENTS; d++) {
      lengths[d % data.rank] = (lengths[d % data.rank] + 1) / 2;
    }
    return lengths;
  }

  private static String flaw(Draft draft, Data data) {
    Dice dice = draft.dice;
    String middle = "@[@.length / 2]";
    String flaw = "";
    if (data.holdsIndices() && dice.chance(25)) {
      flaw = middle + " = " + dice.of(-1, -1, -1000, Integer.MAX_VALUE) + ";";
    } else if (data.rank == 3 && dice.chance(10)) {
      flaw = "@[0][0] = " + dice.of("@[@.length - 1][@[0].length - 1]", "null") + ";";
    } else if (data.rank > 1 && dice.chance(15)) {
      String resized = "Arrays.copyOf(@[0], @[0].length " + dice.of("- 1)", "+ 2)");
      flaw = middle + " = " + dice.of("@[0]", "@[0]", "null", resized) + ";";
    } else if (!data.hasMethods() && dice.chance(1)) {
      flaw = "@ = null;";
    }
    return flaw.replace("@", data.name);
  }
}
