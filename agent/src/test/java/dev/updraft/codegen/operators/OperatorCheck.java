package dev.updraft.codegen.operators;

import dev.updraft.backend.AvailableDevice;
import dev.updraft.backend.Device;
import dev.updraft.backend.KernelCache;
import dev.updraft.backend.opencl.OpenCl;
import dev.updraft.ir.Kind;
import dev.updraft.ir.MathMode;
import dev.updraft.ir.Op;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Every check of a device's arithmetic, for any back end and without a test runner. */
public final class OperatorCheck {
  /** The Javadoc allows 1 ulp or more. A denormal result is rounded twice. */
  static final double SPEC_ULPS = 0.8;

  /** What OpenCL allows the worst of its own functions, and StrictMath's own error. */
  static final int FAST_ULPS = 17;

  private OperatorCheck() {}

  /** Checks an OpenCL device, a GPU if there is one. The argument is the number of samples. */
  public static void main(String[] arguments) {
    try (Device device = openCl()) {
      List<String> failures = failures(device, Integer.parseInt(arguments[0]), System.out);
      failures.forEach(System.out::println);
      System.out.println(failures.size() + " failures on " + device.info().name());
      System.exit(failures.isEmpty() ? 0 : 1);
    }
  }

  /** Returns what is wrong, and prints each inexact function's largest error in both modes. */
  public static List<String> failures(Device device, int samples, PrintStream out) {
    List<String> failures = new ArrayList<>(ExactOperators.operators(device));
    failures.addAll(ExactOperators.literals(device));
    failures.addAll(ExactOperators.contraction(device, Kind.FLOAT));
    failures.addAll(ExactOperators.contraction(device, Kind.DOUBLE));
    InexactFunctions spec = new InexactFunctions(device, MathMode.SPEC);
    InexactFunctions fast = new InexactFunctions(device, MathMode.FAST);
    failures.addAll(spec.inexactIntegers());
    for (Op op : InexactFunctions.ALL) {
      double error = spec.largestError(op, samples);
      out.printf("%-6s spec %.3f ulp, fast %.3f%n", op, error, fast.largestError(op, samples));
      if (error > SPEC_ULPS) {
        failures.add(op + " errs by " + error + " ulp");
      }
      failures.addAll(spec.strays(op, 20 * samples, 2));
      fast.strays(op, samples, FAST_ULPS).forEach(stray -> failures.add("fast " + stray));
      for (int operand = 0; operand < op.arity(); operand++) {
        spec.wobbles(op, operand, samples).forEach(step -> failures.add("wobble at " + step));
      }
    }
    return failures;
  }

  static Device openCl() {
    List<AvailableDevice> offers = OpenCl.offers(KernelCache.NONE);
    return offers.stream().max(Comparator.comparing(AvailableDevice::gpu)).orElseThrow().open();
  }
}
