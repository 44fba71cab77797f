package dev.updraft.bind;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.dependence.Linear;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds, for the values at one entry, which iterations of a nest run, which elements they access,
 * and which checks may fail.
 */
final class AccessCollector {
  private static final int MOST_PIECES = 48;

  /** The trip count that the estimate of work assumes for a loop whose bound depends on data. */
  private static final int GUESSED_TRIPS = 16;

  final List<AccessRelation> relations = new ArrayList<>();
  final Set<Origin> unproved = new HashSet<>();
  final Set<Fault> possible = new HashSet<>();
  final Map<Expr, Counter> counters = new HashMap<>();

  /**
   * The largest trip count of each loop whose bound is affine or a row's length, by its counter.
   */
  final Map<Expr, Integer> extents = new HashMap<>();

  /** The arrays whose relations have the subscripts of padded rows instead of their own. */
  final Map<Memory, PackedRows> packed = new HashMap<>();

  /** The iterations in which each access runs, by its position. */
  private final List<List<IterationDomain>> reachedBy = new ArrayList<>();

  /** The variables that hold the length of a row. */
  private final BitSet rowLengths = new BitSet();

  private final Set<Origin> irregular = new HashSet<>();
  final PiecewiseAffine affine;
  boolean mayNotEnd;
  double work;

  /** Throws {@link Refused} if some iteration is sure to fault. */
  AccessCollector(Loop root, PiecewiseAffine affine) {
    this.affine = affine;
    loop(root, List.of(IterationDomain.ALL), List.of(), 1);
    findPackedRows();
  }

  /** The accesses whose subscripts are proved to be affine and in range. */
  Set<Origin> affineOrigins() {
    Set<Origin> origins = new HashSet<>();
    relations.forEach(relation -> origins.add(relation.access().origin()));
    origins.removeAll(irregular);
    origins.removeAll(unproved);
    return origins;
  }

  private void findPackedRows() {
    Set<Memory> arrays = new LinkedHashSet<>();
    for (AccessRelation relation : relations) {
      Memory memory = relation.access().memory();
      if (irregular.contains(relation.access().origin())
          && memory.storage() == Memory.Storage.HOST
          && memory.extents().size() == 1) {
        arrays.add(memory);
      }
    }
    for (Memory array : arrays) {
      List<AccessRelation> own =
          relations.stream().filter(one -> one.access().memory().equals(array)).toList();
      List<AccessRelation> padded = new ArrayList<>();
      PackedRows.of(own, one -> reachedBy.get(one.position()), affine, padded)
          .ifPresent(rows -> packed.put(array, rows));
      for (AccessRelation relation : padded) {
        relations.set(relation.position(), relation);
        unproved.remove(relation.access().origin());
      }
    }
  }

  private void loop(Loop loop, List<IterationDomain> entered, List<Counter> outer, double entries) {
    Linear counter = affine.symbols.fresh(new Interval(0, Integer.MAX_VALUE - 1));
    List<IterationDomain> domains =
        entered.stream().map(domain -> domain.atLeastZero(counter)).toList();
    Expr trips = loop.trips();
    if (trips != null) {
      domains = below(domains, counter, trips);
    }
    long most = -1;
    for (IterationDomain domain : domains) {
      most = Math.max(most, domain.points().max(counter).orElse(Integer.MAX_VALUE));
    }
    if (domains.isEmpty() || most < 0) {
      return;
    }
    boolean fixed = trips != null && trips.isKnownAtEntry();
    most = fixed ? affine.valueAtEntry(loop.count()) - 1 : Math.min(most, Integer.MAX_VALUE - 1);
    affine.symbols.narrow(counter, new Interval(0, most));
    affine.define(loop.counter(), List.of(new AffinePiece(IterationDomain.ALL, counter)));
    Counter own = new Counter(loop.counter(), counter);
    counters.put(loop.counter(), own);
    mayNotEnd |= trips == null;
    boolean affineTrips =
        trips != null && affine.of(trips).stream().allMatch(piece -> piece.domain().exact());
    if (affineTrips || (trips != null && followsARow(trips) && most < Integer.MAX_VALUE - 1)) {
      extents.put(loop.counter(), (int) most + 1);
    }
    if (!loop.isCounted()) {
      domains = domains.stream().map(IterationDomain::overApproximated).toList();
    }
    double iterations = entries * (affineTrips ? most + 1 : Math.min(most + 1, GUESSED_TRIPS));
    work += iterations * OperationCount.ofIteration(loop);
    List<Counter> loops = new ArrayList<>(outer);
    loops.add(own);
    body(loop.body(), domains, loops, iterations);
  }

  /** Such trips are at most those of the longest row, to which a device pads all rows anyway. */
  private boolean followsARow(Expr trips) {
    BitSet others = new BitSet();
    trips.addVariablesTo(others);
    others.andNot(rowLengths);
    return others.isEmpty();
  }

  private List<IterationDomain> below(List<IterationDomain> domains, Linear counter, Expr trips) {
    if (!trips.isKnownAtEntry() && trips.op() == Op.MIN) {
      return below(below(domains, counter, trips.operand(0)), counter, trips.operand(1));
    }
    if (!trips.isKnownAtEntry() && trips.op() == Op.MAX && trips.operand(1).is(0)) {
      return below(domains, counter, trips.operand(0));
    }
    return ConditionDomains.both(
        domains,
        affine.of(trips).stream()
            .map(piece -> piece.domain().atLeastZero(piece.value().minus(counter).minus(1)))
            .toList());
  }

