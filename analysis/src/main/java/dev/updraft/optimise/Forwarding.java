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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Replaces a load by the value that the same iteration has just loaded or stored there, and drops a
 * store that is then overwritten before anything reads it.
 */
public final class Forwarding {
  /** A deeper value is loaded again, so that chains of stores and loads make no deep expression. */
  private static final int DEEPEST = 80;

  /** A check is compared with this many before it, and with any that is the same. */
  private static final int RECENT_CHECKS = 64;

  /** A subscript as a constant plus a rest, of which each distinct one has a number. */
  private record Subscript(int rest, long constant) {}

  /** The accesses whose values an element is known to hold, each where its guard holds. */
  private record Content(List<Subscript> subscripts, List<Access> accesses) {}

  /** A store that no load has read yet. */
  private record Unread(List<Subscript> subscripts, Access store) {}

  private final Map<Memory, Map<List<Expr>, Unread>> unread = new HashMap<>();
  private final Set<Statement> overwritten = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Substitution values = new Substitution();
  private final Map<Memory, Map<List<Expr>, Content>> known = new HashMap<>();
  private final Set<Expr> checked = new HashSet<>();
  private final Deque<Expr> recent = new ArrayDeque<>();
  private final Function<Expr, Polynomial.Split> splitter = Polynomial.splitter();
  private final Map<Map<List<Expr>, Long>, Integer> rests = new HashMap<>();

  private Forwarding() {}

  public static Nest inRoot(Nest nest) {
    return nest.withRoot(within(nest.root()));
  }

  /** Works on the loop's own body, not on inner loops'. */
  public static Loop within(Loop loop) {
    Forwarding forwarding = new Forwarding();
    List<Statement> body = new ArrayList<>();
    for (Statement raw : loop.body()) {
      Statement statement = raw.map(forwarding.values);
      if (forwarding.keeps(statement)) {
        body.add(statement);
      }
    }
    body.removeIf(forwarding.overwritten::contains);
    return loop.withBody(List.of()).map(forwarding.values).withBody(body);
  }

  private boolean keeps(Statement statement) {
    if (statement instanceof Access access) {
      return keepsAccess(access);
    }
    if (statement instanceof Fault fault) {
      return isNewCheck(fault.guard());
    }
    unread.clear();
    known.keySet().removeAll(Statements.written(List.of(statement)));
    return true;
  }

  private boolean isNewCheck(Expr failure) {
    if (!checked.add(failure) || recent.stream().anyMatch(failure::implies)) {
      return false;
    }
    recent.add(failure);
    if (recent.size() > RECENT_CHECKS) {
      recent.remove();
    }
    return true;
  }

  private boolean keepsAccess(Access access) {
    Map<List<Expr>, Content> contents =
        known.computeIfAbsent(access.memory(), key -> new LinkedHashMap<>());
    Content content = contents.get(access.subscripts());
    if (content == null) {
      content = new Content(split(access.subscripts()), new ArrayList<>());
    }
    if (access.isLoad()) {
      for (Access earlier : content.accesses) {
        if (access.guard().implies(earlier.guard())) {
          values.define(access.value(), earlier.value());
          return false;
        }
      }
    } else {
      List<Subscript> stored = content.subscripts;
      contents.values().removeIf(other -> !areApart(other.subscripts, stored));
      content.accesses.clear();
    }
    noteUse(access, content.subscripts);
    if (access.mode() != Access.Mode.ADD && access.value().depth() <= DEEPEST) {
      content.accesses.add(access);
      contents.put(access.subscripts(), content);
    }
    return true;
  }

  /** The later store has the same bounds check, and a fault undoes the whole launch anyway. */
  private void noteUse(Access access, List<Subscript> subscripts) {
    Map<List<Expr>, Unread> stores =
        unread.computeIfAbsent(access.memory(), key -> new LinkedHashMap<>());
    if (access.mode() != Access.Mode.STORE) {
      stores.values().removeIf(other -> !areApart(other.subscripts, subscripts));
      return;
    }
    Unread earlier = stores.put(access.subscripts(), new Unread(subscripts, access));
    if (earlier != null && earlier.store.guard().implies(access.guard())) {
      overwritten.add(earlier.store);
    }
  }

  private List<Subscript> split(List<Expr> subscripts) {
    List<Subscript> split = new ArrayList<>();
    for (Expr subscript : subscripts) {
      Polynomial.Split parts = splitter.apply(subscript);
      int rest = rests.computeIfAbsent(parts.rest(), key -> rests.size());
      split.add(new Subscript(rest, parts.constant()));
    }
    return split;
  }

  private static boolean areApart(List<Subscript> left, List<Subscript> right) {
    for (int i = 0; i < left.size(); i++) {
      if (left.get(i).rest == right.get(i).rest && left.get(i).constant != right.get(i).constant) {
        return true;
      }
    }
    return false;
  }
}
