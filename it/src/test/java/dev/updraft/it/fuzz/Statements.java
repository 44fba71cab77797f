package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import dev.updraft.it.fuzz.Scope.Axis;
import dev.updraft.it.fuzz.Scope.Value;
import dev.updraft.it.fuzz.Subscripts.Place;
import java.util.ArrayList;
import java.util.List;

/** Writes the body of a loop. */
final class Statements {
  private Statements() {}

  /** Some statements, of which the last has an effect. */
  static Tree block(Scope outer, int depth) {
    Scope scope = outer.inner();
    List<Tree> statements = new ArrayList<>();
    for (int more = scope.dice.of(0, 0, 1, 1, 2, 3); more > 0 && depth > 0; more--) {
      statements.add(any(scope, depth - 1));
    }
    statements.add(effect(scope, depth));
    return Tree.block(statements);
  }

  static Tree store(Scope scope) {
    Place place = Subscripts.toWrite(scope);
    Data data = place.data();
    String element = data.element(place.subscripts());
    Tree value = Expressions.of(scope, data.type);
    if (data.hasMethods()) {
      return data.assignment(place.subscripts(), value);
    }
    String operator = data.type == Type.BOOLEAN ? "^=" : scope.dice.of("+=", "+=", "-=", "*=");
    String assignment = " " + (scope.dice.chance(60) ? "=" : operator) + " #;";
    if (data.rank == 2 && scope.dice.chance(30)) {
      String row = scope.draft.name("row");
      List<Term> at = place.subscripts();
      String alias = "%s[] %s = %s[%s];\n".formatted(data.type, row, data.name, at.get(0));
      return statement(alias + row + "[" + at.get(1) + "]" + assignment, value);
    }
    boolean either = data.isPlain() && scope.dice.chance(3);
    return statement((either ? Subscripts.ofEither(scope, place) : element) + assignment, value);
  }

  private static Tree effect(Scope scope, int depth) {
    int choice = scope.dice.below(100);
    if (depth > 0 && choice < 32 && Loops.fits(scope) && scope.owners().size() < 3) {
      return Loops.of(scope, scope.dice.chance(80), inner -> block(inner, depth - 1));
    } else if (depth > 0 && choice < 42) {
      return branch(scope, depth - 1);
    } else if (choice >= 86 && !scope.inLambda) {
      return Carried.statement(scope);
    } else if (choice >= 83 && !scope.axes.isEmpty() && Loops.fits(scope)) {
      return inBulk(scope);
    }
    return store(scope);
  }

  private static Tree any(Scope scope, int depth) {
    int choice = scope.dice.below(100);
    if (choice < 25 || (choice < 33 && scope.variables.isEmpty())) {
      Type type =
          scope.dice.chance(85) ? scope.dice.of(Type.NUMBERS) : scope.dice.of(Type.values());
      Tree value = Expressions.of(scope, type);
      return statement(type + " " + scope.declare(type, "v").text() + " = #;", value);
    } else if (choice < 33) {
      Value variable = scope.dice.of(scope.variables);
      Tree test = Expressions.of(scope, Type.BOOLEAN, 1);
      Tree value = Expressions.of(scope, variable.type());
      return statement("if (#) " + variable.text() + " = #;", test, value);
    } else if (choice < 47 && Loops.fits(scope)) {
      return choice < 41
          ? accumulation(scope)
          : choice < 45 ? Recurrences.inner(scope) : Callees.steppedObject(scope);
    } else if (choice < 49) {
      return Callees.overObjects(scope);
    } else if (choice < 52) {
      return privateArray(scope);
    } else if (choice < 55 && Loops.fits(scope)) {
      return scratchArray(scope);
    } else if (choice < 68) {
      return exit(scope);
    } else if (choice < 72 && !scope.inLambda) {
      return Carried.previous(scope);
    } else if (choice < 74) {
      String caught = scope.dice.of("ArithmeticException", "RuntimeException");
      String text = "try {\n#\n} catch (" + caught + " " + scope.draft.name("e") + ") {\n#\n}";
      return statement(text, block(scope, 0), block(scope, 0));
    }
    return effect(scope, depth);
  }

