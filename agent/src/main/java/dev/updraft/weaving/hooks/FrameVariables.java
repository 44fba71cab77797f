package dev.updraft.weaving.hooks;

import dev.updraft.config.ArrayName;
import dev.updraft.config.ClassPattern;
import dev.updraft.ir.Kind;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.classes.FieldReader;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;

/** Gives the config's names the values that they have in one frame. */
final class FrameVariables {
  private final RegionFrame frame;
  private final Classes classes;

  FrameVariables(RegionFrame frame) {
    this.frame = frame;
    this.classes = frame.method.environment.classes;
  }

  /**
   * Returns the array that a name stands for, which is null if the variable has no value yet.
   *
   * @throws NoSuchElementException with the name, if it stands for nothing in this frame
   */
  @Nullable Object array(ArrayName name) {
    return name instanceof ArrayName.Member member ? member(member) : value(name.toString());
  }

  /**
   * As {@link #array}, but the holder of a field that is named by its class may also be in a field
   * of the receiver or of an argument.
   */
  @Nullable Object object(ArrayName name) {
    Object value = array(name);
    if (value != null || !(name instanceof ArrayName.Member member)) {
      return value;
    }
    for (Object outer : frame.variables().values()) {
      for (Object holder : outer == null ? List.of() : objectsIn(outer)) {
        Class<?> type = matching(member.owner(), holder.getClass());
        if (type != null) {
          return field(type, holder, member.name(), member.toString());
        }
      }
    }
    return null;
  }

  private List<Object> objectsIn(Object holder) {
    List<Object> objects = new ArrayList<>();
    for (Class<?> type = holder.getClass(); !JdkCalls.isJdk(type); type = type.getSuperclass()) {
      ClassNode declaration = classes.declaration(type).orElse(null);
      for (FieldNode field : declaration == null ? List.<FieldNode>of() : declaration.fields) {
        if ((field.access & Opcodes.ACC_STATIC) == 0 && field.desc.startsWith("L")) {
          classes
              .field(type, field.name, field.desc)
              .map(reader -> reader.reference(holder))
              .ifPresent(objects::add);
        }
      }
    }
    return objects;
  }

  /** The value of {@code n}, {@code arg2}, {@code this.width} or {@code in.length}. */
  long number(String path) {
    if (value(path) instanceof Number number) {
      return number.longValue();
    }
    throw new NoSuchElementException(path);
  }

  private @Nullable Object value(String path) {
    String[] parts = path.split("\\.", -1);
    Object value =
        frame.variables().containsKey(parts[0])
            ? frame.variables().get(parts[0])
            : field(frame.method.owner(), frame.variables().get("this"), parts[0], path);
    for (int i = 1; i < parts.length && value != null; i++) {
      value =
          value.getClass().isArray() && parts[i].equals("length")
              ? Array.getLength(value)
              : field(value.getClass(), value, parts[i], path);
    }
    return value;
  }

  /**
   * Reads a field that is named by its class: a static field, or a field of the receiver, an
   * argument or the result.
   */
  private @Nullable Object member(ArrayName.Member member) {
    for (Object holder : frame.variables().values()) {
      Class<?> type = holder == null ? null : matching(member.owner(), holder.getClass());
      if (type != null) {
        return field(type, holder, member.name(), member.toString());
      }
    }
    List<Class<?>> candidates = new ArrayList<>(List.of(frame.method.owner()));
    for (String name : member.owner().spellings()) {
      classes.findLoaded(frame.method.owner(), name).ifPresent(candidates::add);
    }
    for (Class<?> candidate : candidates) {
      Class<?> type = matching(member.owner(), candidate);
      if (type != null) {
        return field(type, null, member.name(), member.toString());
      }
    }
    throw new NoSuchElementException(member.toString());
  }

  private static @Nullable Class<?> matching(ClassPattern pattern, Class<?> start) {
    Class<?> type = start;
    while (type != null && !pattern.matches(Type.getInternalName(type))) {
      type = type.getSuperclass();
    }
    return type;
  }

  private @Nullable Object field(
      Class<?> start, @Nullable Object holder, String name, String path) {
    for (Class<?> type = start; type != null; type = type.getSuperclass()) {
      ClassNode declaration = classes.declaration(type).orElse(null);
      for (FieldNode field : declaration == null ? List.<FieldNode>of() : declaration.fields) {
        FieldReader reader =
            field.name.equals(name) ? classes.field(type, name, field.desc).orElse(null) : null;
        if (reader != null) {
          return read(reader, holder);
        }
      }
    }
    throw new NoSuchElementException(path);
  }

  private @Nullable Object read(FieldReader reader, @Nullable Object holder) {
    if (reader.isStatic() ? !classes.initialised(reader.owner()) : holder == null) {
      return null;
    }
    if (reader.kind() == Kind.REF) {
      return reader.reference(holder);
    }
    return reader.kind().isInteger() ? reader.bits(holder) : null;
  }
}
