package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Term.ZERO;
import static dev.updraft.it.fuzz.Tree.statement;

import dev.updraft.it.fuzz.Scope.Axis;
import dev.updraft.it.fuzz.Scope.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Writes the marked method: loop nests, and the host code around and between them. */
final class Stages {
  private Stages() {}

  static Tree method(Draft draft) {
    List<Tree> stages = new ArrayList<>();
    for (int nests = draft.dice.of(1, 1, 1, 2, 2, 3); nests > 0; nests--) {
      stages.add(stage(draft));
      while (draft.dice.chance(35)) {
        stages.add(hostCode(draft));
      }
    }
    return method("run", Tree.block(stages));
  }

  static Tree method(String name, Tree body) {
    return statement("static long " + name + "(@PARAMETERS) {\nlong h = 0;\n#\nreturn h;\n}", body);
  }

  private static Tree stage(Draft draft) {
    int choice = draft.dice.below(100);
    if (choice >= 44 && choice < 53) {
      Tree nest = nest(draft);
      return Surroundings.around(draft, nest, anyBareArray(draft));
    } else if (choice >= 53 && choice < 57) {
      return Surroundings.failing(draft, nest(draft));
    }
    if (choice < 8) {
      return callee(draft, nest(draft));
    } else if (choice < 18) {
      Tree step = Tree.block(List.of(nest(draft), hostCode(draft)));
      return statement(repeated(draft), step);
    } else if (choice < 24) {
      return callee(draft, swapping(draft));
    } else if (choice < 29) {
      return withOwnArray(draft);
    } else if (choice < 36) {
      return nest(draft, Stages::stream);
    } else if (choice >= 88) {
      return nest(draft, Recurrences::nest);
    } else if (choice < 44) {
      return nest(draft, s -> Loops.of(s, true, rows -> Loops.of(rows, true, Stages::product)));
    }
    return nest(draft);
  }

  private static Tree nest(Draft draft) {
    return nest(
        draft,
        scope -> {
          Tree loop = Loops.of(scope, scope.dice.chance(93), inner -> Statements.block(inner, 2));
          String caught =
              "try {\n#\n} catch (RuntimeException e) {\nh = e.getClass().getName().length();\n}";
          return scope.dice.chance(15) ? statement(caught, Tree.block(List.of(loop))) : loop;
        });
  }

  private static Tree nest(Draft draft, Function<Scope, Tree> loops) {
    Scope scope = new Scope(draft);
    scope.nest = new Scope.Nest();
    for (Draft.Scalar scalar : draft.scalars) {
      List.of(Type.values()).stream()
          .filter(type -> type.toString().equals(scalar.type()) && draft.dice.chance(50))
          .forEach(type -> scope.values.add(new Value(type, scalar.name())));
    }
    Tree written = loops.apply(scope);
    List<Tree> statements = new ArrayList<>(scope.nest.before);
    statements.add(written);
    statements.addAll(scope.nest.after);
    return Tree.block(statements);
  }

  private static Tree callee(Draft draft, Tree body) {
    String name = draft.name("part");
    draft.members.add(method(name, Tree.block(List.of(body))));
    return statement("h += " + name + "(@NAMES);");
  }

  private static String repeated(Draft draft) {
    return "for (int @ = 0; @ < 3; @++) {\n#\n}".replace("@", draft.name("step"));
  }

  /** Sweeps from one array into another, which then trade places. */
  private static Tree swapping(Draft draft) {
    Data from = draft.plainArray();
    Data to = draft.plainArray(from.type);
    from.twin = to;
    to.twin = from;
    String text = "%s swapped = %s;\n%2$s = %s;\n%3$s = swapped;";
    Tree swap = statement(text.formatted(from.arrayType(), from.name, to.name));
    Tree sweep = nest(draft, scope -> Loops.of(scope, true, inner -> copy(inner, from, to)));
    return statement(repeated(draft), Tree.block(List.of(sweep, swap)));
  }

  /** Passes data through an array that is allocated in the method. */
  private static Tree withOwnArray(Draft draft) {
    Data from = draft.plainArray();
    Data to = draft.plainArray(from.type);
    Data own = new Data(draft.name("fresh"), from.type, 1, Data.Holder.NONE);
    Tree fill = nest(draft, scope -> Loops.of(scope, true, inner -> copy(inner, from, own)));
    Tree use = nest(draft, scope -> Loops.of(scope, true, inner -> copy(inner, own, to)));
    long length = 0;
    for (long[] extent : own.extents) {
      length = Math.max(length, extent[0]);
    }
    String allocation =
        draft.dice.of(
            "new " + from.type + "[" + length + "]",
            "Arrays.copyOf(" + from.name + ", " + length + ")",
            "Arrays.copyOf(" + to.name + ", " + length + ").clone()");
    Tree allocated = statement(own.arrayType() + " " + own.name + " = " + allocation + ";");
    Tree kept = statement(draft.dice.chance(30) ? "trial.keep(" + own.name + ");" : "");
    return Tree.block(List.of(allocated, kept, fill, use));
  }

