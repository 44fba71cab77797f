package programs;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Runs a loop many times. With an argument, it then prints the JIT's directives. */
public final class Directives {
  static void scale(double[] values) {
    for (int i = 0; i < values.length; i++) {
      values[i] = 0.5 * values[i] + i;
    }
  }

  public static void main(String[] args) throws JMException {
    double[] values = new double[1000];
    for (int round = 0; round < 100; round++) {
      scale(values);
    }
    System.out.println(values[7]);
    if (args.length > 0) {
      ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      System.out.println(
          ManagementFactory.getPlatformMBeanServer()
              .invoke(commands, "compilerDirectivesPrint", null, null));
    }
  }
}
