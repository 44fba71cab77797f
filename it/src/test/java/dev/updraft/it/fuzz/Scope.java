package dev.updraft.it.fuzz;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What code may use at one place of a program. */
final class Scope {
  /**
   * A loop's index, which lies from 0 to just below {@code span}.
   *
   * @param owns whether stores use it in their subscripts, so that the loop may be independent
   */
  record Axis(Term index, Term span, boolean owns) {}

  /** A variable, or any other text that gives a value. */
  record Value(Type type, String text) {}

  /** The subscripts that give each iteration of some loops elements of its own. */
  record Home(List<Axis> owners, List<Term> subscripts) {}

  /** What the loops of one nest have in common. */
  static final class Nest {
    final Map<Data, Home> written = new HashMap<>();
    final Set<Data> read = new HashSet<>();
    final List<Tree> before = new ArrayList<>();
    final List<Tree> after = new ArrayList<>();

    /** Declares a variable that the loops carry, and that counts towards the result. */
    String carry(Type type, String name, String first) {
      before.add(Tree.statement(type + " " + name + " = " + first + ";"));
      after.add(Tree.statement("h = h * 31 + " + type.bits(name) + ";"));
      return name;
    }
  }

  final Draft draft;
  final Dice dice;
  final List<Axis> axes = new ArrayList<>();
  final List<Value> values = new ArrayList<>();
  final List<Value> variables = new ArrayList<>();

  /** The labels of the loops around it. */
  final List<String> labels = new ArrayList<>();

  /** Null in a function that sees no arrays. */
  Nest nest;

  /** A bound on how often it runs in one run of its nest. */
  Term work = Term.ONE;

  boolean inLambda;

  /** Whether {@code continue} would skip the step of the innermost loop. */
  boolean stepsInBody;

  Scope(Draft draft) {
    this.draft = draft;
    dice = draft.dice;
  }

  Scope inner() {
    Scope inner = new Scope(draft);
    inner.axes.addAll(axes);
    inner.values.addAll(values);
    inner.variables.addAll(variables);
    inner.labels.addAll(labels);
    inner.nest = nest;
    inner.work = work;
    inner.inLambda = inLambda;
    inner.stepsInBody = stepsInBody;
    return inner;
  }

  List<Axis> owners() {
    return axes.stream().filter(Axis::owns).toList();
  }

  /** The index of one of the loops around it. */
  Term index() {
    return axes.isEmpty() ? draft.q : dice.of(axes).index();
  }

  Value declare(Type type, String stem) {
    Value variable = new Value(type, draft.name(stem));
    values.add(variable);
    variables.add(variable);
    return variable;
  }
}
