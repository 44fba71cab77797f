package programs;

import com.sun.jna.Function;
import com.sun.jna.Native;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Handles signals, and reads every handler through its own JNA before and after a loop. */
public final class SignalHandlers {
  private static final Semaphore RECEIVED = new Semaphore(0);
  private static final int SIGUSR1 = 10;
  private static final int SIGXCPU = 24;

  private SignalHandlers() {}

  public static void main(String[] arguments) throws Exception {
    handle("USR1");
    List<Long> before = handlers();
    Scale.main(arguments);
    System.out.println("same handlers: " + before.equals(handlers()));
    System.out.println("USR1 arrives: " + arrives(SIGUSR1));
    System.out.println("JNA " + Native.class.getPackage().getImplementationVersion());
    System.out.println(System.getProperty("jnidispatch.path"));
  }

  /** Installs a handler while the agent is within a driver, which is when its watcher runs. */
  public static final class Meanwhile {
    private Meanwhile() {}

    public static void main(String[] arguments) throws Exception {
      Thread loop = new Thread(() -> Scale.main(arguments));
      loop.start();
      while (loop.isAlive()
          && Thread.getAllStackTraces().keySet().stream()
              .noneMatch(thread -> thread.getName().equals("updraft-signals"))) {
        Thread.sleep(1);
      }
      Thread.sleep(20);
      handle("XCPU");
      loop.join();
      System.out.println("XCPU arrives: " + arrives(SIGXCPU));
    }
  }

  private static boolean arrives(int signal) throws InterruptedException {
    Function.getFunction("c", "raise").invokeInt(new Object[] {signal});
    return RECEIVED.tryAcquire(1, TimeUnit.MINUTES);
  }

  private static List<Long> handlers() {
    List<Long> handlers = new ArrayList<>();
    for (int signal = 1; signal <= 64; signal++) {
      long[] action = new long[32];
      Function.getFunction("c", "sigaction").invokeInt(new Object[] {signal, null, action});
      handlers.add(action[0]);
    }
    return handlers;
  }

  /** Uses reflection, because the compiler hides {@code sun.misc} under {@code --release}. */
  private static void handle(String name) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    Object counting =
        Proxy.newProxyInstance(
            SignalHandlers.class.getClassLoader(),
            new Class<?>[] {handler},
            (proxy, method, given) -> {
              RECEIVED.release();
              return null;
            });
    signal
        .getMethod("handle", signal, handler)
        .invoke(null, signal.getConstructor(String.class).newInstance(name), counting);
  }
}
