package dev.updraft.backend.tornado;

import dev.updraft.backend.LibraryRewriter;
import dev.updraft.support.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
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
  private final TornadoBackend backend;
  private final Path folder = PrivateFiles.libraryFolder();
  private final Path library;

  /** A JVM lets only one loader have a library file, so this one takes a copy. */
  SdkLoader(Sdk sdk, TornadoBackend backend) throws IOException {
    super("updraft-" + backend.library(), urls(sdk), getPlatformClassLoader());
    this.backend = backend;
    Path original = sdk.library(backend);
    library = folder.resolve(original.getFileName());
    Files.copy(original, library);
  }

  void removeCopy() {
    PrivateFiles.delete(folder);
  }

  /** The parent would answer with the application's classes, if those are on the module path. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      URL own = findResource(name.replace('.', '/') + ".class");
      return own != null ? define(name, own) : super.loadClass(name, resolve);
    }
  }

  @Override
  protected @Nullable String findLibrary(String name) {
    return name.equals(backend.library()) ? library.toAbsolutePath().toString() : null;
  }

  private Class<?> define(String name, URL classFile) throws ClassNotFoundException {
    try (InputStream in = classFile.openStream()) {
      byte[] bytes = LibraryRewriter.rewrite(in.readAllBytes(), false);
      return defineClass(name, bytes, 0, bytes.length, SdkLoader.class.getProtectionDomain());
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private static URL[] urls(Sdk sdk) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : sdk.jars()) {
      urls.add(jar.toUri().toURL());
    }
    return urls.toArray(URL[]::new);
  }
}
