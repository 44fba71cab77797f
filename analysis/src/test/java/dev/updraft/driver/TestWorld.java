package dev.updraft.driver;

import dev.updraft.flow.MethodFlow;
import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Expr;
import dev.updraft.ir.ExprInterpreter;
import dev.updraft.ir.Kind;
import dev.updraft.ir.NodeKind;
import dev.updraft.ir.Refusal;
import dev.updraft.ir.Refused;
import dev.updraft.lift.World;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * A {@link World} over the compiled classes of the tests and real objects, read by reflection. The
 * objects are the arguments of a static method, and its other locals are 0.
 */
public final class TestWorld extends ExprInterpreter implements World {
  private record TestClass(Class<?> type) implements NodeKind.ClassRef {
    @Override
    public String name() {
      return type.getName();
    }
  }

  private record TestField(Field field) implements NodeKind.Member {
    @Override
    public String name() {
      return field.getName();
    }

    @Override
    public Kind kind() {
      return Kind.ofDescriptor(descriptor().charAt(0));
    }

    @Override
    public String descriptor() {
      return Type.getDescriptor(field.getType());
    }

    @Override
    public boolean isFinal() {
      return Modifier.isFinal(field.getModifiers());
    }

    @Override
    public boolean isVolatile() {
      return Modifier.isVolatile(field.getModifiers());
    }
  }

  private final Map<Integer, Object> locals = new HashMap<>();
  private final Map<Class<?>, ClassNode> declarations = new HashMap<>();
  private final Map<MethodNode, Method> methods = new HashMap<>();
  private final List<Expr> firstNames = new ArrayList<>();

  public TestWorld(Object... arguments) {
    int slot = 0;
    for (Object argument : arguments) {
      locals.put(slot, argument);
      slot += argument instanceof Long || argument instanceof Double ? 2 : 1;
    }
  }

  /** The method of a class that has this name. */
  public Method method(Class<?> owner, String name) {
    return declared(owner, name, "").orElseThrow();
  }

  @Override
  public OptionalLong value(Expr known) {
    return OptionalLong.of(applyAsLong(known));
  }

  @Override
  public OptionalLong branch(Expr known) {
    return value(known);
  }

  @Override
  public Optional<ToLongFunction<Expr>> sample() {
    return Optional.of(this);
  }

  @Override
  public void readInOrder(Expr known, boolean inInnerLoop) {
    // No other thread changes a test's objects, so the order of reads cannot matter.
  }

  @Override
  public Optional<NodeKind.ClassRef> classOf(Expr reference) {
    return Optional.of(new TestClass(object(reference).getClass()));
  }

