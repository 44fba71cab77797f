package dev.updraft.codegen;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.schedule.Kernel;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets one launch run a kernel for several sets of arguments, as for the three mat-vecs that make a
 * query, a key and a value. The grid's third dimension chooses the set. The parameters are the
 * status buffer, and then all the other parameters of the {@link CKernel} once for each set.
 */
public final class CBatch {
  private static final int MOST_SETS = 4;

  private CBatch() {}

  /** The most sets of arguments that a launch of a kernel can have. */
  public static int capacity(CKernel text) {
    Kernel kernel = text.kernel();
    boolean suits =
        kernel.axes().size() == 1
            && kernel.sums().isEmpty()
            && text.table().isEmpty()
            && text.rounded().doubts() == null;
    int room = (CKernel.MOST_PARAMETERS - 1) / (text.parameters().size() - 1);
    return suits ? Math.min(MOST_SETS, room) : 1;
  }

  /** The source of a kernel with so many sets, which must be within its {@link #capacity}. */
  public static String source(CKernel text, int sets, DeviceInfo.Dialect dialect) {
    if (sets == 1) {
      return text.source(dialect);
    }
    List<String> single = text.parameters();
    List<String> varying = single.subList(1, single.size());
    List<String> all = new ArrayList<>(single.subList(0, 1));
    for (int set = 0; set < sets; set++) {
      for (String declaration : varying) {
        all.add(declaration + "_of" + set);
      }
    }
    StringBuilder head = new StringBuilder(CKernel.signature(all)).append(" {");
    for (String declaration : varying) {
      int end = Math.max(declaration.lastIndexOf(' '), declaration.lastIndexOf('*'));
      String name = declaration.substring(end + 1);
      head.append("\n  ").append(declaration).append(" = ");
      for (int set = sets - 1; set > 0; set--) {
        head.append("GROUP_Z == " + set + " ? " + name + "_of" + set + " : ");
      }
      head.append(name).append("_of0;");
    }
    return text.source(dialect).replace(CKernel.signature(single) + " {", head);
  }
}
