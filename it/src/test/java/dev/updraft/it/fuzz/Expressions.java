package dev.updraft.it.fuzz;

import dev.updraft.it.fuzz.Scope.Axis;
import dev.updraft.it.fuzz.Scope.Value;
import dev.updraft.it.fuzz.Subscripts.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes expressions. In a template {@code $I} is any int, and so on by descriptor letter; {@code
 * $T} has the type of the whole, {@code $N} is a number of any type, and {@code $V} is a divisor.
 * Nothing here can see the sign or payload of a NaN.
 */
final class Expressions {
  private static final Pattern HOLE = Pattern.compile("\\$([A-Z])");
  private static final List<String> COMMON =
      table("($T + $T); ($T + $T); ($T - $T); ($T * $T); ($T * $T + $T); (- $T); ($Z ? $T : $T)");
  private static final List<String> INTEGERS =
      table(
          """
          ($T & $T); ($T | $T); ($T ^ $T); (~$T); ($T << $I); ($T >> $I); ($T >>> $I); ($T / $V);
          ($T % $V); Math.floorDiv($T, $V); Math.floorMod($T, $V); Math.abs($T); Math.min($T, $T);
          Math.max($T, $T)\
          """);
  private static final List<String> REALS =
      table(
          """
          ($T / $T); ($T % $T); Math.abs($T); Math.min($T, $T); Math.max($T, $T);
          Math.fma($T, $T, $T); Math.signum($T); Math.copySign($T, $I)\
          """);
  private static final List<String> INTS =
      table(
          """
          ($B & 0xFF); (+ $S); (+ $C); Math.round($F); Integer.bitCount($I); Long.bitCount($J);
          Integer.numberOfLeadingZeros($I); Long.numberOfTrailingZeros($J); Integer.reverse($I);
          Integer.rotateLeft($I, $I); Integer.signum($I); Integer.highestOneBit($I);
          Float.compare($F, $F); Double.compare($D, $D); Long.compare($J, $J);
          Float.floatToIntBits($F); Math.getExponent($D); Integer.compareUnsigned($I, $I);
          Math.addExact($S, $I); Math.multiplyExact($B, $S); Math.toIntExact($J >> 32)\
          """);
  private static final List<String> LONGS =
      table(
          """
          Math.round($D); Math.multiplyHigh($J, $J); Math.multiplyFull($I, $I);
          Long.reverseBytes($J); Double.doubleToLongBits($D); Integer.toUnsignedLong($I)\
          """);
  private static final List<String> FLOATS =
      table("((float) Math.sqrt($F)); Math.ulp($F); Math.nextUp($F); Math.scalb($F, $B)");
  private static final List<String> DOUBLES =
      table(
          """
          Math.sqrt($D); Math.floor($D); Math.ceil($D); Math.rint($D); Math.pow($D, 2);
          Math.IEEEremainder($D, $D); Math.toRadians($D); Math.nextAfter($D, $D); Math.ulp($D);
          Math.nextDown($D); Math.scalb($D, $S); StrictMath.sqrt($D)\
          """);
  private static final List<String> INEXACT =
      table("Math.exp($D); Math.sin($D); Math.log($D); Math.pow($D, $D); StrictMath.cos($D)");
  private static final List<String> TRUTHS =
      table(
          """
          ($N < $N); ($N <= $N); ($N > $N); ($N >= $N); ($N == $N); ($N != $N); ($N > 0);
          (($I & 1) == 0); (!$Z); ($Z && $Z); ($Z || $Z); ($Z ^ $Z); Double.isNaN($D)\
          """);

  private Expressions() {}

  static Tree of(Scope scope, Type type) {
    return of(scope, type, scope.dice.below(4));
  }

  static Tree of(Scope scope, Type type, int depth) {
    Dice dice = scope.dice;
    if (type == Type.BOOLEAN && !scope.axes.isEmpty() && dice.chance(35)) {
      return Tree.expression(type, affineCondition(scope));
    }
    if (depth <= 0 || dice.chance(10)) {
      return converted(leaf(scope, type), type);
    }
    if (type != Type.BOOLEAN && (!Type.NUMBERS.contains(type) || dice.chance(8))) {
      return converted(of(scope, dice.of(Type.NUMBERS), depth - 1), type);
    }
    if (scope.nest != null && dice.chance(7)) {
      return Callees.call(scope, type, depth - 1);
    }
    return fill(scope, type, dice.of(templates(scope, type)), depth - 1);
  }