  @Override
  public Expr firstName(Expr array) {
    firstNames.add(array);
    return firstNames.stream()
        .filter(name -> name.pool() == array.pool() && object(name) == object(array))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public NodeKind.ClassRef find(NodeKind.ClassRef from, String internalName) {
    try {
      return new TestClass(Class.forName(internalName.replace('/', '.')));
    } catch (ClassNotFoundException e) {
      throw new Refused(Refusal.CALL, internalName + " cannot be found");
    }
  }

  @Override
  public boolean isSubtype(NodeKind.ClassRef type, NodeKind.ClassRef supertype) {
    return typeOf(supertype).isAssignableFrom(typeOf(type));
  }

  @Override
  public void requireInitialised(NodeKind.ClassRef type) {
    // Each class is initialised as it is found.
  }

  @Override
  public Method callee(NodeKind.ClassRef from, MethodInsnNode call, NodeKind.ClassRef receiver) {
    Class<?> start = typeOf(receiver != null ? receiver : find(from, call.owner));
    for (Class<?> type = start; type != null; type = type.getSuperclass()) {
      Optional<Method> found = declared(type, call.name, call.desc);
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new Refused(Refusal.CALL, call.name + " has no code");
  }

  @Override
  public NodeKind.Member field(NodeKind.ClassRef from, FieldInsnNode access) {
    return fields(find(from, access.owner))
        .filter(member -> member.name().equals(access.name))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public List<NodeKind.Member> instanceFields(NodeKind.ClassRef type) {
    return fields(type)
        .filter(member -> !Modifier.isStatic(member.field().getModifiers()))
        .map(NodeKind.Member.class::cast)
        .toList();
  }

  @Override
  public List<NodeKind.Member> staticFields(NodeKind.ClassRef type) {
    return fields(type)
        .filter(member -> Modifier.isStatic(member.field().getModifiers()))
        .map(NodeKind.Member.class::cast)
        .toList();
  }

  @Override
  protected long input(Expr expr) {
    Object value = object(expr);
    if (value instanceof Float number) {
      return Arithmetic.bits(number.floatValue());
    } else if (value instanceof Double number) {
      return Arithmetic.bits(number.doubleValue());
    } else if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    } else if (value instanceof Character letter) {
      return letter;
    }
    return value == null ? 0 : ((Number) value).longValue();
  }

  /** The value of a node that reads the program's state; a number is boxed. */
  private Object object(Expr expr) {
    NodeKind node = expr.nodeKind();
    if (node instanceof NodeKind.Local local) {
      return locals.get(local.slot());
    } else if (expr.isChoice()) {
      return object(chosen(expr));
    } else if (node instanceof NodeKind.Field field) {
      return read(field.member(), expr.operands().isEmpty() ? null : object(expr.operand(0)));
    } else if (expr.isConstant()) {
      return null;
    }
    Object first = object(expr.operand(0));
    if (node instanceof NodeKind.Item) {
      return Array.get(first, (int) applyAsLong(expr.operand(1)));
    } else if (node instanceof NodeKind.Same) {
      return first == object(expr.operand(1));
    } else if (node instanceof NodeKind.Is is) {
      return typeOf(is.type()).isInstance(first);
    } else if (node instanceof NodeKind.Position position) {
      return below(first, position.path()).toList().indexOf(object(expr.operand(1)));
    } else if (node instanceof NodeKind.Extent extent) {
      return Math.max(0, below(first, extent.path()).mapToInt(TestWorld::length).max().orElse(0));
    } else if (node instanceof NodeKind.Regular regular) {
      List<Integer> lengths =
          below(first, regular.path()).map(TestWorld::length).distinct().toList();
      return lengths.size() <= 1 && !lengths.contains(-1);
    } else if (node instanceof NodeKind.Representative representative) {
      List<Object> objects = below(first, representative.path()).filter(Objects::nonNull).toList();
      Map<Class<?>, Object> firsts = new LinkedHashMap<>();
      objects.forEach(one -> firsts.putIfAbsent(one.getClass(), one));
      return firsts.values().stream().skip(representative.index()).findFirst().orElse(null);
    } else if (node instanceof NodeKind.Extreme extreme) {
      IntStream all = IntStream.range(0, length(first)).map(i -> Array.getInt(first, i));
      return (extreme.greatest() ? all.max() : all.min()).orElse(0);
    } else if (node instanceof NodeKind.Repeats repeats) {
      return members(first, repeats.path()).size()
          < below(first, repeats.path()).filter(Objects::nonNull).count();
    } else if (node instanceof NodeKind.Shares shares) {
      return !Collections.disjoint(
          members(first, shares.first()), members(object(expr.operand(1)), shares.second()));
    }
    throw new IllegalArgumentException("the test world has no value for " + expr);
  }

  private static Set<Object> members(Object root, AccessPath path) {
    Set<Object> members = Collections.newSetFromMap(new IdentityHashMap<>());
    below(root, path).filter(Objects::nonNull).forEach(members::add);
    return members;
  }

  /** The references at the end of a path. A null on the way counts as one null at the end. */
  private static Stream<Object> below(Object root, AccessPath path) {
    Stream<Object> level = Stream.of(root);
    for (AccessPath.Step step : path.steps()) {
      level = level.flatMap(value -> value == null ? Stream.of(value) : children(value, step));
    }
    return level;
  }

  private static Stream<Object> children(Object value, AccessPath.Step step) {
    if (step instanceof AccessPath.Field field) {
      // An object of another class lacks the field, which counts as a null.
      boolean hasField = ((TestField) field.member()).field().getDeclaringClass().isInstance(value);
      return Stream.of(hasField ? read(field.member(), value) : (Object) null);
    }
    return Arrays.stream((Object[]) value);
  }

  private static int length(Object value) {
    return value == null ? -1 : value.getClass().isArray() ? Array.getLength(value) : 0;
  }

  private static Object read(NodeKind.Member member, Object holder) {
    Field field = ((TestField) member).field();
    try {
      field.setAccessible(true);
      return field.get(holder);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Stream<TestField> fields(NodeKind.ClassRef type) {
    return Stream.<Class<?>>iterate(typeOf(type), Objects::nonNull, Class::getSuperclass)
        .flatMap(one -> Arrays.stream(one.getDeclaredFields()))
        .map(TestField::new);
  }

  private Optional<Method> declared(Class<?> owner, String name, String descriptorPrefix) {
    ClassNode type = declarations.computeIfAbsent(owner, TestWorld::parse);
    return type.methods.stream()
        .filter(one -> one.name.equals(name) && one.desc.startsWith(descriptorPrefix))
        .filter(one -> one.instructions.size() > 0)
        .findFirst()
        .map(
            code ->
                methods.computeIfAbsent(
                    code, key -> new Method(new TestClass(owner), MethodFlow.of(type.name, code))));
  }

  private static ClassNode parse(Class<?> type) {
    try {
      ClassNode node = new ClassNode();
      new ClassReader(type.getName()).accept(node, 0);
      return node;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Class<?> typeOf(NodeKind.ClassRef reference) {
    return ((TestClass) reference).type();
  }
}
