package dev.updraft.it.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Source text with a {@code #} for each part. Only whole trees are ever dropped or replaced, so
 * what makes a loop end is kept in one text.
 *
 * @param identity stays the same when the parts change
 * @param text null for a block, whose parts are statements
 * @param type null unless it is an expression
 */
record Tree(Object identity, String text, Type type, List<Tree> parts) {
  /** Puts a tree in the place of another, and saves about so many characters. */
  record Edit(Object target, Tree replacement, int saving) {}

  static Tree block(List<Tree> statements) {
    return new Tree(new Object(), null, null, List.copyOf(statements));
  }

  static Tree statement(String text, Tree... parts) {
    return expression(null, text, parts);
  }

  static Tree expression(Type type, String text, Tree... parts) {
    return new Tree(new Object(), text, type, List.of(parts));
  }

  /** Every way to make it one step simpler. Some will not compile. */
  List<Edit> edits() {
    List<Tree> simpler = new ArrayList<>();
    if (type != null) {
      simpler.add(expression(type, type.literals.get(0)));
      parts.stream().flatMap(Tree::all).filter(p -> p.type == type).limit(3).forEach(simpler::add);
    } else if (text != null) {
      simpler.add(block(List.of()));
      parts.stream().filter(part -> part.text == null).forEach(simpler::add);
    }
    int size = toString().length();
    List<Edit> edits = new ArrayList<>();
    simpler.forEach(tree -> edits.add(new Edit(identity, tree, size - tree.toString().length())));
    edits.removeIf(edit -> edit.saving <= 2);
    parts.forEach(part -> edits.addAll(part.edits()));
    return edits;
  }

  /** The tree as it is if the edit's target has gone. */
  Tree with(Edit edit) {
    if (identity != edit.target) {
      return new Tree(identity, text, type, parts.stream().map(part -> part.with(edit)).toList());
    }
    return all()
        .filter(tree -> tree.identity == edit.replacement.identity)
        .findFirst()
        .orElse(edit.replacement);
  }

  private Stream<Tree> all() {
    return Stream.concat(Stream.of(this), parts.stream().flatMap(Tree::all));
  }

  @Override
  public String toString() {
    if (text == null) {
      return parts.stream().map(Tree::toString).collect(Collectors.joining("\n"));
    }
    String[] pieces = text.split("#", -1);
    StringBuilder out = new StringBuilder(pieces[0]);
    for (int i = 0; i < parts.size(); i++) {
      out.append(parts.get(i)).append(pieces[i + 1]);
    }
    return out.toString();
  }
}
