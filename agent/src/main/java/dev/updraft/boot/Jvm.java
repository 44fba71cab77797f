package dev.updraft.boot;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.module.ModuleDescriptor;
import java.net.URI;
import java.net.URISyntaxException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;

/**
 * Fits the isolated loader into the JVM, once. What it takes of the JDK's internals is exported to
 * that loader alone, never to the application.
 */
public final class Jvm {
  private static final String BRIDGE = "/dev/updraft/bridge/";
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

  /** Must run before any class of the bridge or of JOCL is used. */
  public static synchronized void prepare(Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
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
    Jvm jvm = new Jvm();
    Map<String, byte[]> bridge = readBridge();
    for (String name : List.copyOf(bridge.keySet())) {
      jvm.defineInBootstrapLoader(name, bridge);
    }
    if (Runtime.version().feature() >= FIRST_RELEASE_THAT_WARNS_OF_JNI) {
      jvm.allowJoclNativeAccess(instrumentation);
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

  private static Map<String, byte[]> readBridge() throws IOException {
    Map<String, byte[]> classes = new HashMap<>();
    try (ZipFile jar = new ZipFile(jar())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().contains(BRIDGE) && entry.getName().endsWith(".class")) {
          try (InputStream in = jar.getInputStream(entry)) {
            byte[] bytes = in.readAllBytes();
            classes.put(new ClassReader(bytes).getClassName(), bytes);
          }
        }
      }
    }
    return classes;
  }

  /** Appending a jar to that loader's path would instead turn class sharing off, with a warning. */
  private void defineInBootstrapLoader(String name, Map<String, byte[]> undefined)
      throws ReflectiveOperationException {
    byte[] bytes = undefined.remove(name);
    if (bytes == null) {
      return;
    }
    ClassReader header = new ClassReader(bytes);
    List<String> supertypes = new ArrayList<>(List.of(header.getInterfaces()));
    supertypes.add(header.getSuperName());
    for (String supertype : supertypes) {
      defineInBootstrapLoader(supertype, undefined);
    }
    accessType
        .getMethod(
            "defineClass",
            ClassLoader.class,
            String.class,
            byte[].class,
            ProtectionDomain.class,
            String.class)
        .invoke(access, null, name, bytes, null, null);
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
