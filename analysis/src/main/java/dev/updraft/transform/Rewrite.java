package dev.updraft.transform;

import dev.updraft.ir.Statement;
import dev.updraft.plan.Legality;
import dev.updraft.plan.Restructuring;
import dev.updraft.plan.ScheduleTree;
import java.util.List;

/**
 * What a transformation puts in a loop's place. Either its statements are transformed further, or
 * it says itself how they run.
 *
 * @param code statements for which the search goes on
 * @param tree what runs after them, as it is
 * @param legality what the transformation rests on, which it has proved for the sample
 */
record Rewrite(
    Restructuring.Transformation transformation,
    List<Statement> code,
    List<ScheduleTree> tree,
    List<Legality> legality) {

  static Rewrite into(
      Restructuring.Transformation transformation,
      List<? extends Statement> code,
      List<Legality> legality) {
    return new Rewrite(transformation, List.copyOf(code), List.of(), legality);
  }

  static Rewrite scheduled(
      Restructuring.Transformation transformation,
      List<ScheduleTree> tree,
      List<Legality> legality) {
    return new Rewrite(transformation, List.of(), tree, legality);
  }
}
