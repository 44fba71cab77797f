package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.ExprValues;
import dev.updraft.ir.Memory;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.residency.HostElements;
import dev.updraft.residency.NativeSpan;
import dev.updraft.residency.NativeView;
import dev.updraft.residency.scope.Scope;
import dev.updraft.weaving.classes.FieldReader;
import dev.updraft.weaving.gate.LiveValues;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Computes expressions for one entry of a loop. Each field and element is read once. */
public final class EntryValues extends ExprInterpreter {
  private final LiveProgram program;
  private final LiveValues locals;
  private final String site;

  /** Null in a snapshot, which reads the host's elements as they are. */
  private final @Nullable Scope scope;

  /** In a snapshot, the thread that reached the loop. */
  private @Nullable Thread thread;

  /** In a snapshot, the classes whose initialisers that thread was running. */
  private Set<Class<?>> initialising = Set.of();

  /** Whether the program has moved on, so that its heap no longer has the values of this entry. */
  private boolean isPast;

  /** The index in {@link #references} of each reference that has been read. */
  private final ExprValues referenceIndices = new ExprValues();

  private final List<@Nullable Object> references = new ArrayList<>();
  private final List<RowSnapshot> snapshots = new ArrayList<>();

  private final List<Representatives> representatives = new ArrayList<>(0);

  /**
   * What has been read from the heap, in that order. All other values follow from it and the
   * locals.
   */
  private final List<Expr> heapReads = new ArrayList<>();

  /** The comparisons of two references, neither of which is the constant null. */
  private final List<Expr> comparisons = new ArrayList<>(0);

  private final SharedCounters.Readings claims = new SharedCounters.Readings();
  private final BitSet readSlots = new BitSet();

  public EntryValues(LiveProgram program, LiveValues locals, @Nullable Scope scope, String site) {
    this.program = program;
    this.locals = locals;
    this.scope = scope;
    this.site = site;
  }

  /**
   * Values that another thread can read while this one goes on. It may then find the heap in any
   * later state, so what it learns holds for no entry until that has been checked.
   */
  public EntryValues snapshot() {
    EntryValues snapshot = new EntryValues(program, locals.copy(), null, site);
    snapshot.thread = Thread.currentThread();
    snapshot.initialising = LiveProgram.classesBeingInitialised();
    return snapshot;
  }

  /** A {@link #snapshot} that starts with what these values have read or been given. */
  EntryValues detached() {
    return snapshot().takeOver(this);
  }

  /** Values that start with what these have read, and can then be defined apart from them. */
  public EntryValues copy() {
    return copy(locals, isPast);
  }

  /**
   * Gives these values again once the program has moved on. They then know only what has been read
   * for this entry, and throw an {@link IllegalStateException} if asked for more of the heap.
   */
  public Supplier<EntryValues> forLater() {
    LiveValues atEntry = locals.copy();
    return () -> copy(atEntry, true);
  }

  /**
   * What these values have read and computed so far, for later entries.
   *
   * @param roots the references that a later entry must have too, and not only objects like them
   */
  public RecordedValues recorded(List<Expr> roots) {
    return new RecordedValues(
        copy(),
        locals.copy(),
        (BitSet) readSlots.clone(),
        List.copyOf(heapReads),
        List.copyOf(comparisons),
        List.copyOf(snapshots),
        roots);
  }

  /** Values for another entry, which start with all that these know. These must never change. */
  EntryValues takenOverBy(LiveValues frame, Scope later) {
    EntryValues again = new EntryValues(program, frame, later, site);
    again.shareAll(this);
    again.referenceIndices.share(referenceIndices);
    return again.takeOverObjects(this);
  }

  /** Takes another object for a reference that has been read from the heap. */
  void replace(Expr read, @Nullable Object other) {
    references.set((int) referenceIndices.at(referenceIndices.find(read)), other);
  }

  private EntryValues copy(LiveValues frame, boolean past) {
    EntryValues copy = new EntryValues(program, frame, scope, site);
    copy.isPast = past;
    return copy.takeOver(this);
  }

  private EntryValues takeOver(EntryValues other) {
    defineAll(other);
    referenceIndices.putAll(other.referenceIndices);
    return takeOverObjects(other);
  }

  private EntryValues takeOverObjects(EntryValues other) {
    references.addAll(other.references);
    snapshots.addAll(other.snapshots);
    claims.takeOver(other.claims);
    return this;
  }

  @Override
  public long applyAsLong(Expr expr) {
    if (expr.nodeKind() instanceof NodeKind.Local local) {
      readSlots.set(local.slot());
      return locals.bits(local.slot());
    }
    return super.applyAsLong(expr);
  }