  private void body(
      List<Statement> body, List<IterationDomain> domains, List<Counter> loops, double times) {
    Map<Expr, List<IterationDomain>> reached = new HashMap<>();
    List<Access> stores = new ArrayList<>();
    for (Statement statement : body) {
      Expr guard = statement.guard();
      if (statement instanceof Loop inner && onlyComputesFromData(inner, loops)) {
        loop(inner, domains, loops, times);
        continue;
      }
      if (statement instanceof Access store && store.mode() == Access.Mode.STORE) {
        // If both arms of an if store to one element, it is stored whichever arm runs.
        stores.add(store);
        for (Access earlier : stores) {
          guard = earlier.sameElement(store) ? guard.or(earlier.guard()) : guard;
        }
      }
      List<IterationDomain> here =
          reached.computeIfAbsent(
              guard, key -> ConditionDomains.both(domains, affine.conditions.where(key, true)));
      if (here.isEmpty()) {
        continue;
      }
      if (statement instanceof Loop inner) {
        loop(inner, here, loops, times);
      } else if (statement instanceof Access access) {
        access(access, here, loops);
      } else if (statement instanceof Fault fault) {
        if (here.stream().anyMatch(IterationDomain::exact)) {
          throw new Refused(fault.why());
        }
        possible.add(fault);
      }
    }
  }

  /**
   * The guard of such a loop is costly to turn into domains, and they would only tell whether the
   * loop needs its budget. It lies in a rare path of arithmetic, as for subnormal numbers.
   */
  private static boolean onlyComputesFromData(Loop loop, List<Counter> around) {
    return loop.trips() == null
        && loop.body().isEmpty()
        && !loop.guard().usesOnly(around.stream().map(Counter::variable).toList());
  }

  private void access(Access access, List<IterationDomain> domains, List<Counter> loops) {
    List<AccessRelation.Piece> parts =
        domains.stream().map(domain -> new AccessRelation.Piece(domain, List.of())).toList();
    for (int i = 0; i < access.subscripts().size(); i++) {
      List<AffinePiece> pieces = affine.of(access.subscripts().get(i));
      if (pieces.size() > 1 && hasTooManyCases(parts, pieces)) {
        pieces = affine.symbols.opaque(affine.symbols.range(pieces));
      }
      if (pieces.stream().anyMatch(piece -> !piece.domain().exact())) {
        irregular.add(access.origin());
      }
      long extent = affine.valueAtEntry(access.memory().extents().get(i));
      List<AccessRelation.Piece> longer = new ArrayList<>();
      for (AccessRelation.Piece part : parts) {
        for (AffinePiece piece : pieces) {
          IterationDomain domain = part.domain().and(piece.domain());
          if (parts.size() * pieces.size() > MOST_PIECES && domain.points().isEmpty()) {
            continue;
          }
          List<Linear> subscripts = new ArrayList<>(part.subscripts());
          subscripts.add(piece.value());
          longer.add(
              new AccessRelation.Piece(inRange(access, domain, piece.value(), extent), subscripts));
        }
      }
      parts = longer;
    }
    relations.add(new AccessRelation(access, relations.size(), loops, parts));
    reachedBy.add(domains);
    if (access.memory().layout() instanceof Layout.Lengths table) {
      NodeKind longest = new NodeKind.Extent(table.path());
      long most =
          affine.valueAtEntry(table.root().pool().make(longest, Kind.INT, List.of(table.root())));
      affine.define(access.value(), affine.symbols.opaque(new Interval(-1, most)));
      access.value().addVariablesTo(rowLengths);
    } else if (access.isLoad() && access.value().kind().isInteger()) {
      Interval any = Interval.of(access.memory().element());
      affine.define(
          access.value(), affine.symbols.opaque(affine.loaded.getOrDefault(access.value(), any)));
    }
  }

  /** Pieces that follow the same counter, as those of two tables do, mostly exclude each other. */
  private static boolean hasTooManyCases(
      List<AccessRelation.Piece> parts, List<AffinePiece> pieces) {
    return parts.size() * pieces.size() > MOST_PIECES
        && parts.stream()
            .flatMap(part -> pieces.stream().map(piece -> part.domain().and(piece.domain())))
            .filter(domain -> !domain.points().isEmpty())
            .skip(MOST_PIECES)
            .findAny()
            .isPresent();
  }

  private IterationDomain inRange(
      Access access, IterationDomain domain, Linear subscript, long extent) {
    List<IterationDomain> outside = new ArrayList<>();
    outside.addAll(affine.symbols.atLeastZero(domain, subscript.times(-1).minus(1)));
    outside.addAll(affine.symbols.atLeastZero(domain, subscript.minus(extent)));
    if (outside.stream().allMatch(part -> part.points().isEmpty())) {
      return domain;
    }
    if (domain.exact()) {
      throw new Refused(access.check().why());
    }
    unproved.add(access.origin());
    return new IterationDomain(domain.points().between(0, subscript, extent - 1), false);
  }
}
