package dev.updraft.weaving.rewrite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.flow.Block;
import dev.updraft.flow.MethodFlow;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.hooks.Role;
import dev.updraft.weaving.hooks.WovenMethod;
import java.lang.ref.WeakReference;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

class BlockLayoutTest {
  /** HotSpot enters a running loop where a jump leads backwards, which must be its one entry. */
  @ParameterizedTest
  @EnumSource(WeavingLevel.class)
  void aLoopWhoseTestFollowsItsBodyIsRepeatedFromItsHeader(WeavingLevel level) throws CannotWeave {
    MethodNode method = new MethodNode(Opcodes.ACC_STATIC, "fill", "([II)V", null, null);
    writeLoop(method, 2);
    method.visitInsn(Opcodes.RETURN);
    method.visitMaxs(3, 5);

    MethodFlow woven = MethodFlow.of("A", weave(method, level));

    List<Block> headers = woven.loops().stream().map(NaturalLoop::header).toList();
    int backward = 0;
    for (Block block : woven.blocks()) {
      for (Block next : block.successors()) {
        if (next.index() <= block.index()) {
          assertTrue(headers.contains(next), "a jump to block " + next.index());
          backward++;
        }
      }
    }
    assertTrue(backward >= 3);
    assertEquals(headers.size(), backward);
  }

  /** Writes a nest as ecj does. Its counters lie in the slots from this one to 4. */
  private static void writeLoop(MethodNode code, int counter) {
    Label body = new Label();
    Label test = new Label();
    code.visitInsn(Opcodes.ICONST_0);
    code.visitVarInsn(Opcodes.ISTORE, counter);
    code.visitJumpInsn(Opcodes.GOTO, test);
    code.visitLabel(body);
    if (counter < 4) {
      writeLoop(code, counter + 1);
    } else {
      code.visitVarInsn(Opcodes.ALOAD, 0);
      code.visitVarInsn(Opcodes.ILOAD, counter);
      code.visitVarInsn(Opcodes.ILOAD, 2);
      code.visitInsn(Opcodes.IASTORE);
    }
    code.visitIincInsn(counter, 1);
    code.visitLabel(test);
    code.visitVarInsn(Opcodes.ILOAD, counter);
    code.visitVarInsn(Opcodes.ILOAD, 1);
    code.visitJumpInsn(Opcodes.IF_ICMPLT, body);
  }

  private static MethodNode weave(MethodNode method, WeavingLevel level) throws CannotWeave {
    ClassNode type = new ClassNode();
    type.visit(Opcodes.V1_5, 0, "A", null, "java/lang/Object", null);
    ClassLoader loader = BlockLayoutTest.class.getClassLoader();
    WovenMethod.Source source =
        new WovenMethod.Source(
            new WeakReference<>(loader), "A", method.name, method.desc, 0, 0, false, false, null);
    new MethodWeaver(new MethodBody(type, method, source), Role.CALLEE, level, true, new BitSet())
        .weave(0, 0, false, new MarkedCalls(List.of(), new Supertypes(loader, new HashMap<>())));
    return method;
  }
}
