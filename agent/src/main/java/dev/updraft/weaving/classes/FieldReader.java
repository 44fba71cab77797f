package dev.updraft.weaving.classes;

import dev.updraft.ir.Kind;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Reads one field, whatever its visibility. A class has one reader for each field. Reading a static
 * field does not initialise its {@link #owner}, so ask {@link Classes#initialised} first.
 */
public final class FieldReader {
  private final Class<?> owner;
  private final String name;
  private final @Nullable String captured;
  private final Class<?> type;
  private final int access;
  private final Kind kind;
  private final MethodHandle getter;
  private final MethodHandles.Lookup trusted;
  private volatile @Nullable MethodHandle setter;
  private volatile @Nullable RawField raw;

  FieldReader(
      MethodHandles.Lookup trusted,
      Class<?> owner,
      String name,
      @Nullable String captured,
      Class<?> type,
      int access)
      throws ReflectiveOperationException {
    this.trusted = trusted;
    this.owner = owner;
    this.name = name;
    this.captured = captured;
    this.type = type;
    this.access = access;
    this.kind = Kind.ofDescriptor(type.isPrimitive() ? type.descriptorString().charAt(0) : 'L');
    MethodHandle exact;
    if (isStatic()) {
      MethodHandle plain = trusted.findStaticGetter(owner, name, type);
      // The analysis thread may read the field while the program's thread is still in the
      // initialiser, and must not wait for it.
      exact =
          MethodHandles.dropArguments(
              JdkInternals.fullyInitialised(owner)
                  ? plain
                  : JdkInternals.withoutInitialising(plain),
              0,
              Object.class);
    } else {
      exact = trusted.findGetter(owner, name, type);
    }
    Class<?> carrier =
        switch (kind) {
          case REF -> Object.class;
          case BOOL, INT -> int.class;
          case LONG, FLOAT, DOUBLE -> type;
        };
    this.getter =
        MethodHandles.explicitCastArguments(exact, MethodType.methodType(carrier, Object.class));
  }

  /** The class that declares the field. */
  public Class<?> owner() {
    return owner;
  }

  public String name() {
    return name;
  }

  /** Its name for messages. A lambda's field goes by the variable that it has captured. */
  public String sourceName() {
    return captured == null ? name : captured;
  }

  public boolean isCaptured() {
    return captured != null;
  }

  public Class<?> type() {
    return type;
  }

  public Kind kind() {
    return kind;
  }

  public boolean isStatic() {
    return (access & Opcodes.ACC_STATIC) != 0;
  }

  public boolean isFinal() {
    return (access & Opcodes.ACC_FINAL) != 0;
  }

  public boolean isVolatile() {
    return (access & Opcodes.ACC_VOLATILE) != 0;
  }

  /** Reads a number, encoded as {@link Kind} says. A static field ignores {@code holder}. */
  public long bits(@Nullable Object holder) {
    try {
      return switch (kind) {
        case BOOL, INT -> (int) getter.invokeExact(holder);
        case LONG -> (long) getter.invokeExact(holder);
        case FLOAT -> Float.floatToRawIntBits((float) getter.invokeExact(holder));
        case DOUBLE -> Double.doubleToRawLongBits((double) getter.invokeExact(holder));
        case REF -> throw new IllegalStateException(this + " is not a number");
      };
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  /** Stores a number, encoded as {@link Kind} says, to a field that is not final. */
  public void setBits(@Nullable Object holder, long bits) {
    try {
      MethodHandle store = setter;
      if (store == null) {
        store =
            isStatic()
                ? MethodHandles.dropArguments(
                    trusted.findStaticSetter(owner, name, type), 0, Object.class)
                : trusted.findSetter(owner, name, type);
        Class<?> carrier = getter.type().returnType();
        store =
            MethodHandles.explicitCastArguments(
                store, MethodType.methodType(void.class, Object.class, carrier));
        setter = store;
      }
      switch (kind) {
        case LONG -> store.invokeExact(holder, bits);
        case FLOAT -> store.invokeExact(holder, Float.intBitsToFloat((int) bits));
        case DOUBLE -> store.invokeExact(holder, Double.longBitsToDouble(bits));
        default -> store.invokeExact(holder, (int) bits);
      }
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  /** Fast access to an instance field in many objects. */
  public RawField raw() {
    RawField known = raw;
    if (known == null) {
      known = new RawField(owner, name, type);
      raw = known;
    }
    return known;
  }

  /** Reads an object or an array. A static field ignores {@code holder}. */
  public @Nullable Object reference(@Nullable Object holder) {
    try {
      return (Object) getter.invokeExact(holder);
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  @Override
  public String toString() {
    return owner.getName() + "#" + name;
  }
}
