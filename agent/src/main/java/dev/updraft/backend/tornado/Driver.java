package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import dev.updraft.backend.NativeAccess;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One back end of an SDK, loaded. Every handle is found before any of TornadoVM's code runs. */
final class Driver {
  private final Flavor flavor;
  private final Map<Call, MethodHandle> handles = new EnumMap<>(Call.class);
  private final Field platformHandle;
  private final Constructor<?> context;
  private final ClassLoader loader;
  private @Nullable QueueCalls queueCalls;

  private Driver(Flavor flavor, ClassLoader loader) throws ReflectiveOperationException {
    this.flavor = flavor;
    this.loader = loader;
    for (Call call : Call.values()) {
      if (call.existsIn(flavor)) {
        handles.put(call, spreading(find(call)));
      }
    }
    Class<?> platform = loader.loadClass(flavor.className("Platform"));
    platformHandle = platform.getDeclaredField("oclPlatformPtr");
    platformHandle.setAccessible(true);
    context =
        loader
            .loadClass(flavor.className("Context"))
            .getConstructor(platform, long.class, List.class);
  }

  /** Throws a {@link DeviceException} that says what is missing. */
  static Driver load(Sdk sdk, Flavor flavor, @Nullable Instrumentation instrumentation) {
    String subject = "the " + flavor.title() + " back end of " + sdk;
    try {
      SdkLoader loader = new SdkLoader(sdk, flavor);
      try {
        if (instrumentation != null) {
          NativeAccess.grant(instrumentation, loader, flavor.packageName());
        }
        Driver driver = new Driver(flavor, loader);
        Class.forName(flavor.className("Driver"), true, loader);
        return driver;
      } finally {
        loader.removeCopy();
      }
    } catch (IOException e) {
      throw new DeviceException(subject + " could not be read: " + e, e);
    } catch (ExceptionInInitializerError e) {
      throw new DeviceException(subject + " did not start: it needs " + flavor.needs(), e);
    } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException e) {
      throw new DeviceException(subject + " " + mismatch(e), e);
    }
  }

  Flavor flavor() {
    return flavor;
  }

  boolean isCuda() {
    return flavor == Flavor.CUDA;
  }

  /** The first argument of an instance method is its receiver. */
  @Nullable Object call(Call call, @Nullable Object... arguments) {
    try {
      return (Object) Objects.requireNonNull(handles.get(call)).invokeExact(arguments);
    } catch (Throwable e) {
      throw failure(call, e);
    }
  }

  /** Throws a full heap or stack as it is, since that is no failure of the device. */
  static DeviceException failure(Call call, Throwable cause) {
    if (cause instanceof VirtualMachineError error) {
      throw error;
    }
    return new DeviceException("TornadoVM failed in " + call.method() + ": " + cause, cause);
  }

  /** Initialises the classes that it calls, so it is made only once a device is opened. */
  synchronized QueueCalls queueCalls() {
    try {
      if (queueCalls == null) {
        queueCalls = new QueueCalls(this::initialised);
      }
      return queueCalls;
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new DeviceException("TornadoVM could not make a queue: " + e, e);
    }
  }

  Object object(Call call, @Nullable Object... arguments) {
    Object result = call(call, arguments);
    if (result == null) {
      throw new DeviceException("TornadoVM gave no answer to " + call.method());
    }
    return result;
  }

  long number(Call call, @Nullable Object... arguments) {
    return ((Number) object(call, arguments)).longValue();
  }

  List<?> list(Call call, Object... arguments) {
    return (List<?>) object(call, arguments);
  }

  /** TornadoVM's own method would make one context of all the platform's devices. */
  long createContext(Object platform, long device) {
    try {
      long handle = platformHandle.getLong(platform);
      return number(Call.CREATE_CONTEXT, platform, handle, new long[] {device});
    } catch (IllegalAccessException e) {
      throw new DeviceException("TornadoVM could not make a context: " + e, e);
    }
  }

  /** The receiver for the methods of a context. */
  Object wrapContext(Object platform, long handle, Object device) {
    try {
      return context.newInstance(platform, handle, List.of(device));
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new DeviceException("TornadoVM could not make a context: " + e, e);
    }
  }

  private MethodHandle initialised(Call call) throws ReflectiveOperationException {
    Class.forName(call.owner(flavor), true, loader);
    return find(call);
  }

  private MethodHandle find(Call call) throws ReflectiveOperationException {
    Class<?> owner = loader.loadClass(call.owner(flavor));
    MethodType type = MethodType.fromMethodDescriptorString(call.descriptor(flavor), loader);
    MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(owner, MethodHandles.lookup());
    return call.isStatic()
        ? lookup.findStatic(owner, call.method(), type)
        : lookup.findVirtual(owner, call.method(), type);
  }

  private static MethodHandle spreading(MethodHandle handle) {
    MethodType generic = handle.type().generic();
    return handle.asType(generic).asSpreader(Object[].class, generic.parameterCount());
  }

  private static String mismatch(Throwable problem) {
    for (Throwable cause = problem; cause != null; cause = cause.getCause()) {
      if (cause instanceof UnsupportedClassVersionError) {
        return String.valueOf(cause.getMessage()).contains("--enable-preview")
            ? "needs the JVM flag --enable-preview"
            : "needs the JDK that it was built for, not JDK " + Runtime.version().feature();
      }
    }
    return "differs from the supported release, " + Sdk.SUPPORTED + ": " + problem;
  }
}
