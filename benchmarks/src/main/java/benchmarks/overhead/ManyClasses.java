package benchmarks.overhead;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** An application that loads many classes, and calls a marked method on too little to offload. */
final class ManyClasses {
  static final int COUNT = 10_000;

  private ManyClasses() {}

  public static void main(String[] arguments) throws ClassNotFoundException {
    Loops.saxpy(1, new float[10], new float[10]);
    for (int i = 0; i < COUNT; i++) {
      Class.forName("benchmarks.overhead." + name(i));
    }
  }

  static void writeJar(Path file) throws IOException {
    try (InputStream in = Objects.requireNonNull(Filler.class.getResourceAsStream("Filler.class"));
        ZipOutputStream jar =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      String pattern = new String(in.readAllBytes(), ISO_8859_1);
      for (int i = 0; i < COUNT; i++) {
        jar.putNextEntry(new ZipEntry("benchmarks/overhead/" + name(i) + ".class"));
        jar.write(pattern.replace("Filler", name(i)).getBytes(ISO_8859_1));
      }
    }
  }

  /** As long as "Filler", so that it can take that name's place in a class file. */
  private static String name(int index) {
    return "F" + (COUNT + index);
  }
}
