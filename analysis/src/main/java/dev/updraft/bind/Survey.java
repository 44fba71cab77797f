package dev.updraft.bind;

import dev.updraft.dependence.Linear;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Op;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Refused;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Walks a nest for one entry: which iterations run, what they touch and what may go wrong. */
final class Survey {
  private static final int MOST_REACHES = 48;

  /** For the estimate of work, where only the data tells how often a loop repeats. */
  private static final int GUESSED_TRIPS = 16;

  final List<Touch> touches = new ArrayList<>();
  final Set<Origin> unproved = new HashSet<>();
  final Set<Fault> possible = new HashSet<>();
  final Map<Expr, Linear> counters = new HashMap<>();

  /** The most trips of each loop whose trips are affine, by its counter. */
  final Map<Expr, Integer> extents = new HashMap<>();

  private final Set<Origin> irregular = new HashSet<>();
  final Affine affine;
  boolean mayNotEnd;
  double work;

  /** Throws {@link Refused} if some iteration is sure to fault. */
  Survey(Loop root, Affine affine) {
    this.affine = affine;
    loop(root, List.of(Zone.ALL), List.of(), 1);
  }

  /** The accesses whose subscripts are proved to be affine and in range. */
  Set<Origin> affineOrigins() {
    Set<Origin> origins = new HashSet<>();
    touches.forEach(touch -> origins.add(touch.access().origin()));
    origins.removeAll(irregular);
    origins.removeAll(unproved);
    return origins;
  }

  private void loop(Loop loop, List<Zone> entered, List<Linear> outer, double entries) {
    Linear counter = affine.unknowns.fresh(new Interval(0, Integer.MAX_VALUE - 1));
    List<Zone> zones = entered.stream().map(zone -> zone.atLeastZero(counter)).toList();
    Expr trips = loop.trips();
    if (trips != null) {
      zones = below(zones, counter, trips);
    }
    long most = -1;
    for (Zone zone : zones) {
      most = Math.max(most, zone.points().max(counter).orElse(Integer.MAX_VALUE));
    }
    if (zones.isEmpty() || most < 0) {
      return;
    }
    boolean fixed = trips != null && trips.isKnownAtEntry();
    most = fixed ? affine.valueAtEntry(loop.count()) - 1 : Math.min(most, Integer.MAX_VALUE - 1);
    affine.unknowns.narrow(counter, new Interval(0, most));
    affine.define(loop.counter(), List.of(new Piece(Zone.ALL, counter)));
    counters.put(loop.counter(), counter);
    mayNotEnd |= trips == null;
    boolean affineTrips =
        trips != null && affine.of(trips).stream().allMatch(piece -> piece.zone().exact());
    if (affineTrips) {
      extents.put(loop.counter(), (int) most + 1);
    }
    if (!loop.isCounted()) {
      zones = zones.stream().map(Zone::loosened).toList();
    }
    double iterations = entries * (affineTrips ? most + 1 : Math.min(most + 1, GUESSED_TRIPS));
    work += iterations * Effort.ofIteration(loop);
    List<Linear> loops = new ArrayList<>(outer);
    loops.add(counter);
    body(loop.body(), zones, loops, iterations);
  }

  private List<Zone> below(List<Zone> zones, Linear counter, Expr trips) {
    if (!trips.isKnownAtEntry() && trips.op() == Op.MIN) {
      return below(below(zones, counter, trips.operand(0)), counter, trips.operand(1));
    }
    if (!trips.isKnownAtEntry() && trips.op() == Op.MAX && trips.operand(1).is(0)) {
      return below(zones, counter, trips.operand(0));
    }
    return Truths.both(
        zones,
        affine.of(trips).stream()
            .map(piece -> piece.zone().atLeastZero(piece.value().minus(counter).minus(1)))
            .toList());
  }

  private void body(List<Statement> body, List<Zone> zones, List<Linear> loops, double times) {
    Map<Expr, List<Zone>> reached = new HashMap<>();
    List<Access> stores = new ArrayList<>();
    for (Statement statement : body) {
      Expr guard = statement.guard();
      if (statement instanceof Access store && store.mode() == Access.Mode.STORE) {
        // The arms of an if and its else that store to one element are sure to store together.
        stores.add(store);
        for (Access earlier : stores) {
          guard = earlier.samePlace(store) ? guard.or(earlier.guard()) : guard;
        }
      }
      List<Zone> here =
          reached.computeIfAbsent(guard, key -> Truths.both(zones, affine.truths.where(key, true)));
      if (here.isEmpty()) {
        continue;
      }
      if (statement instanceof Loop inner) {
        loop(inner, here, loops, times);
      } else if (statement instanceof Access access) {
        access(access, here, loops);
      } else if (statement instanceof Fault fault) {
        if (here.stream().anyMatch(Zone::exact)) {
          throw new Refused(fault.why());
        }
        possible.add(fault);
      }
    }
  }

  private void access(Access access, List<Zone> zones, List<Linear> loops) {
    List<Touch.Reach> reaches =
        zones.stream().map(zone -> new Touch.Reach(zone, List.of())).toList();
    for (int i = 0; i < access.subscripts().size(); i++) {
      List<Piece> pieces = affine.of(access.subscripts().get(i));
      if (pieces.size() > 1 && reaches.size() * pieces.size() > MOST_REACHES) {
        pieces = affine.unknowns.opaque(affine.unknowns.range(pieces));
      }
      if (pieces.stream().anyMatch(piece -> !piece.zone().exact())) {
        irregular.add(access.origin());
      }
      long extent = affine.valueAtEntry(access.memory().extents().get(i));
      List<Touch.Reach> longer = new ArrayList<>();
      for (Touch.Reach reach : reaches) {
        for (Piece piece : pieces) {
          Zone zone = reach.zone().and(piece.zone());
          List<Linear> subscripts = new ArrayList<>(reach.subscripts());
          subscripts.add(piece.value());
          longer.add(new Touch.Reach(inRange(access, zone, piece.value(), extent), subscripts));
        }
      }
      reaches = longer;
    }
    touches.add(new Touch(access, loops, reaches));
    if (access.isLoad() && access.value().kind().isInteger()) {
      affine.define(access.value(), affine.unknowns.opaque(Interval.of(access.memory().element())));
    }
  }

  private Zone inRange(Access access, Zone zone, Linear subscript, long extent) {
    List<Zone> outside = new ArrayList<>();
    outside.addAll(affine.unknowns.atLeastZero(zone, subscript.times(-1).minus(1)));
    outside.addAll(affine.unknowns.atLeastZero(zone, subscript.minus(extent)));
    if (outside.stream().allMatch(part -> part.points().isEmpty())) {
      return zone;
    }
    if (zone.exact()) {
      throw new Refused(access.check().why());
    }
    unproved.add(access.origin());
    return new Zone(zone.points().between(0, subscript, extent - 1), false);
  }
}
