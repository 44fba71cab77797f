package dev.updraft.execution.live;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.updraft.ir.AccessPath;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RepresentativesTest {
  @Test
  void rowsOfOneTypeAreRepresentedByTheFirstThatIsNotNull() {
    double[][] rows = {null, {1}, {2}};
    assertEquals(List.of(rows[1]), found(rows, 1));
  }

  @Test
  void anArrayWhoseElementsMayBeOfSubtypesIsSearchedToItsEnd() {
    Object[][] rows = {new Object[1], new Object[1], new String[1]};
    assertEquals(List.of(rows[0], rows[2]), found(rows, 1));
  }

  @Test
  void eachArrayOfAFinalClassMayHoldAnotherOne() {
    Object[][] rows = {new String[] {null, "a", "b"}, new Integer[] {1, 2}, {"c", 3L}};
    assertEquals(List.of("a", 1, 3L), found(rows, 2));
  }

  private static List<Object> found(Object root, int rank) {
    Representatives all = Representatives.find(root, AccessPath.ofRank(rank));
    List<Object> found = new ArrayList<>();
    while (all.get(found.size()) != null) {
      found.add(all.get(found.size()));
    }
    return found;
  }
}
