package programs;

import org.jocl.CL;
import org.objectweb.asm.Type;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Uses its own copies of the agent's libraries, before and after a loop. */
public final class OwnLibraries {
  private OwnLibraries() {}

  private static void useLibraries() {
    int[] platforms = new int[1];
    CL.setExceptionsEnabled(true);
    CL.clGetPlatformIDs(0, null, platforms);
    System.out.println(platforms[0] + Type.getDescriptor(int[].class));
    System.out.println(new Load(LoadSettings.builder().build()).loadFromString("a: [1]"));
    for (Class<?> type : new Class<?>[] {CL.class, Type.class, Load.class}) {
      System.out.println(type.getProtectionDomain().getCodeSource().getLocation());
    }
  }

  public static void main(String[] arguments) {
    if (arguments[0].equals("first")) {
      useLibraries();
    }
    Scale.main(arguments);
    useLibraries();
    Scale.main(arguments);
  }
}
