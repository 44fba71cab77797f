package dev.updraft.execution.live;

import dev.updraft.flow.MethodFlow;
import dev.updraft.ir.Definition;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Op;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.World;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.FieldReader;
import dev.updraft.weaving.classes.MethodCode;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Answers the lifter from loaded classes and one entry's values, and records each answer as an
 * assumption.
 */
public final class LiveWorld implements World {
  /** The JDK's text and I/O classes can never be lifted, and trying would take long. */
  private static final List<String> NEVER_LIFTED =
      List.of("java/io/", "java/lang/StringB", "java/text/");

  private final Classes classes;
  private final StrictDefinitions definitions;
  private final @Nullable EntryValues values;
  private final boolean settlesBranches;
  private final Assumptions assumptions = new Assumptions();
  private final Map<MethodCode, Method> methods = new HashMap<>();
  private final Map<Expr, Expr> firstNames = new LinkedHashMap<>();
  private boolean particular;
  private boolean polls;
  private boolean pollsInInnerLoop;
  private boolean hasParallelStream;
  private boolean hasVectors;

  /**
   * Makes a world for one attempt to plan a loop.
   *
   * @param values null if no program is running
   * @param settlesBranches whether a plan is to hold only the side of a branch that this entry
   *     takes
   */
  public LiveWorld(LiveProgram program, @Nullable EntryValues values, boolean settlesBranches) {

    this.classes = program.classes;
    this.definitions = program.definitions;
    this.values = values;
    this.settlesBranches = settlesBranches;
  }

  public Assumptions assumptions() {
    return assumptions;
  }

  /** Whether other values might have led to another verdict. */
  public boolean isParticular() {
    return particular;
  }

  /** Whether the loop reads a volatile field, by which another thread may want to stop it. */
  public boolean polls() {
    return polls;
  }

  public boolean pollsInInnerLoop() {
    return pollsInInnerLoop;
  }

  public boolean hasParallelStream() {
    return hasParallelStream;
  }

  public boolean hasVectors() {
    return hasVectors;
  }

  @Override
  public void usesVectors() {
    hasVectors = true;
  }

  @Override
  public void usesOtherThreads() {
    hasParallelStream = true;
  }

  @Override
  public OptionalLong value(Expr known) {
    if (values == null) {
      return OptionalLong.empty();
    }
    long value = assumptions.assume(known, values);
    boolean usual =
        (known.nodeKind() instanceof NodeKind.Same && value == 0)
            || (known.nodeKind() instanceof NodeKind.Regular && value == 1);
    particular |= !usual;
    return OptionalLong.of(value);
  }

  @Override
  public OptionalLong branch(Expr known) {
    boolean ofReferences = known.operands().stream().anyMatch(part -> part.kind() == Kind.REF);
    particular = true;
    return settlesBranches || ofReferences ? value(known) : OptionalLong.empty();
  }

  @Override
  public Optional<ToLongFunction<Expr>> sample() {
    return Optional.ofNullable(values);
  }

  @Override
  public void readInOrder(Expr known, boolean inInnerLoop) {
    polls = true;
    pollsInInnerLoop |= inInnerLoop;
    assumptions.read(known);
  }

  @Override
  public Optional<NodeKind.ClassRef> classOf(Expr reference) {
    if (values == null) {
      return Optional.empty();
    }
    LoadedClass type = new LoadedClass(values.array(reference).getClass());
    assumptions.assume(
        reference.pool().make(new NodeKind.Is(type, true), Kind.BOOL, List.of(reference)), values);
    particular |= !type.type().isArray();
    return Optional.of(type);
  }

  @Override
  public Expr firstName(Expr array) {
    Expr first = firstNames.get(array);
    if (first == null) {
      first = array;
      for (Expr other : new LinkedHashSet<>(firstNames.values())) {
        // Each attempt has a pool of its own, in which no other's expression equals anything.
        if (values != null
            && other.pool().equals(array.pool())
            && values.array(other).getClass() == values.array(array).getClass()
            && value(array.equalTo(other)).orElseThrow() != 0) {
          first = other;
          break;
        }
      }
      firstNames.put(array, first);
    }
    return first;
  }

  @Override
  public NodeKind.ClassRef find(NodeKind.ClassRef from, String internalName) {
    if (NEVER_LIFTED.stream().anyMatch(internalName::startsWith)) {
      throw new Refused(Refusal.CALL, "it uses " + internalName.replace('/', '.'));
    }
    return new LoadedClass(
        classes.find(LoadedClass.of(from), internalName).orElseThrow(() -> missing(internalName)));
  }

