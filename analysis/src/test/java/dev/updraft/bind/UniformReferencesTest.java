package dev.updraft.bind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.bind.AccessRelation.Counter;
import dev.updraft.ir.Access;
import dev.updraft.ir.AccessPath;
import dev.updraft.ir.Element;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Exprs;
import dev.updraft.ir.Kind;
import dev.updraft.ir.Layout;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Origin;
import dev.updraft.ir.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Loops with many stores to {@code a[stride * i + constant]}. */
class UniformReferencesTest {
  private static final int TRIPS = 6;

  private final PiecewiseAffine forms = new PiecewiseAffine(Expr::bits);

  @Test
  void theVerdictIsThatOfRunningEveryIteration() {
    Random random = new Random(1);
    int independent = 0;
    for (int sample = 0; sample < 400; sample++) {
      int stride = 1 + random.nextInt(4);
      int pitch = stride * TRIPS + random.nextInt(3);
      int[] constants = random.ints(2 + random.nextInt(30), 0, 40).map(k -> k * pitch).toArray();
      constants[0] += random.nextInt(2) * random.nextInt(pitch);
      Map<Integer, Integer> writers = new HashMap<>();
      boolean carried = false;
      for (int i = 0; i < TRIPS; i++) {
        for (int constant : constants) {
          Integer earlier = writers.put(stride * i + constant, i);
          carried |= earlier != null && earlier != i;
        }
      }
      DependenceGraph graph = new DependenceGraph(stores(stride, constants), forms.symbols);
      assertEquals(carried, graph.carriedByRoot().isPresent(), "sample " + sample);
      independent += carried ? 0 : 1;
    }
    assertTrue(independent > 100 && independent < 350, independent + " are independent");
  }

  @Test
  void thousandsOfPlanesNeedNoTestOfAPair() {
    List<AccessRelation> nodes = stores(1, IntStream.range(0, 3000).map(k -> k * TRIPS).toArray());
    Counter root = nodes.get(0).loops().get(0);
    List<UniformReferences> sets = UniformReferences.of(nodes);

    assertEquals(1, sets.size());
    assertFalse(sets.get(0).anyPair(sets.get(0), List.of(), root, (first, second) -> true));
  }

  private List<AccessRelation> stores(int stride, int[] constants) {
    Exprs pool = new Exprs();
    Expr always = pool.truth(true);
    Expr i = pool.variable(Kind.INT);
    Layout layout = Layout.ofProgram(pool.variable(Kind.REF), AccessPath.ofRank(1), Element.INT);
    Memory a = new Memory("a", layout, List.of(pool.integer(100_000)));
    List<Statement> body = new ArrayList<>();
    for (int constant : constants) {
      List<Expr> place = List.of(i.times(pool.integer(stride)).plus(constant));
      body.add(new Access(Access.Mode.STORE, always, a, place, i, new Origin("a", "")));
    }
    Loop root =
        new Loop(always, i, pool.integer(TRIPS), always, List.of(), body, new Origin("for", ""));
    return new AccessCollector(root, forms).relations;
  }
}