  private static Tree copy(Scope scope, Data from, Data to) {
    Term index = scope.axes.get(0).index();
    for (Axis axis : scope.axes.subList(1, scope.axes.size())) {
      index = index.times(axis.span()).plus(axis.index());
    }
    scope.nest.read.addAll(List.of(from, to));
    String here = from.element(List.of(index));
    String next = from.element(List.of(index.plus(scope.dice.of(Term.ONE, scope.draft.off))));
    String value = from.type == Type.BOOLEAN ? "%s ^ %s ^ #" : "(" + to.type + ") (%s - %s + #)";
    String text = to.element(List.of(index)) + " = " + value.formatted(here, next) + ";";
    Tree store = statement(text, Expressions.of(scope, from.type, 1));
    Tree test = Expressions.of(scope, Type.BOOLEAN, 1);
    return scope.dice.chance(25) ? statement("if (#) {\n#\n}", test, store) : store;
  }

  /** A sum whose terms are shared along rows and along columns, as in a product of matrices. */
  private static Tree product(Scope outer) {
    Scope scope = outer.inner();
    Type type = scope.dice.of(Type.NUMBERS);
    Function<Scope, Tree> term =
        inner -> {
          List<Tree> factors = new ArrayList<>();
          for (int dropped = 0; dropped < 2; dropped++) {
            Scope narrow = inner.inner();
            narrow.axes.remove(dropped);
            Subscripts.Place place = Subscripts.toRead(narrow);
            Tree load =
                Tree.expression(place.data().type, place.data().element(place.subscripts()));
            factors.add(Expressions.converted(load, type));
          }
          factors.add(Expressions.of(inner, type, 0));
          String sum = scope.variables.get(scope.variables.size() - 1).text();
          return Tree.block(
              List.of(statement(sum + " += # * # + #;", factors.toArray(Tree[]::new))));
        };
    String sum = scope.declare(type, "sum").text();
    Tree loop = Loops.of(scope, false, term);
    Subscripts.Place place = Subscripts.toWrite(scope);
    Tree value = Expressions.converted(Tree.expression(type, sum), place.data().type);
    return Tree.block(
        List.of(
            statement(type + " " + sum + " = 1;"),
            loop,
            place.data().assignment(place.subscripts(), value)));
  }

  private static Tree stream(Scope scope) {
    Draft draft = scope.draft;
    Term index = Term.between(draft.name("i"), ZERO, draft.n);
    scope.axes.add(new Axis(index, draft.n, true));
    scope.work = draft.n;
    scope.inLambda = true;
    if (draft.dice.chance(30)) {
      Data data = draft.plainArray(draft.dice.of(Type.INT, Type.LONG, Type.DOUBLE));
      data.role = Data.Role.COUNTED;
      scope.values.add(new Value(data.type, data.element(List.of(index))));
      String text = "Arrays.setAll(" + data.name + ", " + index + " -> #);";
      return statement(text, Expressions.of(scope, data.type, 3));
    }
    String range = draft.dice.of("range(0, n)", "range(q, n)", "rangeClosed(1, n - 1)");
    String text = "java.util.stream.IntStream." + range + ".forEach(" + index + " -> {\n#\n});";
    return statement(text, Statements.block(scope, 2));
  }

  /** One of the arrays that the loops use, and that no object holds. */
  private static Data anyBareArray(Draft draft) {
    List<Data> arrays = bareArrays(draft);
    return arrays.isEmpty() ? draft.plainArray() : draft.dice.of(arrays);
  }

  private static List<Data> bareArrays(Draft draft) {
    List<Data> arrays = new ArrayList<>(draft.arrays);
    arrays.removeIf(a -> a.holdsIndices() || a.holder != Data.Holder.NONE);
    return arrays;
  }

  /** Accesses an array between loops, so that the agent must keep its copy on a device coherent. */
  static Tree hostCode(Draft draft) {
    Dice dice = draft.dice;
    List<Data> arrays = bareArrays(draft);
    Data data = anyBareArray(draft);
    arrays.removeIf(a -> !a.arrayType().equals(data.arrayType()));
    String other = (arrays.isEmpty() ? data : dice.of(arrays)).name;
    String flat = data.name + "[0]".repeat(data.rank - 1);
    String middle = flat + "[" + flat + ".length / " + dice.of(2, 3, 99_999) + "]";
    String value = dice.of(data.type.literals);
    String text =
        switch (dice.below(10)) {
          case 0, 1 -> "h = h * 31 + " + data.type.bits(middle) + ";";
          case 2, 3 -> middle + " = " + value + ";";
          case 4 -> "Arrays.fill(@f, @f.length / 3, @f.length / 2, " + value + ");";
          case 5 ->
              "System.arraycopy(@a, 0, @b, @b.length / 2, Math.min(@a.length, @b.length) / 2);";
          case 6 -> dice.of("h += Arrays.hashCode(@f);", "trial.keep(@f.clone());");
          case 7 -> dice.of("trial.reverse(@a);", "synchronized (trial) {\nh++;\n}");
          case 8 -> "for (@t each : @f) h = h * 31 + " + data.type.bits("each") + ";";
          default ->
              "{\nvar first = @a[0];\n@a[0] = @a[@a.length - 1];\n@a[@a.length - 1] = first;\n}";
        };
    return statement(
        text.replace("@f", flat)
            .replace("@a", data.name)
            .replace("@b", other)
            .replace("@t", data.type.toString()));
  }
}
