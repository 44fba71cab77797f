package dev.updraft.residency.scope;

import dev.updraft.residency.NativeMemory;
import dev.updraft.residency.NativeSpan;
import dev.updraft.residency.NativeView;
import dev.updraft.residency.Promise;
import dev.updraft.residency.coherence.DeviceManager;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The off-heap memory that {@code resident} names, for all threads. A view that lies within such a
 * span stays on the device until the arena is closed or the object that was named is collected.
 *
 * <p>These views are only ever read. So none is stale on the host, and none is touched outside a
 * launch, in which the program itself holds the memory.
 */
final class ResidentSpans {

  /** A program that makes ever new slices gets views that end with their regions instead. */
  private static final int MOST_VIEWS = 1 << 14;

  /** One promise. It keeps nothing alive that the garbage collector could free. */
  private static final class Promised extends WeakReference<Object> {
    final long from;
    final long to;
    final WeakReference<Object> anchor;
    final @Nullable Object closeable;
    final List<NativeView> views = new ArrayList<>();
    private boolean isBroken;

    Promised(Object named, NativeSpan span) {
      super(named);
      from = span.from();
      to = span.to();
      anchor = new WeakReference<>(span.anchor());
      closeable = span.segment();
    }

    boolean holdsFor(NativeSpan span) {
      return !isBroken && covers(span);
    }

    /** Notes a store, and says whether it is the first to break the promise. */
    boolean isBrokenBy(NativeSpan span) {
      boolean breaks = !isBroken && span.intersects(from, to) && anchor.refersTo(span.anchor());
      isBroken |= breaks;
      return breaks;
    }

    boolean covers(NativeSpan span) {
      return from <= span.from() && span.to() <= to && anchor.refersTo(span.anchor());
    }
  }

  private record Kept(Promised promised, NativeView view) {}

  private final DeviceManager devices;

  private final List<Promised> promises = new ArrayList<>();
  private final Map<NativeView.Key, Kept> views = new HashMap<>();
  private volatile boolean isEmpty = true;
  private int nextToCheck;

  ResidentSpans(DeviceManager devices) {
    this.devices = devices;
  }

  synchronized void keep(Object named, NativeSpan span) {
    for (Promised known : promises) {
      if (known.covers(span) && known.refersTo(named)) {
        return;
      }
    }
    promises.add(new Promised(named, span));
    isEmpty = false;
  }

  /**
   * The resident view of some bytes, or null if no promise covers them.
   *
   * @param free is given the views whose memory is gone
   */
  @Nullable NativeView view(
      NativeMemory memory, NativeSpan span, NativeView.Key key, Consumer<NativeView> free) {
    if (isEmpty) {
      return null;
    }
    NativeView known = find(span, key);
    // Each use checks one promise, and a new view checks all, since it may need their memory.
    removeEnded(memory, known == null).forEach(free);
    return known != null ? known : add(memory, span, key);
  }

  /**
   * Ends the promises about some bytes that a loop stores to, and says whether there was one. They
   * stay listed, so that they are not made again.
   */
  boolean revoke(NativeSpan span, Consumer<NativeView> free) {
    if (isEmpty) {
      return false;
    }
    boolean found = false;
    List<NativeView> ended = new ArrayList<>(0);
    synchronized (this) {
      for (Promised promised : promises) {
        if (promised.isBrokenBy(span)) {
          found = true;
          dropViews(promised, ended);
        }
      }
    }
    ended.forEach(free);
    return found;
  }

  private void dropViews(Promised promised, List<NativeView> ended) {
    promised.views.forEach(view -> views.remove(view.key()));
    ended.addAll(promised.views);
    promised.views.clear();
  }

  private synchronized @Nullable NativeView find(NativeSpan span, NativeView.Key key) {
    Kept kept = views.get(key);
    return kept != null && kept.promised.covers(span) && !kept.promised.refersTo(null)
        ? kept.view
        : null;
  }

  private synchronized @Nullable NativeView add(
      NativeMemory memory, NativeSpan span, NativeView.Key key) {
    if (views.containsKey(key) || views.size() >= MOST_VIEWS) {
      return find(span, key);
    }
    for (Promised promised : promises) {
      if (promised.holdsFor(span)) {
        NativeView view = new NativeView(memory, span, key, false);
        promised.views.add(view);
        views.put(key, new Kept(promised, view));
        devices.keep(view.owner(), Promise.CONSTANT);
        return view;
      }
    }
    return null;
  }

  /** Drops promises whose memory is gone, and returns their views. */
  private synchronized List<NativeView> removeEnded(NativeMemory memory, boolean all) {
    List<NativeView> ended = new ArrayList<>(0);
    for (int left = all ? promises.size() : 1; left > 0 && !promises.isEmpty(); left--) {
      nextToCheck = (nextToCheck + 1) % promises.size();
      Promised promised = promises.get(nextToCheck);
      if (promised.refersTo(null)
          || (promised.closeable != null && !memory.isOpen(promised.closeable))) {
        promises.remove(nextToCheck--);
        dropViews(promised, ended);
      }
    }
    return ended;
  }
}
