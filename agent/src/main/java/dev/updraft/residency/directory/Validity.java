package dev.updraft.residency.directory;

import dev.updraft.backend.DeviceException;
import dev.updraft.section.IndexSet;
import org.jspecify.annotations.Nullable;

/**
 * Where each element of one mapped array is current. It changes only under the array's lock. Guards
 * read it without the lock, which is sound because an element stops being dirty or marked only
 * after its value has reached the host.
 */
public final class Validity {
  /** The state after a launch, computed beforehand so that {@link #commit} cannot fail. */
  public record AfterLaunch(IndexSet valid, IndexSet dirty, IndexSet marked, IndexSet uniform) {}

  private static final int MOST_SPARE_PIECES = 192;

  private volatile IndexSet valid = IndexSet.EMPTY;
  private volatile IndexSet dirty = IndexSet.EMPTY;
  private volatile IndexSet marked = IndexSet.EMPTY;
  private volatile IndexSet uniform = IndexSet.EMPTY;
  private long uniformBits;
  private volatile int uploads;

  /** The greatest complexity of the sections that a launch has asked for. */
  private long launchComplexity;

  /** Why the elements that the host lacks are no longer on the device either, or null. */
  private @Nullable String poison;

  /** The journal that the array last joined. */
  private volatile @Nullable Journal journal;

  Validity() {}

  public @Nullable Journal journal() {
    return journal;
  }

  public void joined(Journal open) {
    journal = open;
  }

  /**
   * Lets the journal go on without this entry. No code can reach its array again, so the host's
   * elements stay as the journal needs them.
   */
  public void leaveJournal() {
    journal = null;
  }

  /** Comes before the host's elements change, or can change unnoticed. Allocates nothing. */
  public void endJournal() {
    Journal last = journal;
    if (last != null) {
      last.end();
      journal = null;
    }
  }

  /** The elements that are current on the device. */
  public IndexSet valid() {
    return valid;
  }

  /** The part of {@link #valid} that is current only on the device. */
  public IndexSet dirty() {
    return dirty;
  }

  /**
   * The elements that are current only on the device where the mask is set, and else on the host.
   * None is dirty.
   */
  public IndexSet marked() {
    return marked;
  }

  /**
   * The elements that hold {@link #uniformBits} on the host, so that a fill can replace their
   * upload.
   */
  public IndexSet uniform() {
    return uniform;
  }

  public long uniformBits() {
    return uniformBits;
  }

  /** The number of uploads so far, by which a thread can tell whether one overtook its stores. */
  public int uploads() {
    return uploads;
  }

  /** Whether the host may lack some element. */
  public boolean isStaleOnHost() {
    return !dirty.isEmpty() || !marked.isEmpty();
  }

  public boolean isStaleOnHost(long index) {
    return dirty.contains(index) || marked.contains(index);
  }

  public boolean isStaleOnHost(IndexSet section) {
    return dirty.intersects(section) || marked.intersects(section);
  }

  /** The part of a section that the host may lack. */
  public IndexSet staleOnHost(IndexSet section) {
    return dirty.intersect(section).union(marked.intersect(section));
  }

  /** Whether a store by the host would make anything that is recorded here wrong. */
  public boolean isCurrentOnDevice(long index) {
    return valid.contains(index) || marked.contains(index) || uniform.contains(index);
  }

  public boolean isCurrentOnDevice(IndexSet section) {
    return valid.intersects(section) || marked.intersects(section) || uniform.intersects(section);
  }

  /** Whether nothing is recorded about any element. */
  boolean isEmpty() {
    return valid.isEmpty() && marked.isEmpty() && uniform.isEmpty();
  }

  /**
   * Notes the complexity of a launch's sections, and says whether these sets have many more pieces
   * than any launch's.
   */
  public boolean isFragmentedFor(long complexity) {
    launchComplexity = Math.max(launchComplexity, complexity);
    long pieces = (long) valid.complexity() + dirty.complexity() + marked.complexity();
    return pieces + uniform.complexity() > MOST_SPARE_PIECES + 8 * launchComplexity;
  }

  /** Throws if the array has been {@link #poison poisoned}. */
  public void requireIntact() {
    if (poison != null) {
      throw new DeviceException(poison);
    }
  }

  public void uploaded(IndexSet section) {
    valid = valid.union(section);
    uploads = uploads + 1;
  }

  /** The device has filled a section with the values that the host holds. */
  public void filledOnDevice(IndexSet section) {
    valid = valid.union(section);
  }

  /** The host holds one value in a section. This replaces what was known of uniform elements. */
  public void filledOnHost(IndexSet section, long bits) {
    uniformBits = bits;
    uniform = section;
  }

  public void downloaded(IndexSet section) {
    endJournal();
    dirty = dirty.subtract(section);
    marked = marked.subtract(section);
  }

  /** The host has, or no longer needs, all that only the device had. Allocates nothing. */
  public void hostIsCurrent() {
    endJournal();
    dirty = IndexSet.EMPTY;
    marked = IndexSet.EMPTY;
  }

  /** Computes the state after kernels that write some sections, but changes nothing yet. */
  public AfterLaunch afterLaunch(IndexSet mustWrite, IndexSet mayWrite, boolean masked) {
    IndexSet dirtyAfter = dirty.union(mustWrite);
    IndexSet markedAfter =
        masked || !marked.isEmpty() ? marked.union(mayWrite).subtract(dirtyAfter) : IndexSet.EMPTY;
    return new AfterLaunch(
        valid.union(mustWrite), dirtyAfter, markedAfter, uniform.subtract(mayWrite));
  }

  /** The kernels have been queued. Allocates nothing. */
  public void commit(AfterLaunch after) {
    uniform = after.uniform();
    valid = after.valid();
    dirty = after.dirty();
    marked = after.marked();
  }

  /** A launch that may have written a section is taken back. The caller restores its dirty part. */
  public void undone(IndexSet mayWrite) {
    endJournal();
    valid = valid.subtract(mayWrite.subtract(dirty));
  }

  /** A launch has overwritten the only copy of some elements and cannot be undone. */
  public void poison(String cause) {
    endJournal();
    poison = cause;
  }

  /**
   * The device now has all of a range, and the mask alone says which elements the host lacks.
   *
   * @param masked the range in which the mask has been set for dirty elements and cleared for
   *     others
   */
  public void defragmented(IndexSet range, IndexSet masked) {
    IndexSet rest = uniform.subtract(range);
    uniform = rest.complexity() > 2 ? IndexSet.EMPTY : rest;
    marked = masked;
    dirty = IndexSet.EMPTY;
  }

  /** Takes the host's values in a section as the current ones, whatever the device has. */
  public void forget(IndexSet section) {
    endJournal();
    // An error on the way must not leave an element forgotten that the host then never stores.
    IndexSet stillDirty = dirty.subtract(section);
    IndexSet stillMarked = marked.subtract(section);
    IndexSet stillValid = valid.subtract(section);
    uniform = uniform.subtract(section);
    dirty = stillDirty;
    marked = stillMarked;
    valid = stillValid;
  }

  /** Keeps only what the host lacks. Allocates nothing. */
  public void forgetCopies() {
    endJournal();
    valid = dirty;
    uniform = IndexSet.EMPTY;
  }

  /** The host may store to any element without a guard, so none is known to be uniform. */
  public void forgetUniform() {
    uniform = IndexSet.EMPTY;
  }

  /** The device's memory is gone, with all that was in it. */
  void released() {
    hostIsCurrent();
    valid = IndexSet.EMPTY;
  }
}
