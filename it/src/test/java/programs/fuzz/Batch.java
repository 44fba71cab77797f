package programs.fuzz;

import java.lang.reflect.InvocationTargetException;
import java.util.Timer;
import java.util.TimerTask;

/** Runs the generated programs that its arguments name, each under a heading. */
public final class Batch {
  public static final String HEADING = "== ";

  private static final long PATIENCE_MILLIS = 90_000;

  private Batch() {}

  public static void main(String[] names) throws ReflectiveOperationException {
    Timer timer = new Timer(true);
    for (String name : names) {
      System.out.println(HEADING + name);
      TimerTask watch = new Watch(Thread.currentThread());
      timer.schedule(watch, PATIENCE_MILLIS);
      try {
        Class.forName("generated." + name).getMethod("test", Trial.class).invoke(null, new Trial());
      } catch (InvocationTargetException | LinkageError e) {
        e.printStackTrace(System.out);
      }
      watch.cancel();
    }
  }

  /** Ends a JVM in which one program hangs. */
  private static final class Watch extends TimerTask {
    private final Thread watched;

    Watch(Thread watched) {
      this.watched = watched;
    }

    @Override
    public void run() {
      Throwable hang = new Throwable("no end");
      hang.setStackTrace(watched.getStackTrace());
      hang.printStackTrace(System.out);
      Runtime.getRuntime().halt(1);
    }
  }
}
