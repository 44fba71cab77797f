package dev.updraft.startup.entry;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.AllPermission;
import java.security.CodeSource;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the agent and its libraries from a folder of the agent's jar. It looks there first, since
 * the platform loader would hand out an application module's own copy of a library.
 */
final class IsolatedLoader extends ClassLoader {
  private static final String FOLDER = "META-INF/updraft/";

  private static @Nullable IsolatedLoader instance;

  static {
    registerAsParallelCapable();
  }

  /**
   * The parent is kept in a field, because asking for it at each use would need a permission under
   * a security manager.
   */
  private final ClassLoader platform = getPlatformClassLoader();

  private final ProtectionDomain domain;
  private final ZipFile jar;

  private IsolatedLoader() throws IOException {
    super("updraft", getPlatformClassLoader());
    CodeSource source = IsolatedLoader.class.getProtectionDomain().getCodeSource();
    // The program may install a security manager while the agent holds its data. Code that defines
    // classes and calls drivers cannot do with less than every permission.
    Permissions all = new Permissions();
    all.add(new AllPermission());
    domain = new ProtectionDomain(source, all);
    try {
      jar = new ZipFile(new File(source.getLocation().toURI()));
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  /** Calls a public static method of an isolated class. */
  static void call(String type, String method, Object argument, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    instance()
        .loadClass(type)
        .getMethod(method, argument.getClass(), Instrumentation.class)
        .invoke(null, argument, instrumentation);
  }

  static synchronized boolean exists() {
    return instance != null;
  }

  static synchronized IsolatedLoader instance() throws IOException {
    if (instance == null) {
      instance = new IsolatedLoader();
    }
    return instance;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    ZipEntry entry =
        name.startsWith("java.") ? null : jar.getEntry(FOLDER + name.replace('.', '/') + ".class");
    if (entry == null) {
      return platform.loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      try (InputStream in = jar.getInputStream(entry)) {
        byte[] bytes = new byte[(int) entry.getSize()];
        return defineClass(name, bytes, 0, in.readNBytes(bytes, 0, bytes.length), domain);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : super.getResource(name);
  }

  @Override
  protected @Nullable URL findResource(@Nullable String module, String name) {
    return findResource(name);
  }

  @Override
  protected @Nullable URL findResource(String name) {
    if (jar.getEntry(FOLDER + name) == null) {
      return null;
    }
    try {
      // Within the URL of a jar's entry, "!/" ends the name of the jar.
      String file = new File(jar.getName()).toURI().toString().replace("!", "%21");
      return URI.create("jar:" + file + "!/" + FOLDER + name).toURL();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Reads the open jar, which stays readable when a deployment replaces its file. */
  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    ZipEntry entry = jar.getEntry(FOLDER + name);
    try {
      return entry == null ? super.getResourceAsStream(name) : jar.getInputStream(entry);
    } catch (IOException e) {
      return null;
    }
  }
}
