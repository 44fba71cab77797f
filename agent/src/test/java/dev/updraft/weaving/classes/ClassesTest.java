package dev.updraft.weaving.classes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.Serializable;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;

class ClassesTest {
  private static final Classes CLASSES = Classes.withoutAgent();

  interface Shape {
    default int sides() {
      return 0;
    }
  }

  interface Square extends Shape {
    @Override
    default int sides() {
      return 4;
    }
  }

  static class Base implements Shape {
    private final byte small = -3;
    private final float weight = -1.5f;
    private final boolean flag = true;
    private final float[] data = {1};

    private int hidden() {
      return 1;
    }
  }

  static class Tile extends Base implements Square {
    int hidden() {
      return 2;
    }
  }

  static class Lazy {
    static final boolean SAW_ITSELF = CLASSES.initialised(Lazy.class);
  }

  @Test
  void aVirtualCallFindsTheMostSpecificDefault() {
    assertEquals(
        Square.class,
        CLASSES.resolveVirtual(Tile.class, Shape.class, "sides", "()I").orElseThrow().owner());
  }

  @Test
  void aPrivateMethodIsNotOverridden() {
    assertEquals(
        Base.class,
        CLASSES.resolveVirtual(Tile.class, Base.class, "hidden", "()I").orElseThrow().owner());
  }

  @Test
  void privateAndInheritedFieldsAreRead() {
    Base tile = new Tile();
    assertEquals(-3, CLASSES.field(Tile.class, "small", "B").orElseThrow().bits(tile));
    assertEquals(1, CLASSES.field(Tile.class, "flag", "Z").orElseThrow().bits(tile));
    assertEquals(
        Float.floatToRawIntBits(-1.5f),
        CLASSES.field(Tile.class, "weight", "F").orElseThrow().bits(tile));
    assertSame(tile.data, CLASSES.field(Tile.class, "data", "[F").orElseThrow().reference(tile));
  }

  @Test
  void lookingAtAClassDoesNotInitialiseIt() {
    Class<?> lazy = CLASSES.find(getClass(), Type.getInternalName(Lazy.class)).orElseThrow();
    assertTrue(CLASSES.field(lazy, "SAW_ITSELF", "Z").isPresent());
    assertFalse(CLASSES.initialised(lazy));
    assertTrue(Lazy.SAW_ITSELF);
    assertTrue(CLASSES.fullyInitialised(lazy));
  }

  @Test
  void aLambdaIsMappedToItsBodyAndCaptures() {
    int[] table = {7};
    int shift = table.length + 1;
    IntUnaryOperator function = (IntUnaryOperator & Serializable) i -> table[i] + shift;
    Lambda lambda = CLASSES.lambda(function.getClass()).orElseThrow();
    assertEquals("applyAsInt", lambda.methodName());
    assertEquals(Opcodes.H_INVOKESTATIC, lambda.referenceKind());
    assertEquals("([III)I", lambda.descriptor());
    assertSame(table, lambda.captures().get(0).reference(function));
    assertEquals(2, lambda.captures().get(1).bits(function));
  }

  @Test
  void aMethodReferenceHasCodeThatWidensAndForwards() {
    IntToDoubleFunction root = Math::sqrt;
    MethodCode code =
        CLASSES
            .resolveVirtual(root.getClass(), IntToDoubleFunction.class, "applyAsDouble", "(I)D")
            .orElseThrow();
    assertEquals(
        List.of(Opcodes.ILOAD, Opcodes.I2D, Opcodes.INVOKESTATIC, Opcodes.DRETURN),
        Stream.of(code.method().instructions.toArray()).map(AbstractInsnNode::getOpcode).toList());
  }

  @Test
  void theJvmHandsOutCodeWithoutRedefiningIt() {
    try (Classes live = Classes.of(ByteBuddyAgent.install())) {
      assertTrue(live.code(Math.class, "floorMod", "(II)I").orElseThrow().hasBody());
      assertTrue(live.code(Square.class, "sides", "()I").orElseThrow().hasBody());
      assertTrue(live.resolve(Tile.class, "hashCode", "()I").isPresent());
      assertEquals(
          DoubleUnaryOperator.class,
          live.lambda(DoubleUnaryOperator.identity().getClass()).orElseThrow().owner());
      assertEquals(0, live.generation());
    }
  }
}
