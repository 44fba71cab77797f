package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.bind.AccessRelation.Piece;
import dev.updraft.dependence.Linear;
import dev.updraft.ir.Access;
import dev.updraft.ir.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Accesses whose subscripts differ only in their constants, such as {@code a[i]}, {@code a[i +
 * 100]} and {@code a[i + 200]}. One test covers all pairs from two such sets, and only sets that it
 * cannot separate are halved. So a body with thousands of accesses needs few tests.
 */
final class UniformReferences {
  /** The values {@code low}, {@code low + step} and so on up to {@code high}. */
  record Offsets(long low, long high, long step) {
    /** Includes each of these values minus each of the others. */
    Offsets minus(Offsets other) {
      return new Offsets(
          Math.subtractExact(low, other.high),
          Math.subtractExact(high, other.low),
          StrideTest.gcd(step, other.step));
    }

    private Offsets with(long value) {
      long apart = Math.abs(Math.subtractExact(value, low));
      return new Offsets(Math.min(low, value), Math.max(high, value), StrideTest.gcd(step, apart));
    }
  }

  private record Key(Memory memory, Access.Mode mode, List<Counter> loops, List<Piece> pieces) {}

  /** What the members share: their pieces, without the constants if there is just one piece. */
  private final List<Piece> pieces;

  /** In the order of their constants, of which no two have the same. */
  private final List<AccessRelation> members;

  private final List<Offsets> offsets = new ArrayList<>();
  private @Nullable List<UniformReferences> halves;

  private UniformReferences(List<Piece> pieces, List<AccessRelation> members) {
    this.pieces = pieces;
    this.members = members;
    for (long constant : constants(members.get(0))) {
      offsets.add(new Offsets(constant, constant, 0));
    }
    for (AccessRelation member : members) {
      long[] constants = constants(member);
      for (int i = 0; i < constants.length; i++) {
        offsets.set(i, offsets.get(i).with(constants[i]));
      }
    }
  }

  /** Of accesses that do the same to the same elements in the same iterations, one is kept. */
  static List<UniformReferences> of(List<AccessRelation> nodes) {
    Map<Key, Map<long[], AccessRelation>> byKey = new LinkedHashMap<>();
    for (AccessRelation node : nodes) {
      List<Piece> pieces = node.pieces();
      if (pieces.size() == 1) {
        List<Linear> bases =
            pieces.get(0).subscripts().stream().map(form -> form.minus(form.constant())).toList();
        pieces = List.of(new Piece(pieces.get(0).domain(), bases));
      }
      Key key = new Key(node.access().memory(), node.access().mode(), node.loops(), pieces);
      byKey
          .computeIfAbsent(key, unused -> new TreeMap<>(Arrays::compare))
          .putIfAbsent(constants(node), node);
    }
    List<UniformReferences> sets = new ArrayList<>();
    byKey.forEach(
        (key, members) ->
            sets.add(new UniformReferences(key.pieces, List.copyOf(members.values()))));
    return sets;
  }

  /** A member, which has the loops of all. */
  AccessRelation first() {
    return members.get(0);
  }

  /** An access that has the memory and the mode of all members. */
  Access sample() {
    return members.get(0).access();
  }

  /**
   * Whether a test holds for some member and some member of another set. It is asked only about
   * those that may meet in iterations that agree in some loops and differ in another.
   */
  boolean anyPair(
      UniformReferences other,
      List<Counter> same,
      Counter loop,
      BiPredicate<AccessRelation, AccessRelation> test) {
    if (members.size() == 1 && other.members.size() == 1) {
      return test.test(members.get(0), other.members.get(0));
    }
    InstancePairs pairs = pairsWith(other, same);
    if (pairs.laterIn(loop).isEmpty() && pairs.earlierIn(loop).isEmpty()) {
      return false;
    }
    return members.size() >= other.members.size()
        ? halves().stream().anyMatch(half -> half.anyPair(other, same, loop, test))
        : other.halves().stream().anyMatch(half -> anyPair(half, same, loop, test));
  }

  /**
   * Whether a test holds for the pairs of iterations in which some member and some member of
   * another set meet. The test must hold for any superset of pairs for which it holds.
   */
  boolean anyPair(UniformReferences other, List<Counter> same, Predicate<InstancePairs> test) {
    if (!test.test(pairsWith(other, same))) {
      return false;
    }
    if (members.size() == 1 && other.members.size() == 1) {
      return true;
    }
    return members.size() >= other.members.size()
        ? halves().stream().anyMatch(half -> half.anyPair(other, same, test))
        : other.halves().stream().anyMatch(half -> anyPair(half, same, test));
  }

  private InstancePairs pairsWith(UniformReferences other, List<Counter> same) {
    List<Offsets> gaps = new ArrayList<>();
    for (int i = 0; i < offsets.size(); i++) {
      gaps.add(other.offsets.get(i).minus(offsets.get(i)));
    }
    return InstancePairs.apart(pieces, other.pieces, gaps, same);
  }

  private List<UniformReferences> halves() {
    if (halves == null) {
      int middle = members.size() / 2;
      halves =
          List.of(
              new UniformReferences(pieces, members.subList(0, middle)),
              new UniformReferences(pieces, members.subList(middle, members.size())));
    }
    return halves;
  }

  private static long[] constants(AccessRelation node) {
    return node.pieces().size() == 1
        ? node.pieces().get(0).subscripts().stream().mapToLong(Linear::constant).toArray()
        : new long[node.access().subscripts().size()];
  }
}
