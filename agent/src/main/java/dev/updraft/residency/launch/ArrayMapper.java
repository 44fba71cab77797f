package dev.updraft.residency.launch;

import dev.updraft.residency.ArrayUse;
import dev.updraft.residency.HostArray;
import dev.updraft.residency.coherence.DeviceContext;
import dev.updraft.residency.directory.DataLifetime;
import dev.updraft.residency.directory.Directory;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.directory.PresentTable;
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
 * Finds or makes the directory's entry for each array of a launch, and locks and pins it.
 *
 * <p>A primitive array has one place on the device, whether a loop sees it alone or as a row. A row
 * that is in another place than the launch needs is downloaded first. If the launch itself needs it
 * in two places, the second is in a temporary entry, which ends with the launch.
 */
final class ArrayMapper {
  /**
   * Where one {@link ArrayUse} lies.
   *
   * @param shift the entry's index of the use's index 0
   */
  record Mapping(MappedArray mapped, long shift) {}

  private static final String MOVED = "a loop needed its rows in another arrangement";

  /** After so many downloads of misplaced rows, the entries that hold more are downloaded whole. */
  private static final int MOST_DOWNLOADS = 64;

  private final Directory directory;
  private final DeviceContext context;
  private final LaunchLocks locks;
  private final PresentTable local;
  private final PresentTable shared;
  private final String site;
  private final List<MappedArray> temporaries = new ArrayList<>(0);
  private int downloads;

  ArrayMapper(
      Directory directory,
      DeviceContext context,
      LaunchLocks locks,
      PresentTable local,
      String site) {
    this.directory = directory;
    this.context = context;
    this.locks = locks;
    this.local = local;
    this.site = site;
    shared = directory.shared();
  }

  /**
   * Returns a mapping for each use, or null for a use that touches nothing. The whole result is
   * null if a row that is written would lie in two places.
   */
  @Nullable Mapping @Nullable [] map(List<ArrayUse> uses) {
    @Nullable Mapping[] mappings = new Mapping[uses.size()];
    // Matrices come first, so that a row which is also used alone finds its place in one.
    for (int i = 0; i < mappings.length; i++) {
      if (uses.get(i).array().isRows()) {
        mappings[i] = map(uses, mappings, i);
      }
    }
    for (int i = 0; i < mappings.length; i++) {
      if (!uses.get(i).array().isRows()) {
        mappings[i] = map(uses, mappings, i);
      }
    }
    return !temporaries.isEmpty() && writesRowInTwoPlaces(uses, mappings) ? null : mappings;
  }

  List<MappedArray> temporaries() {
    return temporaries;
  }

  /** Frees the memory of the temporary entries. */
  void end() {
    for (int i = 0; i < temporaries.size(); i++) {
      context.memory().release(temporaries.get(i), site, false);
    }
  }

  private @Nullable Mapping map(List<ArrayUse> uses, @Nullable Mapping[] mappings, int index) {
    ArrayUse use = uses.get(index);
    HostArray array = use.array();
    IndexSet hull = use.hull();
    if (hull.isEmpty()) {
      return null;
    }
    Mapping mapping = null;
    if (array.isDirect() && array.view() == null) {
      for (int i = 0; i < index && mapping == null; i++) {
        mapping = uses.get(i).array().owner() == array.owner() ? mappings[i] : null;
      }
    } else {
      mapping = array.isRows() ? inMatrix(array, hull) : alone(array, hull);
    }
    if (mapping == null) {
      MappedArray temporary =
          MappedArray.temporary(array, hull, directory.historyOf(array.owner()));
      locks.acquire(temporary);
      temporaries.add(temporary);
      mapping = new Mapping(temporary, 0);
    }
    if (!mapping.mapped().isPinned()) {
      mapping.mapped().pin(use);
    }
    return mapping;
  }

  private @Nullable Mapping alone(HostArray array, IndexSet hull) {
    MappedArray.Row own = locked(local.find(array.owner()));
    MappedArray.Row kept = locked(shared.find(array.owner()));
    DataLifetime lifetime = kept == null ? directory.lifetimeOf(array.owner()) : null;
    // Another thread may promise or keep the array between two of this launch's uses of it.
    boolean usesOwn =
        own != null && own.mapped().isPinned() && (kept == null || !kept.mapped().isPinned());
    MappedArray.Row row = kept == null || usesOwn ? own : kept;
    boolean mayStay = usesOwn || (kept != null ? own == null : lifetime == null);
    if (row != null && mayStay && hull.end() <= row.length()) {
      return new Mapping(row.mapped(), row.base());
    }
    if (!unmap(own, null)) {
      return null;
    }
    if (kept != null && hull.end() <= kept.length()) {
      return new Mapping(kept.mapped(), kept.base());
    }
    if (!unmap(kept, null)) {
      return null;
    }
    MappedArray mapped = create(array, directory.lifetimeOf(array.owner()));
    boolean isMapped = false;
    try {
      isMapped = tableOf(mapped).mapRows(mapped, array, 0, 1, otherTable(mapped)) == 1;
    } finally {
      // An entry without its row could be neither found nor replaced.
      if (!isMapped) {
        tableOf(mapped).remove(mapped);
      }
    }
    if (!isMapped) {
      throw new LaunchLocks.Contended();
    }
    return new Mapping(mapped, 0);
  }

