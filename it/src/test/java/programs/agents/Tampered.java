package programs.agents;

import com.sun.tools.attach.VirtualMachine;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.util.Arrays;

/** Has {@link Tampering} change its loops and their callees at every awkward moment. */
public final class Tampered {
  private Tampered() {}

  interface Step {
    void run() throws Exception;
  }

  interface Shift {
    default int by() {
      return 77;
    }
  }

  static final class Gain implements Shift {
    int of(int x) {
      return x * 77 + by();
    }
  }

  static final class Callee {
    static void scale(int[] a) {
      for (int i = 0; i < a.length; i++) {
        a[i] *= 77;
      }
    }
  }

  static final class Loops {
    static void sweep(int[] a) {
      for (int i = 0; i < a.length; i++) {
        a[i] += i + 77;
      }
    }

    static void apply(int[] a, Gain gain) {
      for (int i = 0; i < a.length; i++) {
        a[i] = gain.of(a[i]);
      }
    }

    static void widen(int[] a, long[] wide) {
      for (int i = 0; i < a.length; i++) {
        wide[i] = a[i];
      }
    }

    static void solve(int[] a, long[] wide, Step between) throws Exception {
      for (int round = 0; round < 2; round++) {
        sweep(a);
        sweep(a);
        apply(a, new Gain());
        Callee.scale(a);
        widen(a, wide);
        if (round == 0) {
          between.run();
        }
      }
    }
  }

  /** An argument is the jar of the other agent, which is then attached after a first run. */
  public static void main(String[] args) throws Exception {
    Class<?>[] all = {Loops.class, Gain.class, Callee.class, Shift.class};
    if (args.length > 0) {
      show("alone", () -> {});
      VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
      self.loadAgent(args[0], "none");
      self.detach();
    }
    Instrumentation other = Tampering.instrumentation;
    Tampering counting = new Tampering(true);
    other.addTransformer(counting, true);
    show("added, but not applied", () -> {});
    show("applied under a running frame", () -> other.retransformClasses(all));
    other.removeTransformer(counting);
    show("removed, but still applied", () -> {});
    show("restored under a running frame", () -> other.retransformClasses(all));
    show("restored", () -> {});
    for (Class<?> type : all) {
      ClassDefinition changed = new ClassDefinition(type, new Tampering(false).change(file(type)));
      ClassDefinition wrong = new ClassDefinition(Step.class, file(Tampering.class));
      try {
        other.redefineClasses(changed, wrong);
      } catch (LinkageError | UnsupportedOperationException refused) {
        // This counts as a redefinition of every class.
        other.retransformClasses(Object.class);
        show("refused", () -> {});
      }
      show("redefined", () -> other.redefineClasses(changed));
    }
  }

  private static void show(String stage, Step between) throws Exception {
    int[] a = new int[3000];
    long[] wide = new long[a.length];
    Tampering.watched = a;
    Loops.solve(a, wide, between);
    System.out.println(
        stage + ": " + Arrays.hashCode(wide) + " " + Tampering.calls + " " + Tampering.seen);
  }

  private static byte[] file(Class<?> type) throws Exception {
    String name = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getResourceAsStream(name)) {
      return in.readAllBytes();
    }
  }
}