  public @Nullable Object reference(Expr expr) {
    if (expr.nodeKind() instanceof NodeKind.Local local) {
      readSlots.set(local.slot());
      return locals.reference(local.slot());
    }
    if (expr.isConstant()) {
      return null;
    }
    int slot = referenceIndices.find(expr);
    if (slot >= 0) {
      return references.get((int) referenceIndices.at(slot));
    }
    Object read = currentReference(expr);
    heapReads.add(expr);
    references.add(read);
    referenceIndices.put(expr, references.size() - 1L);
    return read;
  }

  /** An array that the plan's assumptions have shown not to be null. */
  Object array(Expr root) {
    return Objects.requireNonNull(reference(root));
  }

  /** The bytes of a buffer or a segment. Throws {@link Refused} if the JVM would throw for them. */
  NativeSpan span(Memory memory) {
    NativeSpan span = program.nativeMemory().spanOf(array(memory.root()));
    if (span.owner() != null && span.owner() != programThread()) {
      throw new Refused(Refusal.EXCEPTION, memory.name() + " is confined to another thread");
    }
    requireOpen(memory, span);
    return span;
  }

  void requireOpen(Memory memory, NativeSpan span) {
    Object segment = span.segment();
    if (segment != null && !program.nativeMemory().isOpen(segment)) {
      throw new Refused(Refusal.EXCEPTION, "the arena of " + memory.name() + " is closed");
    }
  }

  NativeView view(NativeSpan span, NativeView.Key key, boolean writes) {
    return scope == null
        ? new NativeView(program.nativeMemory(), span, key, true)
        : scope.views().view(program.nativeMemory(), span, key, writes, site);
  }

  private Thread programThread() {
    return Objects.requireNonNullElseGet(thread, Thread::currentThread);
  }

  /** The references along a path. All questions about them in one entry get the same snapshot. */
  RowSnapshot rows(Expr root, AccessPath path) {
    Object array = array(root);
    int length = array instanceof Object[] ? extent(root, AccessPath.EMPTY) : 0;
    for (int i = 0; i < snapshots.size(); i++) {
      if (snapshots.get(i).covers(array, length, path)) {
        return snapshots.get(i);
      }
    }
    requirePresent();
    RowSnapshot rows = program.rows.of(array, length, path);
    snapshots.add(rows);
    return rows;
  }

  @Override
  protected long input(Expr expr) {
    long value = current(expr);
    if (expr.nodeKind() instanceof NodeKind.Same) {
      if (!expr.operand(0).isConstant() && !expr.operand(1).isConstant()) {
        comparisons.add(expr);
      }
    } else if (!(expr.nodeKind() instanceof NodeKind.Is)) {
      heapReads.add(expr);
    }
    return value;
  }

  /**
   * What the program's heap holds now, and not at entry. A tally is 0, and so is a variable or a
   * parameter that has not been defined.
   */
  public long current(Expr expr) {
    NodeKind nodeKind = expr.nodeKind();
    if (nodeKind instanceof NodeKind.Field field) {
      FieldReader reader = reader(field);
      Object holder = holder(expr);
      return reader.isStatic() || reader.owner().isInstance(holder) ? reader.bits(holder) : 0;
    } else if (nodeKind instanceof NodeKind.Extreme extreme) {
      return extreme(array(expr.operand(0)), extreme.greatest());
    } else if (nodeKind instanceof NodeKind.Claim) {
      synchronise(expr);
      return claims.read(reference(expr.operand(0)));
    } else if (nodeKind instanceof NodeKind.Time time) {
      if (scope != null) {
        scope.awaitKernels();
      }
      return time.inNanos() ? System.nanoTime() : System.currentTimeMillis();
    } else if (nodeKind instanceof NodeKind.Extent extent) {
      return extent(expr.operand(0), extent.path());
    } else if (nodeKind instanceof NodeKind.Item) {
      return element(reference(expr.operand(0)), (int) applyAsLong(expr.operand(1)));
    } else if (nodeKind instanceof NodeKind.Position position) {
      AccessPath path = position.path();
      return rows(expr.operand(0), path).indexOf(path.length(), array(expr.operand(1)));
    }
    return test(expr) ? 1 : 0;
  }

