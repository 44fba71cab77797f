package dev.updraft.boot;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.module.ModuleDescriptor;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Set;

/**
 * Fits the isolated loader into the JVM, once. What it takes of the JDK's internals is exported to
 * that loader alone, never to the application.
 */
public final class Jvm {
  private static final String ACCESS = "jdk.internal.access";
  private static final String JOCL = "org.jocl";
  private static final int FIRST_RELEASE_THAT_WARNS_OF_JNI = 24;

  private static boolean prepared;

  private final Class<?> accessType;
  private final Object access;

  private Jvm() throws ReflectiveOperationException {
    accessType = Class.forName(ACCESS + ".JavaLangAccess");
    access = Class.forName(ACCESS + ".SharedSecrets").getMethod("getJavaLangAccess").invoke(null);
  }

  /** Must run before any class of JOCL is used. */
  public static synchronized void prepare(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    if (prepared) {
      return;
    }
    Set<Module> agent = Set.of(Jvm.class.getModule());
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of(ACCESS, agent, "jdk.internal.misc", agent),
        Map.of(),
        Set.of(),
        Map.of());
    if (Runtime.version().feature() >= FIRST_RELEASE_THAT_WARNS_OF_JNI) {
      new Jvm().allowJoclNativeAccess(instrumentation);
    }
    prepared = true;
  }

  /** The agent's own jar. */
  public static File jar() throws IOException {
    try {
      return new File(Jvm.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  /** All unnamed modules share one permission, so JOCL becomes a module to get one of its own. */
  private void allowJoclNativeAccess(Instrumentation instrumentation)
      throws ReflectiveOperationException {
    ModuleDescriptor descriptor =
        ModuleDescriptor.newOpenModule(JOCL).packages(Set.of(JOCL)).build();
    Module module =
        (Module)
            accessType
                .getMethod("defineModule", ClassLoader.class, ModuleDescriptor.class, URI.class)
                .invoke(access, Jvm.class.getClassLoader(), descriptor, null);
    instrumentation.redefineModule(
        module, ModuleLayer.boot().modules(), Map.of(), Map.of(), Set.of(), Map.of());
    accessType.getMethod("addEnableNativeAccess", Module.class).invoke(access, module);
  }
}
