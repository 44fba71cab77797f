package dev.updraft.optimise;

import dev.updraft.induction.Polynomial;
import dev.updraft.ir.Access;
import dev.updraft.ir.Expr;
import dev.updraft.ir.Fault;
import dev.updraft.ir.Loop;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Nest;
import dev.updraft.ir.Statement;
import dev.updraft.ir.Statements;
import dev.updraft.ir.Substitution;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Replaces a load by the value that the same iteration has just loaded or stored there. */
public final class Forwarding {
  private Forwarding() {}

  public static Nest inRoot(Nest nest) {
    return nest.withRoot(within(nest.root()));
  }

  /** Works on the loop's own body, not on inner loops'. */
  public static Loop within(Loop loop) {
    Substitution values = new Substitution();
    List<Access> known = new ArrayList<>();
    List<Expr> checked = new ArrayList<>();
    List<Statement> body = new ArrayList<>();
    for (Statement raw : loop.body()) {
      Statement statement = raw.map(values);
      if (statement instanceof Access load && load.isLoad()) {
        Optional<Access> earlier =
            known.stream()
                .filter(other -> other.sameElement(load) && load.guard().implies(other.guard()))
                .findFirst();
        if (earlier.isPresent()) {
          values.put(load.value(), earlier.get().value());
          continue;
        }
      } else if (statement instanceof Fault fault) {
        if (checked.stream().anyMatch(fault.guard()::implies)) {
          continue;
        }
        checked.add(fault.guard());
      } else {
        Set<Memory> written = Statements.written(List.of(statement));
        known.removeIf(access -> written.contains(access.memory()) && !areApart(access, statement));
      }
      if (statement instanceof Access access && access.mode() != Access.Mode.ADD) {
        known.add(access);
      }
      body.add(statement);
    }
    return loop.withBody(List.of()).map(values).withBody(body);
  }

  private static boolean areApart(Access known, Statement statement) {
    if (!(statement instanceof Access store)) {
      return false;
    }
    for (int i = 0; i < known.subscripts().size(); i++) {
      Expr gap = Polynomial.difference(known.subscripts().get(i), store.subscripts().get(i));
      if (gap.isConstant() && !gap.is(0)) {
        return true;
      }
    }
    return false;
  }
}