  @Override
  public boolean isSubtype(NodeKind.ClassRef type, NodeKind.ClassRef supertype) {
    return LoadedClass.of(supertype).isAssignableFrom(LoadedClass.of(type));
  }

  @Override
  public void requireInitialised(NodeKind.ClassRef type) {
    if (values != null && !classes.fullyInitialised(LoadedClass.of(type))) {
      Expr ready = new Exprs().make(new NodeKind.Initialised(type), Kind.BOOL, List.of());
      if (value(ready).orElseThrow() == 0) {
        throw new Refused(Refusal.NOT_INITIALISED, type.name() + " has not been initialised yet");
      }
    }
  }

  @Override
  public void requireUnaltered(NodeKind.ClassRef from, String internalName) {
    NodeKind.ClassRef type = find(from, internalName);
    if (classes.isAltered(LoadedClass.of(type))) {
      throw new Refused(Refusal.CALL, "another agent has changed " + type.name());
    }
  }

  @Override
  public Optional<Supplier<Definition>> definition(Op op) {
    return definitions.of(op);
  }

  @Override
  public Method callee(
      NodeKind.ClassRef from, MethodInsnNode call, NodeKind.@Nullable ClassRef receiver) {
    Class<?> owner = LoadedClass.of(find(from, call.owner));
    Optional<MethodCode> found;
    if (receiver != null) {
      found = classes.resolveVirtual(LoadedClass.of(receiver), owner, call.name, call.desc);
    } else if (call.getOpcode() == Opcodes.INVOKESPECIAL) {
      found = classes.resolveSpecial(LoadedClass.of(from), owner, call.name, call.desc);
    } else {
      found = classes.resolve(owner, call.name, call.desc);
    }
    String name = call.owner.substring(call.owner.lastIndexOf('/') + 1) + "." + call.name;
    MethodCode code = found.orElseThrow(() -> missing(name));

    if ((code.method().access & Opcodes.ACC_ABSTRACT) != 0) {
      throw new Refused(
          Refusal.RECEIVER, "it calls " + name + ", whose code depends on the object");
    }
    if (!code.hasBody()) {
      throw new Refused(Refusal.CALL, "it calls the native method " + name);
    }
    if (code.isStatic()) {
      requireInitialised(new LoadedClass(code.owner()));
    }
    return methods.computeIfAbsent(code, LiveWorld::method);
  }

  @Override
  public NodeKind.Member field(NodeKind.ClassRef from, FieldInsnNode access) {
    FieldReader reader =
        classes
            .field(LoadedClass.of(find(from, access.owner)), access.name, access.desc)
            .orElseThrow(() -> missing(access.name));
    if (reader.isStatic()) {
      requireInitialised(new LoadedClass(reader.owner()));
    }
    return new LoadedField(reader);
  }

  @Override
  public List<NodeKind.Member> instanceFields(NodeKind.ClassRef type) {
    List<NodeKind.Member> fields = new ArrayList<>();
    for (Class<?> at = LoadedClass.of(type); at != Object.class; at = at.getSuperclass()) {
      if (classes.code(at, "finalize", "()V").isPresent()) {
        throw new Refused(Refusal.ALLOCATION, "it makes a " + type.name() + ", which is finalized");
      }
      for (FieldNode field :
          classes.declaration(at).orElseThrow(() -> missing(type.name())).fields) {
        if ((field.access & Opcodes.ACC_STATIC) == 0) {
          fields.add(
              new LoadedField(
                  classes
                      .field(at, field.name, field.desc)
                      .orElseThrow(() -> missing(field.name))));
        }
      }
    }
    return fields;
  }

  @Override
  public List<NodeKind.Member> staticFields(NodeKind.ClassRef type) {
    requireInitialised(type);
    Class<?> owner = LoadedClass.of(type);
    List<NodeKind.Member> fields = new ArrayList<>();
    for (FieldNode field :
        classes.declaration(owner).orElseThrow(() -> missing(type.name())).fields) {
      if ((field.access & Opcodes.ACC_STATIC) != 0) {
        classes.field(owner, field.name, field.desc).map(LoadedField::new).ifPresent(fields::add);
      }
    }
    return fields;
  }

  static Method method(MethodCode code) {
    return new Method(
        new LoadedClass(code.owner()),
        MethodFlow.of(Type.getInternalName(code.owner()), code.method()));
  }

  private static Refused missing(String name) {
    return new Refused(Refusal.CALL, name.replace('/', '.') + " cannot be found or read");
  }
}
