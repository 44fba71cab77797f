package dev.updraft.tools.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.config.ConfigReader;
import dev.updraft.ir.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

class ScanTest {
  private static final OffloadCheck ALL = (flow, loop) -> Optional.empty();

  @TempDir Path folder;

  private final List<String> messages = new ArrayList<>();

  static final class Loops {
    static void flat(int[] a) {
      for (int i = 0; i < a.length; i++) {
        a[i]++;
      }
    }

    static void nested(int[][] a, String unused) {
      for (int i = 0; i < a.length; i++) {
        for (int j = 0; j < a.length; j++) {
          a[i][j]++;
        }
      }
    }
  }

  @Test
  void withoutAProfileTheDeepestNestComesFirst() throws IOException {
    Path jar = write("app.jar", jar(Map.of("p/A.class", loopsNamed("p/A"))));

    assertEquals(List.of("p.A#nested(int[][], String)", "p.A#flat(int[])"), marked(jar, ALL));
  }

  @Test
  void aLoopWithinOneThatStaysCounts() throws IOException {
    Path jar = write("app.jar", jar(Map.of("p/A.class", loopsNamed("p/A"))));
    OffloadCheck onlyInner =
        (flow, loop) ->
            Optional.of(new OffloadCheck.Obstacle(new Refusal(Refusal.SEQ, ""), true))
                .filter(obstacle -> loop.parent() == null);

    assertEquals(List.of("p.A#nested(int[][], String)"), marked(jar, onlyInner));
  }

  @Test
  void findsClassesWhereverAnApplicationKeepsThem() throws IOException {
    byte[] manifest =
        "Manifest-Version: 1.0\nClass-Path: my%20lib/c.jar gone.jar\n".getBytes(UTF_8);
    Path boot =
        write(
            "boot.jar",
            jar(
                Map.of(
                    "META-INF/MANIFEST.MF", manifest,
                    "BOOT-INF/classes/p/A.class", loopsNamed("p/A"),
                    "BOOT-INF/lib/b.jar", jar(Map.of("B.class", loopsNamed("B"))))));
    write("my lib/c.jar", jar(Map.of("C.class", loopsNamed("C"))));
    write("lib/d.jar", jar(Map.of("D.class", loopsNamed("D"), "B.class", loopsNamed("B"))));
    write("classes/p/E.class", loopsNamed("p/E"));
    String path =
        String.join(File.pathSeparator, boot + "", folder + "/lib/*", folder + "/classes");

    assertEquals(
        List.of("B", "C", "D", "p.A", "p.E"),
        marked(path, ALL).stream().limit(5).map(name -> name.split("#")[0]).toList());
    assertEquals(List.of("marked 10 methods after reading 5 classes"), messages);
  }

  @Test
  void leavesNoUnpackedFileBehind() throws IOException {
    Path boot = write("boot.jar", jar(Map.of("BOOT-INF/classes/A.class", loopsNamed("A"))));
    Path unpacked;
    try (ClassPath path = new ClassPath(boot.toString())) {
      unpacked = path.entries().get(0);
      assertTrue(Files.exists(unpacked));
    }
    assertFalse(Files.exists(unpacked));
  }

  @Test
  void aDamagedClassIsAWarningAndAStrangeNameStaysOutOfTheConfig() throws IOException {
    String strange = "A'\nlog: x\n#";
    Path jar =
        write(
            "app.jar",
            jar(
                Map.of(
                    "Damaged.class", new byte[] {1, 2}, strange + ".class", loopsNamed(strange))));

    assertEquals(List.of(), marked(jar, ALL));
    assertTrue(messages.get(0).startsWith("warning: 1 class could not be read, the first Damaged"));
  }

  @Test
  void namesWhatIsNoClassPathOrNoRecording() throws IOException {
    Path text = write("notes.txt", "notes".getBytes(UTF_8));

    assertTrue(failure(text).contains("notes.txt is neither a folder nor a whole jar"));
    assertTrue(failure(folder).contains("holds no class"));
    String problem = assertThrows(IOException.class, () -> new JfrProfile(text)).getMessage();
    assertTrue(problem.contains("notes.txt is not a finished JFR recording"), problem);
  }

  @Test
  void progressIsShownEveryFewSeconds() {
    AtomicLong clock = new AtomicLong();
    ScanProgress progress =
        new ScanProgress(7, messages::add, () -> clock.getAndAdd(1_000_000_000));
    for (int i = 0; i < 7; i++) {
      progress.advance();
    }
    assertEquals(List.of("scanned 3 of 7 classes", "scanned 6 of 7 classes"), messages);
  }

  private List<String> marked(Object classPath, OffloadCheck judge) throws IOException {
    StringWriter config = new StringWriter();
    try (ClassPath path = new ClassPath(classPath.toString())) {
      Scan scan = new Scan(new ClassWalk(path.entries(), messages::add), judge, null);
      messages.add(scan.writeConfig(20, new PrintWriter(config)));
    }
    return ConfigReader.parse(config.toString()).offload().stream()
        .map(rule -> rule.method().toString())
        .toList();
  }

  private String failure(Path classPath) {
    return assertThrows(IOException.class, () -> marked(classPath, ALL)).getMessage();
  }

  private Path write(String name, byte[] bytes) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.write(folder.resolve(name), bytes);
  }

  private static byte[] loopsNamed(String name) throws IOException {
    ClassNode type = new ClassNode();
    try (InputStream in = Loops.class.getResourceAsStream("ScanTest$Loops.class")) {
      new ClassReader(in).accept(type, 0);
    }
    type.name = name;
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }

  private static byte[] jar(Map<String, byte[]> entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream jar = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        jar.putNextEntry(new ZipEntry(entry.getKey()));
        jar.write(entry.getValue());
      }
    }
    return bytes.toByteArray();
  }
}
