package dev.updraft.backend.tornado;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads a second, private instance of one TornadoVM driver. An application that uses TornadoVM
 * shares no class, option or native variable with it.
 */
final class SdkLoader extends URLClassLoader {
  private final Flavor flavor;
  private final Path library;

  /** A JVM lets only one loader have a library file, so this one takes a copy. */
  SdkLoader(Sdk sdk, Flavor flavor) throws IOException {
    super("updraft-" + flavor.library(), urls(sdk), getPlatformClassLoader());
    this.flavor = flavor;
    Path original = sdk.library(flavor);
    library = Files.createTempDirectory("updraft").resolve(original.getFileName());
    Files.copy(original, library);
  }

  /** Windows keeps a loaded library's file, where other systems let it go at once. */
  void removeCopy() {
    library.toFile().delete();
    library.resolveSibling("").toFile().delete();
  }

  /** The parent would answer with the application's classes, if those are on the module path. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      boolean own = findResource(name.replace('.', '/') + ".class") != null;
      return own ? findClass(name) : super.loadClass(name, resolve);
    }
  }

  @Override
  protected @Nullable String findLibrary(String name) {
    return name.equals(flavor.library()) ? library.toAbsolutePath().toString() : null;
  }

  private static URL[] urls(Sdk sdk) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : sdk.jars()) {
      urls.add(jar.toUri().toURL());
    }
    return urls.toArray(URL[]::new);
  }
}
