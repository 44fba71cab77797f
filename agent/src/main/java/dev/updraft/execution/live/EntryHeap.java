package dev.updraft.execution.live;

import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Expr;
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
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the program's heap for the {@link EntryValues} of one entry. */
final class EntryHeap {
  private final EntryValues values;
  private final LiveProgram program;
  private final String site;

  /** Null in a snapshot, which reads the host's elements as they are. */
  private final @Nullable Scope scope;

  /** In a snapshot, the thread that reached the loop. */
  private @Nullable Thread thread;

  /** In a snapshot, the classes whose initialisers that thread was running. */
  private Set<Class<?>> initialising = Set.of();

  /** Whether the program has moved on, so that its heap no longer has the values of this entry. */
  private boolean isPast;

  private final List<RowSnapshot> snapshots = new ArrayList<>();
  private final List<Representatives> representatives = new ArrayList<>(0);
  private final SharedCounters.Readings claims = new SharedCounters.Readings();

  EntryHeap(EntryValues values, LiveProgram program, @Nullable Scope scope, String site) {
    this.values = values;
    this.program = program;
    this.scope = scope;
    this.site = site;
  }

  /** Empty values of the same loop. */
  EntryValues newValues(LiveValues frame, @Nullable Scope other) {
    return new EntryValues(program, frame, other, site);
  }

  /** Empty values of the same entry. */
  EntryValues newValues(LiveValues frame, boolean hasMovedOn) {
    EntryValues fresh = newValues(frame, scope);
    fresh.heap.isPast = isPast || hasMovedOn;
    return fresh;
  }

  /** Makes any thread get the answers that this one would. */
  void answerForThisThread() {
    thread = Thread.currentThread();
    initialising = LiveProgram.classesBeingInitialised();
  }

  void takeOver(EntryHeap other) {
    snapshots.addAll(other.snapshots);
    claims.takeOver(other.claims);
  }

  List<RowSnapshot> snapshots() {
    return List.copyOf(snapshots);
  }

  /** The bytes of a buffer or a segment. Throws {@link Refused} if the JVM would throw for them. */
  NativeSpan span(Memory memory) {
    NativeSpan span = program.nativeMemory().spanOf(values.array(memory.root()));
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
    Object array = values.array(root);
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

  /** See {@link EntryValues#current}. */
  long current(Expr expr) {
    NodeKind nodeKind = expr.nodeKind();
    if (nodeKind instanceof NodeKind.Field field) {
      FieldReader reader = reader(field);
      Object holder = holder(expr);
      return reader.isStatic() || reader.owner().isInstance(holder) ? reader.bits(holder) : 0;
    } else if (nodeKind instanceof NodeKind.Extreme extreme) {
      return extreme(values.array(expr.operand(0)), extreme.greatest());
    } else if (nodeKind instanceof NodeKind.Claim) {
      synchronise(expr);
      return claims.read(values.reference(expr.operand(0)));
    } else if (nodeKind instanceof NodeKind.Time time) {
      if (scope != null) {
        scope.awaitKernels();
      }
      return time.inNanos() ? System.nanoTime() : System.currentTimeMillis();
    } else if (nodeKind instanceof NodeKind.Extent extent) {
      return extent(expr.operand(0), extent.path());
    } else if (nodeKind instanceof NodeKind.Item) {
      return element(values.reference(expr.operand(0)), (int) values.applyAsLong(expr.operand(1)));
    } else if (nodeKind instanceof NodeKind.Position position) {
      AccessPath path = position.path();
      return rows(expr.operand(0), path).indexOf(path.length(), values.array(expr.operand(1)));
    }
    return test(expr) ? 1 : 0;
  }

  private boolean test(Expr expr) {
    NodeKind nodeKind = expr.nodeKind();
    if (nodeKind instanceof NodeKind.Same) {
      return values.reference(expr.operand(0)) == values.reference(expr.operand(1));
    } else if (nodeKind instanceof NodeKind.Is is) {
      Object object = values.reference(expr.operand(0));
      Class<?> type = LoadedClass.of(is.type());
      return type.isInstance(object)
          && (!is.exactly() || values.array(expr.operand(0)).getClass() == type);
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
      return values.reference(values.chosen(expr));
    } else if (nodeKind instanceof NodeKind.Item) {
      requirePresent();
      long index = values.applyAsLong(expr.operand(1));
      return values.reference(expr.operand(0)) instanceof Object[] array
              && index >= 0
              && index < array.length
          ? array[(int) index]
          : null;
    } else if (nodeKind instanceof NodeKind.Contents || nodeKind instanceof NodeKind.Prefix) {
      return values.reference(expr.operand(0));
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
    Object array = values.array(root);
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
    return field.operands().isEmpty() ? null : values.reference(field.operand(0));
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
    Object array = values.reference(root);
    if (array == null) {
      return 0;
    }
    if (path.length() > 0) {
      return rows(root, path).extent(path.length());
    }
    int length = HostElements.length(array);
    return root.nodeKind() instanceof NodeKind.Prefix
        ? (int) Math.min(length, values.applyAsLong(root.operand(1)))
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
