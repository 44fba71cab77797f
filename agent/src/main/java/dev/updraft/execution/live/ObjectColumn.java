package dev.updraft.execution.live;

import dev.updraft.bind.Section;
import dev.updraft.residency.scope.Scope;
import dev.updraft.section.IndexSet;
import dev.updraft.weaving.classes.FieldReader;
import dev.updraft.weaving.classes.RawField;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * One primitive field of many objects, as an array that a launch uses like any of the program's.
 * The host's code has no guards on fields. So the array is compared with the objects before each
 * launch, and stays on the device if nothing has changed; and what a launch stores goes back to the
 * objects at once.
 */
final class ObjectColumn {
  final Object elements;

  /** The only thread that uses it, since residency follows an array within one thread's region. */
  final Thread user = Thread.currentThread();

  private final RawField field;
  private final @Nullable Object[] holders;

  /** The elements before the launch, if only they can tell which ones it has stored to. */
  private @Nullable Object before;

  ObjectColumn(FieldReader field, @Nullable Object[] holders) {
    this.field = field.raw();
    this.holders = holders;
    this.elements = Array.newInstance(field.type(), holders.length);
  }

  /** Comes before a launch. */
  void gather(Section section, Scope scope, String site) {
    refresh(
        section.isMasked() ? section.copyIn().union(section.mayWrite()) : section.copyIn(),
        scope,
        site);
    if (section.isMasked()) {
      before = Array.newInstance(elements.getClass().getComponentType(), holders.length);
      System.arraycopy(elements, 0, before, 0, holders.length);
    }
  }

  /** Copies the fields of some objects to the array. */
  void refresh(IndexSet objects, Scope scope, String site) {
    scope.readAll(elements, site);
    boolean[] mayWrite = {false};
    objects.forEachRun(
        (first, end) -> {
          for (int i = (int) first; i < end; i++) {
            long bits = field.isIn(holders[i]) ? field.get(holders[i]) : 0;
            if (bits != field.element(elements, i)) {
              if (!mayWrite[0]) {
                scope.writeAll(elements, site);
                mayWrite[0] = true;
              }
              field.setElement(elements, i, bits);
            }
          }
        });
  }

  /** Comes after a launch. Fields that it has not stored to may belong to another thread. */
  void scatter(Section section, Scope scope, String site) {
    Object old = section.isMasked() ? before : null;
    before = null;
    if (section.mayWrite().isEmpty()) {
      return;
    }
    scope.readAll(elements, site);
    section
        .mayWrite()
        .forEachRun(
            (first, end) -> {
              for (int i = (int) first; i < end; i++) {
                long bits = field.element(elements, i);
                if (field.isIn(holders[i]) && (old == null || bits != field.element(old, i))) {
                  field.set(holders[i], bits);
                }
              }
            });
  }
}
