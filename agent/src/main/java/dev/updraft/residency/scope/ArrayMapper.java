package dev.updraft.residency.scope;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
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
final class ArrayMapper {
  /**
   * Where one {@link ArrayUse} lies.
   *
   * @param shift the mirror's index of the use's index 0
   */
  record Mapping(MappedArray mapped, long shift) {}

  private static final String MOVED = "a loop needed its rows in another arrangement";

  private final MemoryManager memoryManager;
  private final DataLifetimes lifetimes;
  private final PresentTable local;
  private final String site;
  private final List<MappedArray> pinned = new ArrayList<>(4);
  private final List<MappedArray> loose = new ArrayList<>(0);

  ArrayMapper(
      MemoryManager memoryManager, DataLifetimes lifetimes, PresentTable local, String site) {
    this.memoryManager = memoryManager;
    this.lifetimes = lifetimes;
    this.local = local;
    this.site = site;
  }

  /**
   * One seat for each use, or null for a use that touches nothing.
   *
   * @return null if a row that is written would lie in two places
   */
  @Nullable Mapping @Nullable [] map(List<ArrayUse> uses) {
    @Nullable Mapping[] seats = new Mapping[uses.size()];
    // Matrices first, so that a row which is also used alone finds its place in one.
    for (int i = 0; i < seats.length; i++) {
      if (uses.get(i).array().isRows()) {
        seats[i] = map(uses, seats, i);
      }
    }
    for (int i = 0; i < seats.length; i++) {
      if (!uses.get(i).array().isRows()) {
        seats[i] = map(uses, seats, i);
      }
    }
    if (!loose.isEmpty() && writesRowInTwoPlaces(uses, seats)) {
      return null;
    }
    return seats;
  }

  List<MappedArray> loose() {
    return loose;
  }

  boolean isLoose(MappedArray mapped) {
    return !loose.isEmpty() && loose.contains(mapped);
  }

  /** Unpins the mirrors, and ends the loose ones. */
  void end() {
    for (MappedArray mapped : pinned) {
      mapped.pinned = false;
    }
    for (MappedArray mapped : loose) {
      mapped.presentTable.discard(mapped, site);
    }
  }

  private @Nullable Mapping map(List<ArrayUse> uses, @Nullable Mapping[] seats, int index) {
    ArrayUse use = uses.get(index);
    HostArray array = use.array();
    IndexSet hull = use.hull();
    if (hull.isEmpty()) {
      return null;
    }
    Mapping mapping = null;
    if (array.isDirect()) {
      for (int i = 0; i < index && mapping == null; i++) {
        mapping = uses.get(i).array().owner() == array.owner() ? seats[i] : null;
      }
    } else {
      mapping = array.isRows() ? inMatrix(array, hull) : alone(array, hull);
    }
    if (mapping == null) {
      mapping = loosely(array, hull);
    }
    MappedArray mapped = mapping.mapped();
    if (!mapped.pinned) {
      mapped.pinned = true;
      pinned.add(mapped);
      if (mapped.isMatrix == array.isRows()) {
        mapped.name = use.name();
        mapped.notation = array.notation();
      }
    }
    return mapping;
  }

  private @Nullable Mapping alone(HostArray array, IndexSet hull) {
    MappedRow own = local.find(array.owner());
    MappedRow kept = memoryManager.shared.find(array.owner());
    DataLifetime lifetime = kept == null ? lifetimes.find(array.owner()) : null;
    MappedRow row = kept != null ? kept : own;
    boolean isSettled =
        kept != null ? own == null : lifetime == null || (own != null && own.mapped.pinned);
    if (row != null && isSettled && hull.end() <= row.length) {
      return new Mapping(row.mapped, row.base);
    }
    if (!dismiss(own)) {
      return null;
    }
    if (kept != null && hull.end() <= kept.length) {
      return new Mapping(kept.mapped, kept.base);
    }
    if (!dismiss(kept)) {
      return null;
    }
    MappedArray mapped = create(array, lifetimes.find(array.owner()));
    mapped.presentTable.map(array.owner(), mapped, 0);
    return new Mapping(mapped, 0);
  }

  private @Nullable Mapping inMatrix(HostArray array, IndexSet hull) {
    int from = array.firstRow(hull);
    int to = array.endRow(hull);
    DataLifetime lifetime = lifetimes.find(array.owner());
    MappedArray mapped = lifetime == null ? likeliest(array, from, to) : lifetime.mapped;
    if (mapped != null && !mapped.hasShapeOf(array)) {
      if (mapped.pinned) {
        return null;
      }
      memoryManager.evict(mapped, site, MOVED);
      mapped.presentTable.discard(mapped, site);
      mapped = null;
    }
    if (mapped == null) {
      mapped = create(array, lifetime);
    }
    if (!mapped.hasSeen(array, from, to)) {
      if (!arrange(mapped, array, from, to)) {
        if (mapped.rowCount == 0) {
          mapped.presentTable.discard(mapped, site);
        }
        return null;
      }
      mapped.see(array, from, to);
    }
    return new Mapping(mapped, 0);
  }