  private boolean test(Expr expr) {
    NodeKind nodeKind = expr.nodeKind();
    if (nodeKind instanceof NodeKind.Same) {
      return reference(expr.operand(0)) == reference(expr.operand(1));
    } else if (nodeKind instanceof NodeKind.Is is) {
      Object object = reference(expr.operand(0));
      Class<?> type = LoadedClass.of(is.type());
      return type.isInstance(object)
          && (!is.exactly() || array(expr.operand(0)).getClass() == type);
    } else if (nodeKind instanceof NodeKind.Regular regular) {
      return rows(expr.operand(0), regular.path()).isRegular(regular.path().length());
    } else if (nodeKind instanceof NodeKind.Repeats repeats) {
      return members(expr.operand(0), repeats.path()).repeats();
    } else if (nodeKind instanceof NodeKind.Shares shares) {
      return members(expr.operand(0), shares.first())
          .intersects(members(expr.operand(1), shares.second()));
    }
    return nodeKind instanceof NodeKind.Initialised initialised
        && (initialising.contains(LoadedClass.of(initialised.type()))
            || program.isReady(LoadedClass.of(initialised.type())));
  }

  /** The reference that the heap holds now, and not at entry. */
  @Nullable Object currentReference(Expr expr) {
    NodeKind nodeKind = expr.nodeKind();
    if (nodeKind instanceof NodeKind.Field field) {
      FieldReader reader = reader(field);
      return reader.isStatic() ? reader.reference(null) : LoadedField.follow(reader, holder(expr));
    } else if (nodeKind instanceof NodeKind.Representative representative) {
      return representative(expr.operand(0), representative);
    } else if (nodeKind instanceof NodeKind.ClassLiteral literal) {
      return LoadedClass.of(literal.type());
    } else if (nodeKind instanceof NodeKind.Choice) {
      return reference(chosen(expr));
    } else if (nodeKind instanceof NodeKind.Item) {
      requirePresent();
      long index = applyAsLong(expr.operand(1));
      return reference(expr.operand(0)) instanceof Object[] array
              && index >= 0
              && index < array.length
          ? array[(int) index]
          : null;
    } else if (nodeKind instanceof NodeKind.Contents || nodeKind instanceof NodeKind.Prefix) {
      return reference(expr.operand(0));
    } else if (nodeKind instanceof NodeKind.Text text) {
      return text.text().intern();
    }
    return nodeKind instanceof NodeKind.CurrentThread ? programThread() : null;
  }

  private ReferenceSet members(Expr root, AccessPath path) {
    return rows(root, path).members(path.length());
  }

  private @Nullable Object representative(Expr root, NodeKind.Representative node) {
    requirePresent();
    Object array = array(root);
    for (Representatives known : representatives) {
      if (known.areOf(array, node.path())) {
        return known.get(node.index());
      }
    }
    Representatives found = Representatives.find(array, node.path());
    representatives.add(found);
    return found.get(node.index());
  }

  @Nullable Object holder(Expr field) {
    return field.operands().isEmpty() ? null : reference(field.operand(0));
  }

  private void requirePresent() {
    if (isPast) {
      throw new IllegalStateException("a value of " + site + " was not kept");
    }
  }

  FieldReader reader(NodeKind.Field field) {
    requirePresent();
    FieldReader reader = LoadedField.readerOf(field.member());
    if (reader.isVolatile() && scope != null) {
      scope.sync(site, "the loop reads the volatile field " + reader.name());
    }
    return reader;
  }

  /** Comes before an atomic step on a counter, through which other threads may see the data. */
  void synchronise(Expr counter) {
    requirePresent();
    if (scope != null) {
      scope.sync(site, "the loop changes " + counter + ", which other threads can see");
    }
  }

  private int extent(Expr root, AccessPath path) {
    Object array = reference(root);
    if (array == null) {
      return 0;
    }
    if (path.length() > 0) {
      return rows(root, path).extent(path.length());
    }
    int length = HostElements.length(array);
    return root.nodeKind() instanceof NodeKind.Prefix
        ? (int) Math.min(length, applyAsLong(root.operand(1)))
        : length;
  }

  private long extreme(Object table, boolean greatest) {
    requirePresent();
    if (scope != null) {
      scope.readAll(table, site);
    }
    return HostElements.extreme(table, greatest);
  }

  private long element(@Nullable Object array, int index) {
    requirePresent();
    if (array == null || index < 0 || index >= HostElements.length(array)) {
      return 0;
    }
    if (array instanceof Buffer buffer) {
      return element(buffer, index);
    }
    if (scope != null) {
      scope.read(array, index, site);
    }
    return HostElements.bitsAt(array, index);
  }

  /** A buffer whose arena is closed or another thread's gives 0. Its loop is refused later on. */
  private long element(Buffer buffer, int index) {
    if (scope != null) {
      scope.views().read(program.nativeMemory().spanOf(buffer), site);
    }
    try {
      return HostElements.bitsAt(buffer, index);
    } catch (RuntimeException inaccessible) {
      return 0;
    }
  }
}
