package programs;

import java.io.IOException;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Has the JVM verify every class, or every nth, of some jars, without initialising any. */
public final class LinkEveryClass {
  private LinkEveryClass() {}

  public static void main(String[] jars) throws IOException {
    int every = Integer.getInteger("every", 1);
    for (String jar : jars) {
      int seen = 0;
      int verified = 0;
      try (ZipFile file = new ZipFile(jar)) {
        for (ZipEntry entry : Collections.list(file.entries())) {
          String name = entry.getName();
          if (name.endsWith(".class") && !name.contains("-") && seen++ % every == 0) {
            verified += link(name.substring(0, name.lastIndexOf('.')).replace('/', '.')) ? 1 : 0;
          }
        }
      }
      System.out.println(jar + ": " + verified + " classes verified");
    }
  }

  private static boolean link(String name) {
    try {
      // Reflection on a class's members links it.
      Class.forName(name, false, LinkEveryClass.class.getClassLoader()).getConstructors();
      return true;
    } catch (NoClassDefFoundError | ClassNotFoundException optionalDependency) {
      return false;
    } catch (LinkageError e) {
      System.out.println(name + ": " + e);
      return false;
    }
  }
}
