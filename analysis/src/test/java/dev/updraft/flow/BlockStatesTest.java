package dev.updraft.flow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.ir.Kind;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/** Compares the stack heights and the kinds of live locals with those of ASM's analyser. */
class BlockStatesTest {
  @ParameterizedTest
  @ValueSource(strings = {"java/lang", "java/math", "java/util", "java/time", "sun/security/util"})
  void agreeWithAsmOnTheJdksCode(String folder) throws IOException, AnalyzerException {
    List<Path> classes;
    Path root = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("modules/java.base", folder);
    try (Stream<Path> files = Files.list(root)) {
      classes = files.filter(file -> file.toString().endsWith(".class")).toList();
    }
    int blocks = 0;
    for (Path file : classes) {
      ClassNode type = new ClassNode();
      new ClassReader(Files.readAllBytes(file)).accept(type, ClassReader.SKIP_FRAMES);
      for (MethodNode method : type.methods) {
        blocks += method.instructions.size() == 0 ? 0 : compare(type.name, method);
      }
    }
    assertTrue(blocks > 1000, "blocks: " + blocks);
  }

  private static int compare(String owner, MethodNode method) throws AnalyzerException {
    MethodFlow flow = MethodFlow.of(owner, method);
    Frame<BasicValue>[] frames = new Analyzer<>(new BasicInterpreter()).analyze(owner, method);
    for (Block block : flow.order()) {
      String where = owner + "#" + method.name + " " + block;
      Frame<BasicValue> frame = frames[flow.position(block.first())];
      int words = 0;
      for (int i = 0; i < frame.getStackSize(); i++) {
        words += frame.getStack(i).getSize();
      }
      assertEquals(words, flow.stack().at(block), where);
      for (int slot = 0; slot < method.maxLocals; slot++) {
        if (flow.isLive(block, slot)) {
          char descriptor = frame.getLocal(slot).getType().getDescriptor().charAt(0);
          assertEquals(Kind.ofDescriptor(descriptor), flow.locals().kind(block, slot), where);
        }
      }
    }
    return flow.order().size();
  }
}