  private @Nullable Mapping inMatrix(HostArray array, IndexSet hull) {
    int from = array.firstRow(hull);
    int to = array.endRow(hull);
    DataLifetime lifetime = directory.lifetimeOf(array.owner());
    MappedArray mapped = lifetime == null ? likeliest(array, from, to) : shared.keptBy(lifetime);
    if (mapped != null) {
      lock(mapped);
    }
    if (mapped != null && !mapped.hasShapeOf(array)) {
      if (mapped.isPinned()) {
        return null;
      }
      context.memory().evict(mapped, site, MOVED);
      discard(mapped);
      mapped = null;
    }
    if (mapped == null) {
      mapped = create(array, lifetime);
    }
    if (!mapped.hasSeen(array, from, to)) {
      if (!arrange(mapped, array, from, to)) {
        if (!mapped.hasRows()) {
          discard(mapped);
        }
        return null;
      }
      mapped.see(array, from, to);
    }
    return new Mapping(mapped, 0);
  }

  /** The scope's entry that has one of the rows in its place. */
  private @Nullable MappedArray likeliest(HostArray array, int from, int to) {
    for (int r = from; r < to && !local.isEmpty(); r++) {
      MappedArray.Row row = local.find(array.row(r));
      if (row != null && row.position() == r && row.mapped().hasShapeOf(array)) {
        return row.mapped();
      }
    }
    return null;
  }

  /** Puts a range of rows in their places, unless the launch needs one of them elsewhere. */
  private boolean arrange(MappedArray mapped, HostArray array, int from, int to) {
    int first = from;
    while (first < to && mapped.hasInPlace(array, first)) {
      first++;
    }
    if (first == to) {
      return true;
    }
    // This downloads at once what would otherwise be downloaded row by row.
    IndexSet misplaced = IndexSet.EMPTY;
    for (int r = first, start = first; r <= to; r++) {
      if (r == to || mapped.hasInPlace(array, r)) {
        misplaced = misplaced.union(IndexSet.range(start * array.pitch(), r * array.pitch()));
        start = r + 1;
      }
    }
    for (PresentTable table : List.of(local, shared)) {
      table.forEachPart(array, misplaced, (other, part) -> fetch(other, part));
    }
    fetch(mapped, misplaced);
    PresentTable table = tableOf(mapped);
    table.expect((int) (misplaced.size() / array.pitch()));
    int blocked = table.mapRows(mapped, array, first, to, otherTable(mapped));
    while (blocked < to && vacate(mapped, array, blocked, from)) {
      blocked = table.mapRows(mapped, array, blocked, to, otherTable(mapped));
    }
    return blocked == to;
  }

  /** Frees a position, and takes the row that belongs there out of its other places. */
  private boolean vacate(MappedArray mapped, HostArray array, int position, int from) {
    Object wanted = array.row(position);
    MappedArray.Row here = tableOf(mapped).find(wanted);
    boolean isTwice =
        here != null
            && here.mapped() == mapped
            && from <= here.position()
            && here.position() < position
            && array.row(here.position()) == wanted;
    return !isTwice
        && unmap(here, mapped)
        && unmap(otherTable(mapped).find(wanted), mapped)
        && unmap(mapped.row(position), mapped);
  }

  /**
   * Downloads and unmaps a row, unless the launch needs it. An entry other than {@code spared} may
   * end.
   */
  private boolean unmap(MappedArray.@Nullable Row row, @Nullable MappedArray spared) {
    if (row == null) {
      return true;
    }
    locked(row);
    MappedArray mapped = row.mapped();
    if (mapped.isPinned()) {
      return false;
    }
    // Each scattered row that leaves cuts the entry's sets further, and makes the next one slower.
    if (mapped.validity().isFragmentedFor(0)) {
      context.memory().evict(mapped, site, MOVED);
    }
    fetch(mapped, row.slot());
    mapped.history().lostCopy(site, MOVED);
    tableOf(mapped).unmap(row);
    if (!mapped.hasRows() && mapped != spared) {
      discard(mapped);
    }
    return true;
  }

  private void fetch(MappedArray mapped, IndexSet section) {
    locks.acquire(mapped);
    boolean takesAll = mapped.validity().isStaleOnHost(section) && ++downloads > MOST_DOWNLOADS;
    context.coherence().fetch(mapped, takesAll ? mapped.all() : section, site, MOVED);
  }

  /** Locks a row's entry. Another thread may have moved the row since it was looked up. */
  private MappedArray.@Nullable Row locked(MappedArray.@Nullable Row row) {
    if (row != null) {
      locks.acquire(row.mapped());
      if (!row.isMapped()) {
        throw new LaunchLocks.Contended();
      }
    }
    return row;
  }

  private void lock(MappedArray mapped) {
    locks.acquire(mapped);
    if (mapped.isRemoved()) {
      throw new LaunchLocks.Contended();
    }
  }

  private MappedArray create(HostArray array, @Nullable DataLifetime lifetime) {
    PresentTable table = lifetime == null ? local : shared;
    MappedArray mapped = table.newEntry(array, directory.historyOf(array.owner()), lifetime);
    locks.acquire(mapped);
    if (!table.add(mapped)) {
      MappedArray rival = shared.keptBy(Objects.requireNonNull(lifetime));
      if (rival != null) {
        locks.acquire(rival);
      }
      throw new LaunchLocks.Contended();
    }
    return mapped;
  }

  private void discard(MappedArray mapped) {
    context.memory().release(mapped, site, false);
    tableOf(mapped).remove(mapped);
  }

  private PresentTable tableOf(MappedArray mapped) {
    return mapped.lifetime() == null ? local : shared;
  }

  private PresentTable otherTable(MappedArray mapped) {
    return mapped.lifetime() == null ? shared : local;
  }

  private static boolean writesRowInTwoPlaces(List<ArrayUse> uses, @Nullable Mapping[] mappings) {
    Map<Object, Mapping> places = new IdentityHashMap<>();
    Set<Object> twice = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<Object> written = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < mappings.length; i++) {
      ArrayUse use = uses.get(i);
      HostArray array = use.array();
      Mapping mapping = mappings[i];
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
