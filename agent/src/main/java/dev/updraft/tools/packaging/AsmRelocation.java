package dev.updraft.tools.packaging;

import java.util.LinkedHashMap;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Moves ASM into a package of the agent. HotSpot's compiler directives know classes only by name,
 * and those for the agent's copy must not apply to one that the program has.
 */
final class AsmRelocation extends Remapper {
  private static final String FROM = "org/objectweb/asm/";
  private static final String TO = "dev/updraft/asm/";

  private AsmRelocation() {
    super(Opcodes.ASM9);
  }

  /** The files of a jar, by path, with ASM moved and with the agent's classes referring to it. */
  static Map<String, byte[]> apply(Map<String, byte[]> files) {
    Map<String, byte[]> moved = new LinkedHashMap<>();
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      String path = file.getKey().replace(FROM, TO);
      byte[] bytes = file.getValue();
      if (path.endsWith(".class") && path.contains("dev/updraft/")) {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytes).accept(new ClassRemapper(writer, new AsmRelocation()), 0);
        bytes = writer.toByteArray();
      }
      if (!path.endsWith("org/objectweb/")) {
        moved.put(path, bytes);
      }
    }
    return moved;
  }

  @Override
  public String map(String internalName) {
    return internalName.replace(FROM, TO);
  }
}