  /** A condition that holds in few iterations, and in many calls in none. */
  static Tree rare(Scope scope) {
    String index = scope.index().atom();
    return switch (scope.dice.below(4)) {
      case 0 -> Tree.expression(Type.BOOLEAN, "(" + Subscripts.gathered(scope) + " < 0)");
      case 1 -> fill(scope, Type.BOOLEAN, "($I == 77)", 1);
      default -> Tree.expression(Type.BOOLEAN, "(" + index + " == stop)");
    };
  }

  static Tree fill(Scope scope, Type type, String template, int depth) {
    List<Tree> parts = new ArrayList<>();
    for (Matcher hole = HOLE.matcher(template); hole.find(); ) {
      char letter = hole.group(1).charAt(0);
      parts.add(
          switch (letter) {
            case 'T' -> of(scope, type, depth);
            case 'N' -> of(scope, scope.dice.of(Type.NUMBERS), depth);
            case 'V' -> fill(scope, type, scope.dice.of("($T | 1)", "($T | 1)", "$T", "5"), depth);
            default -> of(scope, Type.of(letter), depth);
          });
    }
    String text = HOLE.matcher(template).replaceAll("#");
    return Tree.expression(type, text, parts.toArray(Tree[]::new));
  }

  static Tree converted(Tree value, Type type) {
    if (value.type() == type) {
      return value;
    }
    String number = value.type() == Type.BOOLEAN ? "(# ? 1 : 0)" : "#";
    String text = type == Type.BOOLEAN ? "(# > 0)" : "((" + type + ") " + number + ")";
    return Tree.expression(type, text, value);
  }

  private static List<String> templates(Scope scope, Type type) {
    if (type == Type.BOOLEAN) {
      return TRUTHS;
    } else if (type == Type.DOUBLE && scope.dice.chance(scope.draft.mischief / 2)) {
      return INEXACT;
    } else if (scope.dice.chance(60)) {
      return COMMON;
    } else if (scope.dice.chance(65)) {
      return type.isFloating() ? REALS : INTEGERS;
    }
    return List.of(INTS, LONGS, FLOATS, DOUBLES).get(Type.NUMBERS.indexOf(type));
  }

  private static Tree leaf(Scope scope, Type type) {
    Dice dice = scope.dice;
    int choice = dice.below(100);
    if (scope.nest != null && choice < 48) {
      return load(scope);
    } else if (scope.nest != null && choice < 62) {
      return Tree.expression(Type.INT, scope.index().atom());
    } else if (choice < 90 && !scope.values.isEmpty()) {
      int recent = Math.min(scope.values.size(), dice.of(2, 99));
      Value value = scope.values.get(scope.values.size() - 1 - dice.below(recent));
      return Tree.expression(value.type(), value.text());
    }
    return Tree.expression(type, dice.of(type.literals));
  }

  private static Tree load(Scope scope) {
    Place place = Subscripts.toRead(scope);
    Data data = place.data();
    if (data.rank == 1 && scope.dice.chance(8)) {
      // A neighbour, read only where there is one.
      Term own = place.subscripts().get(0);
      String neighbour = data.element(List.of(own.spelt(own + " - 1")));
      String text = "(%s > 0 ? %s : %s)".formatted(own, neighbour, data.type.literals.get(0));
      return Tree.expression(data.type, text);
    }
    if (data.isPlain() && scope.dice.chance(4)) {
      return Tree.expression(data.type, Subscripts.ofEither(scope, place));
    }
    return Tree.expression(data.type, data.element(place.subscripts()));
  }

  private static String affineCondition(Scope scope) {
    Dice dice = scope.dice;
    Axis axis = dice.of(scope.axes);
    String index = axis.index().atom();
    if (dice.chance(25)) {
      return "(" + index + dice.of(" % 2 == 0)", " % 3 != 1)", " % 2 == 1 || flag)");
    }
    String other = scope.index().atom();
    String limit = dice.of("0", "2", "gap", "q", axis.span() + " - 1", other, "m - " + other);
    String shift = dice.chance(8) ? " + big" : "";
    return "("
        + index
        + shift
        + dice.of(" < ", " <= ", " > ", " >= ", " == ", " != ")
        + limit
        + ")";
  }

  private static List<String> table(String templates) {
    return List.of(templates.split(";\\s+"));
  }
}