  /** Copies or fills a slice for each iteration. The slices may overlap. */
  private static Tree inBulk(Scope scope) {
    Draft draft = scope.draft;
    Data to = draft.plainArray();
    to.role = Data.Role.RESERVED;
    Term start = scope.axes.get(0).index().times(draft.q.plus(scope.dice.of(Term.ONE, draft.pad)));
    start = start.plus(Term.of(Math.max(0, -start.lowest())));
    List<Term> slice = List.of(Term.between("", start, start.plus(draft.q).plus(Term.ONE)));
    to.makeRoom(slice);
    if (scope.dice.chance(40)) {
      String text = "Arrays.fill(%s, %s, %2$s + q, #);".formatted(to.name, start);
      return statement(text, Expressions.of(scope, to.type, 1));
    }
    Data from = scope.dice.chance(25) ? to : draft.plainArray(to.type);
    from.makeRoom(slice);
    String source = start + scope.dice.of("", " + 1", " / 2");
    return statement(
        "System.arraycopy(%s, %s, %s, %s, q);".formatted(from.name, source, to.name, start));
  }

  private static Tree branch(Scope scope, int depth) {
    if (scope.dice.chance(20)) {
      String text =
          "switch (# & 3) {\n"
              + "case 0: {\n"
              + "#\n"
              + "}\n"
              + "case %d: {\n"
              + "#\n"
              + "break;\n"
              + "}\n"
              + "case 2: break;\n"
              + "default: {\n"
              + "#\n"
              + "}\n"
              + "}";
      Tree key = Expressions.of(scope, Type.INT, 1);
      return statement(
          text.formatted(scope.dice.of(1, 1, 1000)),
          key,
          block(scope, 0),
          block(scope, depth),
          block(scope, 0));
    }
    Tree test = Expressions.of(scope, Type.BOOLEAN, 2);
    return scope.dice.chance(50)
        ? statement("if (#) {\n#\n}", test, block(scope, depth))
        : statement("if (#) {\n#\n} else {\n#\n}", test, block(scope, depth), block(scope, 0));
  }

  /** An inner loop that runs in order, and whose result the rest of the block can use. */
  private static Tree accumulation(Scope scope) {
    Type type = scope.dice.of(Type.NUMBERS);
    Tree first = Expressions.of(scope, type, 0);
    String sum = scope.declare(type, "sum").text();
    Tree loop =
        Loops.of(
            scope,
            false,
            inner -> {
              String update = sum + inner.dice.of(" += #;", " += #;", " = " + sum + " / 2 - #;");
              Tree step = statement(update, Expressions.of(inner, type, 2));
              Tree leave = statement("if (#) break;", Expressions.of(inner, Type.BOOLEAN, 1));
              return Tree.block(inner.dice.chance(25) ? List.of(leave, step) : List.of(step));
            });
    return statement(type + " " + sum + " = #;\n#", first, loop);
  }

  private static Tree privateArray(Scope scope) {
    Type type = scope.dice.of(Type.NUMBERS);
    String name = scope.draft.name("own");
    String mask = scope.draft.misbehaves() ? "4" : "3";
    String text = "$0[] $1 = new $0[4];\n$1[1] = #;\n$1[# & " + mask + "] += #;";
    Tree made =
        statement(
            text.replace("$0", type.toString()).replace("$1", name),
            Expressions.of(scope, type, 1),
            Expressions.of(scope, Type.INT, 1),
            Expressions.of(scope, type, 1));
    scope.values.add(new Value(type, name + "[1]"));
    scope.values.add(new Value(type, name + "[" + scope.index().atom() + " & 3]"));
    return made;
  }

  /** An array that all iterations share, and that each fills, or nearly fills, before it reads. */
  private static Tree scratchArray(Scope scope) {
    Data data = scope.draft.plainArray();
    data.role = Data.Role.RESERVED;
    Term length = scope.draft.q.plus(Term.ONE);
    Term k = Term.between(scope.draft.name("k"), Term.ZERO, length);
    Scope inner = scope.inner();
    inner.axes.add(new Axis(k, length, false));
    String first = scope.dice.chance(15) ? "1" : "0";
    String head = "for (int %s = %s; %1$s <= q; %1$s++) ".formatted(k, first);
    Tree fill =
        statement(head + data.element(List.of(k)) + " = #;", Expressions.of(inner, data.type));
    scope.values.add(new Value(data.type, data.name + "[q]"));
    scope.values.add(new Value(data.type, data.name + "[q / 2]"));
    return fill;
  }

  private static Tree exit(Scope scope) {
    List<String> ways = new ArrayList<>();
    ways.add("throw new IllegalStateException(\"at \" + " + scope.index().atom() + ");");
    ways.add("trial.note(" + scope.index() + ");");
    ways.add(scope.inLambda ? "return;" : "return h + " + scope.index().atom() + ";");
    scope.labels.forEach(label -> ways.add("break " + label + ";"));
    if (!scope.labels.isEmpty() && !scope.stepsInBody && scope.dice.chance(40)) {
      return statement("if (#) continue;", Expressions.of(scope, Type.BOOLEAN, 1));
    }
    return statement("if (#) " + scope.dice.of(ways), Expressions.rare(scope));
  }
}
