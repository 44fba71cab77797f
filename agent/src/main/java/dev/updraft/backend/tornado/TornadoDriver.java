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
final class TornadoDriver {
  private final TornadoBackend backend;
  private final Map<DriverMethod, MethodHandle> handles = new EnumMap<>(DriverMethod.class);
  private final Field platformHandle;
  private final Constructor<?> context;
  private final ClassLoader loader;
  private @Nullable QueueCalls queueCalls;

  private TornadoDriver(TornadoBackend backend, ClassLoader loader)
      throws ReflectiveOperationException {
    this.backend = backend;
    this.loader = loader;
    for (DriverMethod call : DriverMethod.values()) {
      try {
        if (call.existsIn(backend)) {
          handles.put(call, spreading(find(call)));
        }
      } catch (NoSuchMethodException e) {
        if (!call.isOptional()) {
          throw e;
        }
      }
    }
    Class<?> platform = loader.loadClass(backend.className("Platform"));
    platformHandle = platform.getDeclaredField("oclPlatformPtr");
    platformHandle.setAccessible(true);
    context =
        loader
            .loadClass(backend.className("Context"))
            .getConstructor(platform, long.class, List.class);
  }

  /** Throws a {@link DeviceException} that says what is missing. */
  static TornadoDriver load(
      Sdk sdk, TornadoBackend backend, @Nullable Instrumentation instrumentation) {
    String subject = "the " + backend.title() + " back end of " + sdk;
    try {
      SdkLoader loader = new SdkLoader(sdk, backend);
      try {
        if (instrumentation != null) {
          NativeAccess.grant(instrumentation, loader, backend.packageName());
        }
        TornadoDriver driver = new TornadoDriver(backend, loader);
        Class.forName(backend.className("Driver"), true, loader);
        return driver;
      } finally {
        loader.removeCopy();
      }
    } catch (IOException e) {
      throw new DeviceException(subject + " could not be read: " + e, e);
    } catch (ExceptionInInitializerError e) {
      throw new DeviceException(subject + " did not start: it needs " + backend.needs(), e);
    } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException e) {
      throw new DeviceException(subject + " " + mismatch(e), e);
    }
  }

  TornadoBackend backend() {
    return backend;
  }

  boolean isCuda() {
    return backend == TornadoBackend.CUDA;
  }

  boolean has(DriverMethod call) {
    return handles.containsKey(call);
  }

  /** The first argument of an instance method is its receiver. */
  @Nullable Object call(DriverMethod call, @Nullable Object... arguments) {
    try {
      return (Object) Objects.requireNonNull(handles.get(call)).invokeExact(arguments);
    } catch (Throwable e) {
      throw failure(call, e);
    }
  }

  /** Throws a full heap or stack as it is, since that is no failure of the device. */
  static DeviceException failure(DriverMethod call, Throwable cause) {
    if (cause instanceof VirtualMachineError error) {
      throw error;
    }
    return new DeviceException("TornadoVM failed in " + call.method() + ": " + cause, cause);
  }

  /** Initialises the classes that it calls, so it is made only once a device is opened. */
  synchronized QueueCalls queueCalls() {
    try {
      if (queueCalls == null) {
        queueCalls = new QueueCalls(backend, this::initialised);
      }
      return queueCalls;
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new DeviceException("TornadoVM could not make a queue: " + e, e);
    }
  }

  Object object(DriverMethod call, @Nullable Object... arguments) {
    Object result = call(call, arguments);
    if (result == null) {
      throw new DeviceException("TornadoVM gave no answer to " + call.method());
    }
    return result;
  }

  long number(DriverMethod call, @Nullable Object... arguments) {
    return ((Number) object(call, arguments)).longValue();
  }

  List<?> list(DriverMethod call, Object... arguments) {
    return (List<?>) object(call, arguments);
  }

  /** The driver's handle in TornadoVM's object for a platform. */
  long handleOf(Object platform) {
    try {
      return platformHandle.getLong(platform);
    } catch (IllegalAccessException e) {
      throw new DeviceException("TornadoVM could not name its platform: " + e, e);
    }
  }

  /** TornadoVM's own method would make one context of all the platform's devices. */
  long createContext(Object platform, long device) {
    return number(DriverMethod.CREATE_CONTEXT, platform, handleOf(platform), new long[] {device});
  }

  /** The receiver for the methods of a context. */
  Object wrapContext(Object platform, long handle, Object device) {
    try {
      return context.newInstance(platform, handle, List.of(device));
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new DeviceException("TornadoVM could not make a context: " + e, e);
    }
  }

  private MethodHandle initialised(DriverMethod call) throws ReflectiveOperationException {
    Class.forName(call.owner(backend), true, loader);
    return find(call);
  }

  private MethodHandle find(DriverMethod call) throws ReflectiveOperationException {
    Class<?> owner = loader.loadClass(call.owner(backend));
    MethodType type = MethodType.fromMethodDescriptorString(call.descriptor(backend), loader);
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
    return "lacks something that the agent needs: " + problem;
  }
}
