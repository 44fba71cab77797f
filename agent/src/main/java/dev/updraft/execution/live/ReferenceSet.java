package dev.updraft.execution.live;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The objects at one level of a {@link RowSnapshot}, by identity and without the nulls. */
final class ReferenceSet {
  private static final AtomicLong SERIALS = new AtomicLong();
  private static final int REMEMBERED = 64;

  private final long serial = SERIALS.incrementAndGet();
  private final Set<Object> members;
  private final boolean repeats;

  /** The serial numbers of the sets that are known to share no object with this one. */
  private final Set<Long> apartFrom = ConcurrentHashMap.newKeySet();

  ReferenceSet(@Nullable Object[] level) {
    members = Collections.newSetFromMap(new IdentityHashMap<>(level.length));
    boolean twice = false;
    for (Object one : level) {
      twice |= one != null && !members.add(one);
    }
    repeats = twice;
  }

  /** Whether the level holds one object twice. */
  boolean repeats() {
    return repeats;
  }

  boolean contains(Object object) {
    return members.contains(object);
  }

  boolean intersects(ReferenceSet other) {
    if (apartFrom.contains(other.serial)) {
      return false;
    }
    // This goes through its second argument, which had better be the smaller set.
    boolean isSmaller = members.size() < other.members.size();
    if (!Collections.disjoint(
        isSmaller ? other.members : members, isSmaller ? members : other.members)) {
      return true;
    }
    if (apartFrom.size() > REMEMBERED) {
      apartFrom.clear();
    }
    apartFrom.add(other.serial);
    return false;
  }
}