  /** The scope's mirror that has one of the rows in its place. */
  private @Nullable MappedArray likeliest(HostArray array, int from, int to) {
    for (int r = from; r < to && !local.isEmpty(); r++) {
      MappedRow row = local.find(array.row(r));
      if (row != null && row.position == r && row.mapped.hasShapeOf(array)) {
        return row.mapped;
      }
    }
    return null;
  }

  /** Puts a range of rows in their places, unless one is needed elsewhere. */
  private boolean arrange(MappedArray mapped, HostArray array, int from, int to) {
    int first = from;
    while (first < to && isInPlace(mapped, array, first)) {
      first++;
    }
    if (first == to) {
      return true;
    }
    // In one go what the rows would otherwise bring home one by one.
    IndexSet misplaced = IndexSet.EMPTY;
    for (int r = first, start = first; r <= to; r++) {
      if (r == to || isInPlace(mapped, array, r)) {
        misplaced = misplaced.union(IndexSet.range(start * array.pitch(), r * array.pitch()));
        start = r + 1;
      }
    }
    for (PresentTable presentTable : List.of(local, memoryManager.shared)) {
      presentTable.forEachPart(
          array,
          misplaced,
          (other, part) -> memoryManager.coherence.fetch(other, part, site, MOVED));
    }
    memoryManager.coherence.fetch(mapped, misplaced, site, MOVED);
    mapped.presentTable.expect((int) (misplaced.size() / array.pitch()));
    for (int r = first; r < to; r++) {
      if (!isInPlace(mapped, array, r) && !move(array, r, mapped, from)) {
        return false;
      }
    }
    return true;
  }

  private boolean move(HostArray array, int position, MappedArray mapped, int from) {
    Object wanted = Objects.requireNonNull(array.row(position));
    MappedRow here = mapped.presentTable.find(wanted);
    boolean isTwice =
        here != null
            && here.mapped == mapped
            && from <= here.position
            && here.position < position
            && array.row(here.position) == wanted;
    PresentTable other = mapped.presentTable == local ? memoryManager.shared : local;
    if (isTwice
        || !unmap(here, mapped)
        || !unmap(other.find(wanted), mapped)
        || !unmap(mapped.rows[position], mapped)) {
      return false;
    }
    mapped.presentTable.map(wanted, mapped, position);
    // The proof that an array is confined was about the rows that it was born with.
    mapped.confined = false;
    return true;
  }

  private static boolean isInPlace(MappedArray mapped, HostArray array, int position) {
    Object wanted = array.row(position);
    MappedRow row = mapped.rows[position];
    return wanted == null || (row != null && row.refersTo(wanted));
  }

  private boolean dismiss(@Nullable MappedRow row) {
    return unmap(row, null);
  }

  /** Sends a row home, unless the launch needs it. A mirror other than {@code spared} may end. */
  private boolean unmap(@Nullable MappedRow row, @Nullable MappedArray spared) {
    if (row == null) {
      return true;
    }
    MappedArray mapped = row.mapped;
    if (mapped.pinned) {
      return false;
    }
    memoryManager.coherence.fetch(mapped, row.slot(), site, MOVED);
    mapped.history.lostCopy(site, MOVED);
    mapped.presentTable.unmap(row);
    if (mapped.rowCount == 0 && mapped != spared) {
      mapped.presentTable.discard(mapped, site);
    }
    return true;
  }

  private MappedArray create(HostArray array, @Nullable DataLifetime lifetime) {
    if (lifetime == null) {
      return local.create(array);
    }
    MappedArray mapped = memoryManager.shared.create(array);
    mapped.lifetime = lifetime;
    lifetime.mapped = mapped;
    return mapped;
  }

  private Mapping loosely(HostArray array, IndexSet hull) {
    MappedArray mapped = new PresentTable(memoryManager).create(array);
    loose.add(mapped);
    for (int r = array.firstRow(hull); r < array.endRow(hull); r++) {
      Object row = array.row(r);
      if (row != null) {
        mapped.setRow(r, new MappedRow(row, mapped, r, null));
      }
    }
    return new Mapping(mapped, 0);
  }

  private static boolean writesRowInTwoPlaces(List<ArrayUse> uses, @Nullable Mapping[] seats) {
    Map<Object, Mapping> places = new IdentityHashMap<>();
    Set<Object> twice = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < seats.length; i++) {
      ArrayUse use = uses.get(i);
      HostArray array = use.array();
      Mapping mapping = seats[i];
      IndexSet hull = use.hull();
      for (int r = array.firstRow(hull); mapping != null && r < array.endRow(hull); r++) {
        Object row = array.row(r);
        long base = r * array.pitch();
        boolean writes = use.mayWrite().rank(base + array.pitch()) > use.mayWrite().rank(base);
        boolean reads = use.copyIn().rank(base + array.pitch()) > use.copyIn().rank(base);
        if (row == null || !(reads || writes)) {
          continue;
        }
        Mapping place = new Mapping(mapping.mapped(), mapping.shift() + base);
        Mapping other = places.putIfAbsent(row, place);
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
