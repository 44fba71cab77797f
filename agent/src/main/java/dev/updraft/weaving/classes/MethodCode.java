package dev.updraft.weaving.classes;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.MethodNode;

/**
 * A method as it was before weaving, without stack map frames. The node is shared and must not be
 * changed. A later look-up gives another node once the class has been redefined, or its tree has
 * been collected. Holding on to this record keeps the method's tree on the heap.
 */
public record MethodCode(Class<?> owner, MethodNode method) {

  /** False for a native or an abstract method. */
  public boolean hasBody() {
    return method.instructions.size() > 0;
  }

  public boolean isStatic() {
    return (method.access & Opcodes.ACC_STATIC) != 0;
  }

  public boolean isSynchronized() {
    return (method.access & Opcodes.ACC_SYNCHRONIZED) != 0;
  }

  @Override
  public String toString() {
    return owner.getName() + "#" + method.name;
  }
}
