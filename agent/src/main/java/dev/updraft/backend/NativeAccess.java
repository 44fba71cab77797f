package dev.updraft.backend;

import java.lang.instrument.Instrumentation;
import java.lang.module.ModuleDescriptor;
import java.net.URI;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Lets one package of the agent's own loaders use JNI without the JDK's warning. All unnamed
 * modules share one permission, which the application must not get, so the package becomes a
 * module.
 */
public final class NativeAccess {
  private static final String ACCESS = "jdk.internal.access";
  private static final int FIRST_RELEASE_THAT_WARNS = 24;

  private NativeAccess() {}

  /** Must run before the loader defines a class of that package. */
  public static void grant(Instrumentation instrumentation, ClassLoader loader, String packageName)
      throws ReflectiveOperationException {
    if (Runtime.version().feature() < FIRST_RELEASE_THAT_WARNS) {
      return;
    }
    Class<?> type = Class.forName(ACCESS + ".JavaLangAccess");
    Object access =
        Class.forName(ACCESS + ".SharedSecrets").getMethod("getJavaLangAccess").invoke(null);
    ModuleDescriptor descriptor =
        ModuleDescriptor.newOpenModule(packageName).packages(Set.of(packageName)).build();
    Module module =
        (Module)
            type.getMethod("defineModule", ClassLoader.class, ModuleDescriptor.class, URI.class)
                .invoke(access, loader, descriptor, null);
    Set<Module> reads = new HashSet<>(ModuleLayer.boot().modules());
    reads.add(loader.getUnnamedModule());
    instrumentation.redefineModule(module, reads, Map.of(), Map.of(), Set.of(), Map.of());
    type.getMethod("addEnableNativeAccess", Module.class).invoke(access, module);
  }
}
