package dev.updraft.weaving.rewrite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.config.Config;
import dev.updraft.config.ConfigException;
import dev.updraft.config.ConfigReader;
import dev.updraft.config.Rule;
import dev.updraft.log.Event;
import dev.updraft.log.MemoryLog;
import dev.updraft.residency.scope.Residency;
import dev.updraft.residency.scope.Scope;
import dev.updraft.residency.scope.SweepGate;
import dev.updraft.weaving.classes.Classes;
import dev.updraft.weaving.gate.Gate;
import dev.updraft.weaving.gate.LiveValues;
import dev.updraft.weaving.gate.LoopEntry;
import dev.updraft.weaving.gate.LoopSite;
import fixtures.Kernels;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The classes of the package {@code fixtures}, woven in this JVM. The outermost loop of a method
 * named {@code sweep} runs on a real device, and other loops meet the gates that a test provides.
 */
final class WovenProgram implements AutoCloseable {
  /** A gate that declines every entry. */
  static final Gate SHUT =
      new Gate() {
        @Override
        public boolean wants(long span, boolean holding) {
          return false;
        }

        @Override
        public int enter(LoopEntry entry, LiveValues values, Rule rule, Scope scope) {
          throw new AssertionError("the gate did not want the loop");
        }
      };

  final MemoryLog log = new MemoryLog();
  final List<String> launches = new CopyOnWriteArrayList<>();

  Function<LoopSite, Gate> gates = site -> SHUT;
  UnaryOperator<byte[]> compiler = UnaryOperator.identity();
  ClassLoader loader = new FixtureLoader();
  Weaving weaving;

  final SweepGate.Factory sweeps = new SweepGate.Factory();
  private final Classes classes = Classes.of(ByteBuddyAgent.install());

  /** A config that marks methods of fixtures, each followed by any lines of keys. */
  static String marking(String... methods) {
    StringBuilder yaml = new StringBuilder("when: always\noffload:\n");
    for (String method : methods) {
      yaml.append("  - method: fixtures.").append(method.replace("\n", "\n    ")).append('\n');
    }
    return yaml.toString();
  }

  /** Pads the methods of this name with no-ops, until each has about {@code size} bytes. */
  static byte[] padded(byte[] bytes, String name, int size) {
    ClassNode type = new ClassNode();
    new ClassReader(bytes).accept(type, 0);
    for (MethodNode method : type.methods) {
      CodeSizeEvaluator before = new CodeSizeEvaluator(null);
      method.instructions.accept(before);
      for (int i = before.getMinSize(); i < size && method.name.equals(name); i++) {
        method.instructions.insert(new InsnNode(Opcodes.NOP));
      }
    }
    ClassWriter writer = new ClassWriter(0);
    type.accept(writer);
    return writer.toByteArray();
  }

  WovenProgram attach(String yaml) throws ConfigException {
    Config config = ConfigReader.parse(yaml);
    Residency residency = new Residency(config, log);
    weaving =
        Weaving.install(
            seeingOnlyThisProgram(ByteBuddyAgent.install()),
            config,
            log,
            classes,
            outline -> {
              LoopSite site = outline.site().get();
              return site.flow().method().name.equals("sweep") && site.loop().parent() == null
                  ? sweeps.gate(residency, site.name(), launches)
                  : gates.apply(site);
            },
            residency);
    return this;
  }

  void detach() {
    if (weaving != null) {
      weaving.uninstall();
      weaving = null;
    }
  }

  /** The result or the exception of a static method, as text. */
  String call(Class<?> fixture, String name, Object... arguments) {
    return call(loader, fixture, name, arguments);
  }

  /** Checks that the woven program ends as a fresh copy of it does without the agent. */
  void runsLikePlain(Class<?> fixture, String name, Object... arguments) {
    String woven = call(fixture, name, arguments);
    detach();
    assertEquals(call(new FixtureLoader(), fixture, name, arguments), woven);
    assertEquals(List.of(), log.warnings());
  }

  /** In elements of four bytes. */
  void assertMoved(long up, long down) {
    assertEquals(
        List.of(up, down),
        List.of(log.bytesUploaded() / 4, log.bytesDownloaded() / 4),
        () -> "elements up and down in " + log.events(Event.Transfer.class));
  }

  /** One whole array each way, and a few single elements. */
  void assertMovedOnceAndAFew() {
    for (long bytes : List.of(log.bytesUploaded(), log.bytesDownloaded())) {
      assertEquals(Kernels.N, bytes / 4.0, 10, () -> log.events(Event.Transfer.class).toString());
    }
  }

  List<String> reasonsForDownloads() {
    return log.events("download").stream().map(each -> ((Event.Transfer) each).why()).toList();
  }

  @Override
  public void close() {
    detach();
    classes.close();
    sweeps.close();
  }

  /** The fixtures of earlier tests are still loaded. */
  private Instrumentation seeingOnlyThisProgram(Instrumentation real) {
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("getAllLoadedClasses")
                ? Arrays.stream(real.getAllLoadedClasses())
                    .filter(type -> type.getClassLoader() == loader)
                    .toArray(Class<?>[]::new)
                : method.invoke(real, arguments);
    return (Instrumentation)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Instrumentation.class}, handler);
  }

  private static String call(ClassLoader from, Class<?> fixture, String name, Object... arguments) {
    try {
      for (Method method : Class.forName(fixture.getName(), true, from).getDeclaredMethods()) {
        if (method.getName().equals(name)) {
          method.setAccessible(true);
          return text(method.invoke(null, arguments));
        }
      }
      throw new NoSuchMethodException(name);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      return e.getCause() + " at " + e.getCause().getStackTrace()[0];
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private static String text(Object result) {
    String text = Arrays.deepToString(new Object[] {result});
    return text.length() < 400 ? text.substring(1, text.length() - 1) : "#" + text.hashCode();
  }

  private final class FixtureLoader extends ClassLoader {
    FixtureLoader() {
      super(WovenProgram.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      Class<?> type =
          name.startsWith("fixtures.") ? findLoadedClass(name) : getParent().loadClass(name);
      if (type != null) {
        return type;
      }
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        if (in == null) {
          throw new ClassNotFoundException(name);
        }
        byte[] bytes = compiler.apply(in.readAllBytes());
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
