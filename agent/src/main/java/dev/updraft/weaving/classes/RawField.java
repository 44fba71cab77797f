package dev.updraft.weaving.classes;

import dev.updraft.ir.Element;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves one field of many objects to and from an array. It uses the JDK's {@code Unsafe}, which the
 * JIT turns into plain loads and stores, so every method checks its holder and its index itself.
 */
public final class RawField {
  private static final Object UNSAFE = JdkInternals.unsafe();
  private static final MethodHandle GET_BYTE = getter("Byte", byte.class);
  private static final MethodHandle GET_SHORT = getter("Short", short.class);
  private static final MethodHandle GET_INT = getter("Int", int.class);
  private static final MethodHandle GET_LONG = getter("Long", long.class);
  private static final MethodHandle PUT_BYTE = setter("Byte", byte.class);
  private static final MethodHandle PUT_SHORT = setter("Short", short.class);
  private static final MethodHandle PUT_INT = setter("Int", int.class);
  private static final MethodHandle PUT_LONG = setter("Long", long.class);
  private static final MethodHandle PUT_REFERENCE = setter("Reference", Object.class);
  private static final MethodHandle ALLOCATE =
      method("allocateInstance", Object.class, Class.class);

  private final Class<?> owner;
  private final Class<?> type;
  private final Class<?> arrayType;
  private final long offset;
  private final long firstElement;
  private final int bytes;

  /** The field must not be static. */
  RawField(Class<?> owner, String name, Class<?> type) {
    this.owner = owner;
    this.type = type;
    this.arrayType = type.arrayType();
    this.bytes =
        type.isPrimitive() ? Element.ofDescriptor(type.descriptorString().charAt(0)).bytes() : 0;
    try {
      offset =
          (long)
              method("objectFieldOffset", long.class, Class.class, String.class)
                  .invokeExact(owner, name);
      // Its result is an int in some versions of the JDK and a long in others.
      Method base = UNSAFE.getClass().getMethod("arrayBaseOffset", Class.class);
      firstElement = (long) JdkInternals.trusted().unreflect(base).invoke(UNSAFE, arrayType);
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  /** An object whose fields are all zero, made without a constructor. */
  public static Object allocate(Class<?> type) {
    try {
      return (Object) ALLOCATE.invokeExact(type);
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  /** Whether an object has this field. */
  public boolean isIn(@Nullable Object holder) {
    return owner.isInstance(holder);
  }

  /** The raw bits of a primitive field. */
  public long get(@Nullable Object holder) {
    return get(checked(holder), offset);
  }

  public void set(@Nullable Object holder, long bits) {
    put(checked(holder), offset, bits);
  }

  /** The raw bits of an element of an array of the field's type. */
  public long element(Object array, int index) {
    return get(array, offsetOf(array, index));
  }

  public void setElement(Object array, int index, long bits) {
    put(array, offsetOf(array, index), bits);
  }

  public void setReference(Object holder, @Nullable Object value) {
    Object checked = type.cast(value);
    if (type.isPrimitive()) {
      throw new IllegalStateException("not a reference field");
    }
    try {
      PUT_REFERENCE.invokeExact(checked(holder), offset, checked);
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  private Object checked(@Nullable Object holder) {
    return owner.cast(Objects.requireNonNull(holder));
  }

  private long offsetOf(Object array, int index) {
    int length = Array.getLength(arrayType.cast(array));
    return firstElement + (long) Objects.checkIndex(index, length) * bytes;
  }

  private long get(Object base, long at) {
    try {
      return switch (bytes) {
        case Byte.BYTES -> (byte) GET_BYTE.invokeExact(base, at);
        case Short.BYTES -> (short) GET_SHORT.invokeExact(base, at);
        case Integer.BYTES -> (int) GET_INT.invokeExact(base, at);
        case Long.BYTES -> (long) GET_LONG.invokeExact(base, at);
        default -> throw new IllegalStateException("not a primitive field");
      };
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  private void put(Object base, long at, long bits) {
    try {
      switch (bytes) {
        case Byte.BYTES -> PUT_BYTE.invokeExact(base, at, (byte) bits);
        case Short.BYTES -> PUT_SHORT.invokeExact(base, at, (short) bits);
        case Integer.BYTES -> PUT_INT.invokeExact(base, at, (int) bits);
        case Long.BYTES -> PUT_LONG.invokeExact(base, at, bits);
        default -> throw new IllegalStateException("not a primitive field");
      }
    } catch (Throwable e) {
      throw JdkInternals.unexpected(e);
    }
  }

  private static MethodHandle getter(String word, Class<?> type) {
    return method("get" + word, type, Object.class, long.class);
  }

  private static MethodHandle setter(String word, Class<?> type) {
    return method("put" + word, void.class, Object.class, long.class, type);
  }

  private static MethodHandle method(String name, Class<?> result, Class<?>... parameters) {
    return JdkInternals.method(UNSAFE.getClass(), name, result, parameters).bindTo(UNSAFE);
  }
}
