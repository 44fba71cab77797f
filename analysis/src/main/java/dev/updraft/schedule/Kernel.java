package dev.updraft.schedule;

import dev.updraft.ir.Expr;
import dev.updraft.ir.IrPrinter;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Printable;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A body that runs once for each tile of points of some axes, in any order.
 *
 * @param axes the loops that get a thread for each iteration; neighbouring threads differ in the
 *     first
 * @param sums the reductions, whose {@code next} is computed after the body
 * @param group the threads that share each tile, if it has more than one
 * @param inBlocks whether each work-group is one thread with a block of a {@link BlockedSum}
 */
public record Kernel(
    List<Loop> axes,
    List<Statement> body,
    List<Loop.Carried> sums,
    Tile tile,
    @Nullable WorkGroup group,
    boolean inBlocks)
    implements Printable {
  public Kernel(
      List<Loop> axes,
      List<Statement> body,
      List<Loop.Carried> sums,
      Tile tile,
      @Nullable WorkGroup group) {
    this(axes, body, sums, tile, group, false);
  }

  @Override
  public void printTo(IrPrinter printer) {
    StringJoiner heading = new StringJoiner(", ", "kernel ", "");
    axes.forEach(axis -> heading.add(printer.range(axis)));
    if (!tile.equals(Tile.POINT)) {
      heading.add("tile " + tile.columns() + "x" + tile.rows());
    }
    if (group != null) {
      heading.add("work-item " + printer.expr(group.member()));
    }
    printer.block(heading.toString(), () -> printer.iteration(sums, body));
  }

  Kernel withBody(List<Statement> other) {
    return new Kernel(axes, other, sums, tile, group, inBlocks);
  }

  /** The expressions that its threads compute. */
  public List<Expr> code() {
    List<Expr> code = new ArrayList<>(Statements.inputs(body));
    sums.forEach(sum -> code.add(sum.next()));
    return code;
  }

  public Kernel mapCode(UnaryOperator<Expr> mapping) {
    List<Loop.Carried> mapped = sums.stream().map(sum -> sum.map(mapping)).toList();
    return new Kernel(axes, Statements.map(body, mapping), mapped, tile, group, inBlocks);
  }
}
