package dev.updraft.it.fuzz;

import static dev.updraft.it.fuzz.Tree.statement;

import dev.updraft.it.fuzz.Scope.Value;
import java.util.List;

/** Writes the methods and classes that a loop's body calls. */
final class Callees {
  private Callees() {}

  static Tree call(Scope scope, Type type, int depth) {
    Tree call =
        switch (scope.dice.below(7)) {
          case 0 -> Expressions.fill(scope, Type.FLOAT, "curve.at($F)", depth);
          case 1 -> sumOfSlice(scope);
          case 2 -> smallObject(scope, type, depth);
          case 3 -> lambda(scope, depth);
          default -> function(scope, type, depth);
        };
    return Expressions.converted(call, type);
  }

  private static Tree function(Scope scope, Type type, int depth) {
    Scope body = new Scope(scope.draft);
    Value x = body.declare(type, "x");
    Value y = body.declare(scope.dice.of(Type.values()), "y");
    String name = scope.draft.name("f");
    Tree test = Expressions.of(body, Type.BOOLEAN, 1);
    Tree value = Expressions.of(body, type, 2);
    Tree first =
        switch (scope.dice.below(5)) {
          case 0 -> statement("if (#) return #;", test, value);
          case 1 -> statement("if (# == 77) throw new IllegalStateException();", integer(body));
          case 2 -> statement("for (int k = 0; k < 3; k++) " + x.text() + " = #;", value);
          case 3 -> statement("if (#) " + x.text() + " = #;", test, value);
          default -> Tree.block(List.of());
        };
    String head =
        "static %s %s(%s %s, %s %s)".formatted(type, name, type, x.text(), y.type(), y.text());
    scope.draft.members.add(
        statement(head + " {\n#\nreturn #;\n}", first, Expressions.of(body, type, 2)));
    return Expressions.fill(scope, type, name + "($T, $" + y.type().letter + ")", depth);
  }

  /** A lambda that the body makes, and calls at once. */
  private static Tree lambda(Scope scope, int depth) {
    String name = scope.draft.name("twice");
    Scope body = new Scope(scope.draft);
    body.values.addAll(List.of(new Value(Type.FLOAT, "x"), new Value(Type.INT, "k")));
    String text = "static float @(float y, int k) {\nCurve f = x -> #;\nreturn f.at(f.at(y));\n}";
    scope.draft.members.add(
        statement(text.replace("@", name), Expressions.of(body, Type.FLOAT, 2)));
    return Expressions.fill(scope, Type.FLOAT, name + "($F, $I)", depth);
  }

  private static Tree integer(Scope scope) {
    return Expressions.of(scope, Type.INT, 1);
  }

  private static Tree sumOfSlice(Scope scope) {
    Data data = scope.draft.plainArray(scope.dice.of(Type.NUMBERS));
    scope.nest.read.add(data);
    Term from = scope.index().times(scope.dice.of(Term.ONE, scope.draft.q));
    data.makeRoom(List.of(Term.between("", from, from.plus(scope.draft.q))));
    String name = scope.draft.name("sum");
    String text =
        """
        static %1$s %2$s(%1$s[] a, int from, int count) {
        %1$s sum = 0;
        for (int end = from + count; from < end; from++) sum = sum * 3 + a[from];
        return sum;
        }\
        """;
    scope.draft.members.add(statement(text.formatted(data.type, name)));
    return Tree.expression(data.type, "%s(%s, %s, q)".formatted(name, data.name, from));
  }

  /** An inner loop over a few objects of several classes, each with an array. */
  static Tree overObjects(Scope scope) {
    Draft draft = scope.draft;
    String name = draft.name("bands");
    Data first = draft.plainArray();
    Data second = draft.plainArray(first.type);
    List<Term> at = List.of(scope.index());
    List.of(first, second).forEach(data -> data.makeRoom(at));
    scope.nest.read.addAll(List.of(first, second));
    draft.members.add(
        statement("record Of" + name + "(" + first.arrayType() + " data, Curve f) {}"));
    String all =
        "Of@[] @ = {new Of@(%s, curve), new Of@(%s, new Half()), flag ? null : new Of@(%1$s,"
            + " curve)};";
    scope.nest.before.add(statement(all.formatted(first.name, second.name).replace("@", name)));
    Tree test = Expressions.of(scope, Type.BOOLEAN, 1);
    Tree element = Tree.expression(first.type, name + "[" + name + "B].data[" + at.get(0) + "]");
    String sum = scope.declare(Type.FLOAT, "sum").text();
    String text =
        """
        float %s = 1;
        for (int @B = 0; @B < %s; @B++) {
        if (%s) %s;
        %1$s = %1$s / 2 + @[@B].f.at(#);
        }\
        """
            .formatted(
                sum,
                scope.dice.of("2", "@.length", "q % 3"),
                scope.dice.of("@[@B] == null || #", "@B == 1 && #"),
                scope.dice.of("break", "continue"));
    return statement(text.replace("@", name), test, Expressions.converted(element, Type.FLOAT));
  }

  /** An object that an inner loop changes or replaces, and that the rest of the block can read. */
  static Tree steppedObject(Scope scope) {
    Type type = scope.dice.of(Type.NUMBERS);
    String pair = pairClass(scope, type);
    String name = scope.draft.name("pair");
    Tree x = Expressions.of(scope, type, 1);
    Tree y = Expressions.of(scope, type, 1);
    Tree loop =
        Loops.of(
            scope,
            false,
            inner -> {
              Tree test = Expressions.of(inner, Type.BOOLEAN, 1);
              String step = inner.dice.of("@ = @.step();", "@ = @.step();", "@.step();");
              return Tree.block(List.of(statement("if (#) " + step.replace("@", name), test)));
            });
    scope.values.addAll(List.of(new Value(type, name + ".x"), new Value(type, name + ".y")));
    return statement(pair + " " + name + " = new " + pair + "(#, #);\n#", x, y, loop);
  }

  private static Tree smallObject(Scope scope, Type type, int depth) {
    String use =
        "new " + pairClass(scope, type) + "($T, $T).step()" + scope.dice.of(".x", ".step().y");
    return Expressions.fill(scope, type, use, depth);
  }

  private static String pairClass(Scope scope, Type type) {
    Scope body = new Scope(scope.draft);
    body.values.addAll(List.of(new Value(type, "x"), new Value(type, "y")));
    String name = scope.draft.name("Pair");
    String text =
        """
        static final class @ {
        %2$s%1$s x, y;
        @(%1$s x, %1$s y) { this.x = x; this.y = y; }
        @ step() { %3$s }
        }\
        """;
    String step =
        scope.dice.of("x = #; return this;", "x = #; return new @(y, x);", "return new @(y, #);");
    String members = text.formatted(type, step.startsWith("x") ? "" : "final ", step);
    scope.draft.members.add(statement(members.replace("@", name), Expressions.of(body, type, 2)));
    return name;
  }
}
