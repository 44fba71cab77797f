package dev.updraft.residency;

import dev.updraft.section.IndexSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the mirror of each array of a launch, and pins it.
 *
 * <p>A primitive array has one place on the device, whether a loop sees it alone or as a row. A row
 * that is in another place than the launch needs goes home first. If the launch itself needs it in
 * two places, the second is in a loose mirror: one that is on no scope's shelf and ends with the
 * launch.
 */
final class Seating {
  /**
   * Where one {@link Use} lies.
   *
   * @param shift the mirror's index of the use's index 0
   */
  record Seat(Mirror mirror, long shift) {}

  private static final String MOVED = "a loop needed its rows in another arrangement";

  private final Warehouse warehouse;
  private final Pledges pledges;
  private final Shelf local;
  private final String site;
  private final List<Mirror> pinned = new ArrayList<>(4);
  private final List<Mirror> loose = new ArrayList<>(0);

  Seating(Warehouse warehouse, Pledges pledges, Shelf local, String site) {
    this.warehouse = warehouse;
    this.pledges = pledges;
    this.local = local;
    this.site = site;
  }

  /**
   * One seat for each use, or null for a use that touches nothing.
   *
   * @return null if a row that is written would lie in two places
   */
  @Nullable Seat @Nullable [] seat(List<Use> uses) {
    @Nullable Seat[] seats = new Seat[uses.size()];
    // Matrices first, so that a row which is also used alone finds its place in one.
    for (int i = 0; i < seats.length; i++) {
      if (uses.get(i).array().isRows()) {
        seats[i] = seat(uses, seats, i);
      }
    }
    for (int i = 0; i < seats.length; i++) {
      if (!uses.get(i).array().isRows()) {
        seats[i] = seat(uses, seats, i);
      }
    }
    if (!loose.isEmpty() && writesRowInTwoPlaces(uses, seats)) {
      return null;
    }
    return seats;
  }

  List<Mirror> loose() {
    return loose;
  }

  boolean isLoose(Mirror mirror) {
    return !loose.isEmpty() && loose.contains(mirror);
  }

  /** Unpins the mirrors, and ends the loose ones. */
  void end() {
    for (Mirror mirror : pinned) {
      mirror.pinned = false;
    }
    for (Mirror mirror : loose) {
      mirror.shelf.discard(mirror, site);
    }
  }

  private @Nullable Seat seat(List<Use> uses, @Nullable Seat[] seats, int index) {
    Use use = uses.get(index);
    HostArray array = use.array();
    IndexSet hull = use.hull();
    if (hull.isEmpty()) {
      return null;
    }
    Seat seat = null;
    if (array.isDirect()) {
      for (int i = 0; i < index && seat == null; i++) {
        seat = uses.get(i).array().owner() == array.owner() ? seats[i] : null;
      }
    } else {
      seat = array.isRows() ? inMatrix(array, hull) : alone(array, hull);
    }
    if (seat == null) {
      seat = loosely(array, hull);
    }
    Mirror mirror = seat.mirror();
    if (!mirror.pinned) {
      mirror.pinned = true;
      pinned.add(mirror);
      if (mirror.isMatrix == array.isRows()) {
        mirror.name = use.name();
        mirror.notation = array.notation();
      }
    }
    return seat;
  }

  private @Nullable Seat alone(HostArray array, IndexSet hull) {
    Row own = local.find(array.owner());
    Row kept = warehouse.shared.find(array.owner());
    Pledge pledge = kept == null ? pledges.find(array.owner()) : null;
    Row row = kept != null ? kept : own;
    boolean isSettled =
        kept != null ? own == null : pledge == null || (own != null && own.mirror.pinned);
    if (row != null && isSettled && hull.end() <= row.length) {
      return new Seat(row.mirror, row.base);
    }
    if (!dismiss(own)) {
      return null;
    }
    if (kept != null && hull.end() <= kept.length) {
      return new Seat(kept.mirror, kept.base);
    }
    if (!dismiss(kept)) {
      return null;
    }
    Mirror mirror = create(array, pledges.find(array.owner()));
    mirror.shelf.seat(array.owner(), mirror, 0);
    return new Seat(mirror, 0);
  }

  private @Nullable Seat inMatrix(HostArray array, IndexSet hull) {
    int from = array.firstRow(hull);
    int to = array.endRow(hull);
    Pledge pledge = pledges.find(array.owner());
    Mirror mirror = pledge == null ? likeliest(array, from, to) : pledge.mirror;
    if (mirror != null && !mirror.hasShapeOf(array)) {
      if (mirror.pinned) {
        return null;
      }
      warehouse.evict(mirror, site, MOVED);
      mirror.shelf.discard(mirror, site);
      mirror = null;
    }
    if (mirror == null) {
      mirror = create(array, pledge);
    }
    if (!mirror.hasSeen(array, from, to)) {
      if (!arrange(mirror, array, from, to)) {
        if (mirror.rowCount == 0) {
          mirror.shelf.discard(mirror, site);
        }
        return null;
      }
      mirror.see(array, from, to);
    }
    return new Seat(mirror, 0);
  }

