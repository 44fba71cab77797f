package dev.updraft.it.fuzz;

import dev.updraft.it.fuzz.Data.Holder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;

/** A program while it is being written: its choices, its parameters and its other members. */
final class Draft {
  /** A parameter that is not an array, with its argument in each call. */
  record Scalar(String type, String name, List<String> arguments) {}

  final Dice dice;

  /** Chooses the lengths of new arrays, so that a further kind of length changes nothing else. */
  final Dice lengths;

  final List<Scalar> scalars = new ArrayList<>();
  final List<Data> arrays = new ArrayList<>();
  final List<Tree> members = new ArrayList<>();

  /** Trip counts. */
  final Term n;

  final Term m;
  final Term q;

  /** What a row's stride has over its length; -1 makes rows overlap. */
  final Term pad;

  /** A stride, which may be zero or negative. */
  final Term inc;

  final Term off;
  final Term gap;

  /** An iteration at which something rare happens, or none. */
  final Term stop;

  /** How often, in percent, to choose what probably keeps a loop on the JVM. */
  final int mischief;

  private final List<Type> elements = new ArrayList<>();
  private int names;

  /** With another {@code longest} trip count, a seed gives nearly the same program. */
  Draft(long seed, int longest) {
    dice = new Dice(seed);
    lengths = new Dice(~seed);
    mischief = dice.of(0, 2, 4, 8, 20);
    n = parameter("n", call -> dice.below(dice.of(3, 20, 70, 70, longest, longest)) % longest);
    m = parameter("m", call -> trips(n.most()[call] > 70 ? 9 : 70) % longest);
    q = parameter("q", call -> trips(6));
    pad = parameter("pad", call -> dice.of(0, 0, 0, 1, 3, -1));
    inc = parameter("inc", call -> dice.of(1, 1, 2, 2, 3, -1, 0));
    off = parameter("off", call -> dice.of(0, 1, 5, 64));
    gap = parameter("gap", call -> dice.of(0L, 1L, 2L, n.most()[call], n.most()[call] - 1));
    stop = parameter("stop", call -> dice.chance(35) ? dice.below((int) n.most()[call]) : -99);
    parameter(
        "big", call -> Integer.MAX_VALUE - Math.max(0, n.most()[call] + dice.of(9, 0, 0, -1)));
    scalar("boolean", "flag", Type.BOOLEAN.literals);
    scalar("long", "wide", Type.LONG.literals);
    scalar("float", "alpha", Type.FLOAT.literals);
    scalar("double", "beta", Type.DOUBLE.literals);
    scalar("Curve", "curve", List.of("x -> x * off", "x -> 1 - x", "Math::abs", "new Half()"));
    members.add(Tree.statement("interface Curve { float at(float x); }"));
    members.add(
        Tree.statement(
            "static class Half implements Curve { public float at(float x) { return x / 2; } }"));
    for (int kinds = 1 + dice.below(3); kinds > 0; kinds--) {
      elements.add(dice.chance(70) ? dice.of(Type.NUMBERS) : dice.of(Type.values()));
    }
  }

  String name(String stem) {
    return stem + names++;
  }

  boolean misbehaves() {
    return dice.chance(mischief);
  }

  /** An array of one of the few element types of this program, so that many can be aliases. */
  Data anyArray() {
    Type type = dice.of(elements);
    int rank = dice.chance(75) ? 1 : dice.chance(88) ? 2 : 3;
    Holder holder = rank > 1 || dice.chance(85) ? Holder.NONE : dice.of(Holder.values());
    boolean noBuffer = (holder == Holder.BUFFER || holder == Holder.BYTES) && type == Type.BOOLEAN;
    Data data = add(new Data(name("a"), type, rank, noBuffer ? Holder.NONE : holder));
    if (data.holder == Holder.BYTES && type != Type.BYTE) {
      data.view = ".as" + type.title() + "Buffer()";
    }
    if (data.parameterType().endsWith("Buffer") && dice.chance(40)) {
      data.view +=
          dice.of(".position(1)", ".position(1).slice()", ".asReadOnlyBuffer()", ".limit(1)");
    }
    return data;
  }

  Data matrix() {
    return matrix(dice.of(elements));
  }

  Data matrix(Type type) {
    return add(new Data(name("a"), type, 2, Holder.NONE));
  }

  Data plainArray() {
    return plainArray(dice.of(elements));
  }

  Data plainArray(Type type) {
    return add(new Data(name("a"), type, 1, Holder.NONE));
  }

  private Data add(Data data) {
    boolean held = data.holder == Holder.FIELD || data.holder == Holder.ACCESSORS;
    if (held && arrays.stream().noneMatch(a -> a.parameterType().equals(data.parameterType()))) {
      members.add(Tree.statement(data.holderClass()));
    }
    arrays.add(data);
    return data;
  }

  private int trips(int bound) {
    return dice.chance(6) ? 0 : 1 + dice.below(bound);
  }

  /** Adds an int parameter to the marked method. */
  Term parameter(String name, IntToLongFunction valueInCall) {
    Term term = Term.of(name, valueInCall);
    List<String> arguments = new ArrayList<>();
    for (long value : term.most()) {
      arguments.add("" + (int) value);
    }
    scalars.add(new Scalar("int", name, arguments));
    return term;
  }

  private void scalar(String type, String name, List<String> choices) {
    List<String> arguments = new ArrayList<>();
    while (arguments.size() < Term.CALLS) {
      arguments.add(dice.of(choices));
    }
    scalars.add(new Scalar(type, name, arguments));
  }
}
