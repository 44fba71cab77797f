package dev.updraft.residency.scope;

import dev.updraft.residency.NativeMemory;
import dev.updraft.residency.NativeSpan;
import dev.updraft.residency.NativeView;
import dev.updraft.residency.directory.MappedArray;
import dev.updraft.residency.guard.HostAccess;
import dev.updraft.residency.guard.HostAccesses;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Gives the loops of one scope their views of off-heap memory, and keeps views of the same bytes
 * coherent.
 *
 * <p>The host reaches such memory only through calls into the JDK or native code, before which a
 * region either names the bytes or downloads and unmaps everything. The latter also comes before
 * this thread closes an arena. So a view stays on the device like an array, and only loops can meet
 * its bytes under another name.
 */
public final class ScopeViews {
  private static final String FREED = "its promise has ended";

  private final HostAccesses accesses;
  private final DataLifetimes lifetimes;
  private final ResidentSpans resident;

  ScopeViews(HostAccesses accesses, DataLifetimes lifetimes) {
    this.accesses = accesses;
    this.lifetimes = lifetimes;
    this.resident = lifetimes.spans;
  }

  /** Lets the views within a span stay on the device for as long as an object lives. */
  public void keep(Object named, NativeSpan span) {
    resident.keep(named, span);
  }

  /** The view through which a loop uses some bytes. No other view has newer values of them. */
  public NativeView view(
      NativeMemory memory, NativeSpan span, NativeView.Key key, boolean writes, String site) {
    NativeView view = null;
    List<NativeView> mapped = mapped(span);
    for (NativeView own : mapped) {
      if (own.key().equals(key) && Objects.requireNonNull(own.span()).anchor() == span.anchor()) {
        view = own;
      }
    }
    Consumer<NativeView> free = ended -> lifetimes.withdraw(ended.owner(), site, FREED);
    if (writes && resident.revoke(span, free)) {
      lifetimes.warnOfStore("off-heap memory", site);
    } else if (!writes && view == null) {
      view = resident.view(memory, span, key, free);
    }
    for (NativeView other : mapped) {
      if (other != view) {
        prepare(other, writes ? HostAccess.WRITE_ARRAY : HostAccess.READ_ARRAY, site);
      }
    }
    return view != null ? view : new NativeView(memory, span, key, true);
  }

  /** Comes before the agent reads some bytes on the host. */
  public void read(NativeSpan span, String site) {
    mapped(span).forEach(view -> prepare(view, HostAccess.READ_ARRAY, site));
  }

  /** Comes before the host stores to some bytes. */
  public void write(NativeSpan span, String site) {
    mapped(span).forEach(view -> prepare(view, HostAccess.WRITE_ARRAY, site));
  }

  /** The views in the scope's own table that may have some of these bytes. */
  private List<NativeView> mapped(NativeSpan span) {
    List<NativeView> views = new ArrayList<>(0);
    for (MappedArray at = accesses.arrays().own().first(); at != null; at = at.next()) {
      NativeView view = at.view();
      if (view != null && span.mayOverlap(Objects.requireNonNull(view.span()))) {
        views.add(view);
      }
    }
    return views;
  }

  private void prepare(NativeView view, HostAccess access, String site) {
    for (Buffer row : view.rows()) {
      accesses.prepareArray(access, row, site);
    }
  }
}