  /** The scope's mirror that has one of the rows in its place. */
  private @Nullable Mirror likeliest(HostArray array, int from, int to) {
    for (int r = from; r < to && !local.isEmpty(); r++) {
      Row row = local.find(array.row(r));
      if (row != null && row.position == r && row.mirror.hasShapeOf(array)) {
        return row.mirror;
      }
    }
    return null;
  }

  /** Puts a range of rows in their places, unless one is needed elsewhere. */
  private boolean arrange(Mirror mirror, HostArray array, int from, int to) {
    int first = from;
    while (first < to && isInPlace(mirror, array, first)) {
      first++;
    }
    if (first == to) {
      return true;
    }
    // In one go what the rows would otherwise bring home one by one.
    IndexSet misplaced = IndexSet.EMPTY;
    for (int r = first, start = first; r <= to; r++) {
      if (r == to || isInPlace(mirror, array, r)) {
        misplaced = misplaced.union(IndexSet.range(start * array.pitch(), r * array.pitch()));
        start = r + 1;
      }
    }
    for (Shelf shelf : List.of(local, warehouse.shared)) {
      shelf.forEachPart(
          array, misplaced, (other, part) -> warehouse.courier.fetch(other, part, site, MOVED));
    }
    warehouse.courier.fetch(mirror, misplaced, site, MOVED);
    mirror.shelf.expect((int) (misplaced.size() / array.pitch()));
    for (int r = first; r < to; r++) {
      if (!isInPlace(mirror, array, r) && !move(array, r, mirror, from)) {
        return false;
      }
    }
    return true;
  }

  private boolean move(HostArray array, int position, Mirror mirror, int from) {
    Object wanted = Objects.requireNonNull(array.row(position));
    Row here = mirror.shelf.find(wanted);
    boolean isTwice =
        here != null
            && here.mirror == mirror
            && from <= here.position
            && here.position < position
            && array.row(here.position) == wanted;
    Shelf other = mirror.shelf == local ? warehouse.shared : local;
    if (isTwice
        || !unseat(here, mirror)
        || !unseat(other.find(wanted), mirror)
        || !unseat(mirror.rows[position], mirror)) {
      return false;
    }
    mirror.shelf.seat(wanted, mirror, position);
    // The proof that an array is confined was about the rows that it was born with.
    mirror.confined = false;
    return true;
  }

  private static boolean isInPlace(Mirror mirror, HostArray array, int position) {
    Object wanted = array.row(position);
    Row row = mirror.rows[position];
    return wanted == null || (row != null && row.refersTo(wanted));
  }

  private boolean dismiss(@Nullable Row row) {
    return unseat(row, null);
  }

  /** Sends a row home, unless the launch needs it. A mirror other than {@code spared} may end. */
  private boolean unseat(@Nullable Row row, @Nullable Mirror spared) {
    if (row == null) {
      return true;
    }
    Mirror mirror = row.mirror;
    if (mirror.pinned) {
      return false;
    }
    warehouse.courier.fetch(mirror, row.slot(), site, MOVED);
    mirror.biography.lostCopy(site, MOVED);
    mirror.shelf.unseat(row);
    if (mirror.rowCount == 0 && mirror != spared) {
      mirror.shelf.discard(mirror, site);
    }
    return true;
  }

  private Mirror create(HostArray array, @Nullable Pledge pledge) {
    if (pledge == null) {
      return local.create(array);
    }
    Mirror mirror = warehouse.shared.create(array);
    mirror.pledge = pledge;
    pledge.mirror = mirror;
    return mirror;
  }

  private Seat loosely(HostArray array, IndexSet hull) {
    Mirror mirror = new Shelf(warehouse).create(array);
    loose.add(mirror);
    for (int r = array.firstRow(hull); r < array.endRow(hull); r++) {
      Object row = array.row(r);
      if (row != null) {
        mirror.setRow(r, new Row(row, mirror, r, null));
      }
    }
    return new Seat(mirror, 0);
  }

  private static boolean writesRowInTwoPlaces(List<Use> uses, @Nullable Seat[] seats) {
    Map<Object, Seat> places = new IdentityHashMap<>();
    Set<Object> twice = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < seats.length; i++) {
      Use use = uses.get(i);
      HostArray array = use.array();
      Seat seat = seats[i];
      IndexSet hull = use.hull();
      for (int r = array.firstRow(hull); seat != null && r < array.endRow(hull); r++) {
        Object row = array.row(r);
        long base = r * array.pitch();
        boolean writes = use.mayWrite().rank(base + array.pitch()) > use.mayWrite().rank(base);
        boolean reads = use.copyIn().rank(base + array.pitch()) > use.copyIn().rank(base);
        if (row == null || !(reads || writes)) {
          continue;
        }
        Seat place = new Seat(seat.mirror(), seat.shift() + base);
        Seat other = places.putIfAbsent(row, place);
        if (other != null && !other.equals(place)) {
          twice.add(row);
        }
        if (writes) {
          written.add(row);
        }
      }
    }
    return twice.stream().anyMatch(written::contains);
  }
}
