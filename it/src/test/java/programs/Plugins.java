package programs;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the class Plugin of each folder in a loader that, as in OSGi, sees only {@code java.*}. Then
 * it says whether the loaders could be collected.
 */
public final class Plugins {
  private Plugins() {}

  private static ClassLoader load(String folder) throws Exception {
    return new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()}, null) {
      @Override
      protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = name.startsWith("java.") ? Class.forName(name) : findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
      }
    };
  }

  private static List<WeakReference<ClassLoader>> run(String[] folders) throws Exception {
    List<ClassLoader> loaders = new ArrayList<>();
    for (String folder : folders) {
      loaders.add(load(folder));
    }
    for (int round = 0; round < 2; round++) {
      for (ClassLoader loader : loaders) {
        System.out.println(loader.loadClass("Plugin").getField("WORK").get(null));
      }
    }
    return loaders.stream().map(WeakReference::new).toList();
  }

  public static void main(String[] folders) throws Exception {
    List<WeakReference<ClassLoader>> loaders = run(folders);
    for (int i = 0; i < 300 && loaders.stream().anyMatch(each -> !each.refersTo(null)); i++) {
      System.gc();
      Thread.sleep(100);
    }
    System.out.println("unloaded: " + loaders.stream().allMatch(each -> each.refersTo(null)));
  }
}
