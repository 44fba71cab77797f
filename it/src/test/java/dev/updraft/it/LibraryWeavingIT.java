package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.LinkEveryClass;

/** Weaves every method of a sample of classes. With {@code -Dweaving.every=1}, of all classes. */
class LibraryWeavingIT extends JvmTest {
  /** A class from each jar. */
  private static final List<String> LIBRARIES =
      List.of(
          "org.apache.commons.math3.util.FastMath",
          "Jama.Matrix",
          "org.ejml.UtilEjml",
          "org.ejml.dense.row.CommonOps_DDRM",
          "boofcv.struct.image.ImageType",
          "boofcv.alg.misc.PixelMath",
          "ij.Prefs",
          "org.apache.lucene.util.VectorUtil",
          "cern.colt.Arrays",
          "org.netlib.blas.Daxpy",
          "org.jtransforms.utils.CommonUtils",
          "org.ojalgo.OjAlgoUtils");

  @ParameterizedTest(name = "verify: {0}")
  @ValueSource(booleans = {false, true})
  void everyRewrittenClassPassesTheVerifier(boolean verify)
      throws IOException, ClassNotFoundException {
    List<String> jars = new ArrayList<>();
    for (String name : LIBRARIES) {
      jars.add(Project.locationOf(Class.forName(name, false, getClass().getClassLoader())) + "");
    }
    String path =
        classPath(LinkEveryClass.class)
            + File.pathSeparator
            + String.join(File.pathSeparator, jars);
    List<String> command = new ArrayList<>(List.of("-cp", path, LinkEveryClass.class.getName()));
    command.addAll(jars);

    Run run =
        java(command.toArray())
            .flags("-Devery=" + Integer.getInteger("weaving.every", verify ? 97 : 23))
            .flags("-XX:TieredStopAtLevel=1")
            .agent("offload:\n  - method: '**#*'\n", "when=never", "verify=" + verify)
            .runLikePlain();

    assertFalse(run.out().contains(": 0 classes"), run::toString);
    assertEquals(
        List.of(), run.err().lines().filter(line -> !line.contains("would outgrow")).toList());
  }
}
