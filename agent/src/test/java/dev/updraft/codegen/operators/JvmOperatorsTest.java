package dev.updraft.codegen.operators;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.V17;

import dev.updraft.ir.Arithmetic;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Op;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

class JvmOperatorsTest {
  @Test
  void everyOperatorAsBytecodeGivesTheBitsOfArithmetic() throws ReflectiveOperationException {
    for (Operation operation : Operation.all()) {
      if (operation.op() == Op.FROM_HALF && Runtime.version().feature() < 20) {
        // This JDK lacks the method, so no loop can have the operator.
        continue;
      }
      Method method = compile(operation);
      List<long[]> rows = Corners.rows(operation);
      long[] results = new long[rows.size()];
      for (int i = 0; i < results.length; i++) {
        Object[] arguments = new Object[operation.op().arity()];
        for (int k = 0; k < arguments.length; k++) {
          arguments[k] = box(operation.operand(k), rows.get(i)[k]);
        }
        results[i] = bits((Number) method.invoke(null, arguments));
      }
      assertEquals(List.of(), operation.differences(rows, results));
    }
  }

  private static Method compile(Operation operation) throws IllegalAccessException {
    Type[] parameters =
        IntStream.range(0, operation.op().arity())
            .mapToObj(i -> JvmOperators.type(operation.operand(i)))
            .toArray(Type[]::new);
    String descriptor = Type.getMethodDescriptor(JvmOperators.type(operation.result()), parameters);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    String name = Type.getInternalName(Operation.class) + "Code";
    writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
    int access = ACC_PUBLIC | ACC_STATIC;
    GeneratorAdapter code =
        new GeneratorAdapter(
            writer.visitMethod(access, "apply", descriptor, null, null),
            access,
            "apply",
            descriptor);
    code.loadArgs();
    JvmOperators.emit(code, operation.op(), operation.kind());
    code.returnValue();
    code.endMethod();
    Class<?> type =
        MethodHandles.lookup().defineHiddenClass(writer.toByteArray(), true).lookupClass();
    return type.getDeclaredMethods()[0];
  }

  private static Object box(Kind kind, long bits) {
    return switch (kind) {
      case LONG -> Long.valueOf(bits);
      case FLOAT -> Float.valueOf(Arithmetic.asFloat(bits));
      case DOUBLE -> Double.valueOf(Arithmetic.asDouble(bits));
      default -> Integer.valueOf((int) bits);
    };
  }

  private static long bits(Number value) {
    if (value instanceof Float single) {
      return Arithmetic.bits(single);
    }
    return value instanceof Double wide ? Arithmetic.bits(wide) : value.longValue();
  }
}
