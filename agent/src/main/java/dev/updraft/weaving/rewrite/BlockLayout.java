package dev.updraft.weaving.rewrite;

import dev.updraft.flow.Block;
import dev.updraft.flow.LoopBoundary.Exit;
import dev.updraft.flow.NaturalLoop;
import dev.updraft.weaving.rewrite.Listing.Version;
import dev.updraft.weaving.rewrite.WovenLoop.Versions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.LabelNode;

/**
 * Orders the blocks of a woven method and the code around its loops, and connects them. All that is
 * added lies beside its loop, so the only backward jumps are those that repeat a loop. HotSpot
 * takes every backward jump for a loop, and would compile the method once more for each.
 */
final class BlockLayout {
  private final MethodBody body;
  private final GatedLoops loops;
  private final Listing listing;
  private final Version main;
  private final List<Block> order;
  private final Map<Block, WovenLoop> byHeader = new HashMap<>();

  /** For each loop, the label on the way to each of its exits. */
  private final Map<WovenLoop, Map<Block, LabelNode>> exits = new HashMap<>();

  private final Map<WovenLoop, Version> plainNests = new HashMap<>();
  private final Set<Block> exitTargets = new HashSet<>();

  BlockLayout(MethodBody body, GatedLoops loops) {
    this.body = body;
    this.loops = loops;
    this.listing = new Listing(body);
    this.main = new Version(body, body.flow.blocks(), null);
    this.order = new ArrayList<>(body.flow.blocks());
    for (WovenLoop woven : loops.all()) {
      moveHeaderFirst(woven.loop);
      byHeader.put(woven.loop.header(), woven);
      Map<Block, LabelNode> labels = new LinkedHashMap<>();
      for (Exit exit : woven.exits()) {
        labels.put(exit.target(), new LabelNode());
        exitTargets.add(exit.target());
      }
      exits.put(woven, labels);
      if (woven.versions.copiesNest()) {
        plainNests.put(woven, new Version(body, woven.loop.blocks(), main));
      }
    }
  }

  /**
   * Replaces the method's code. With {@code verifies}, each loop gets a version that reports its
   * exit.
   */
  void write(int method, int firstThreshold, boolean verifies) {
    Map<WovenLoop, Integer> written = new HashMap<>();
    Map<WovenLoop, LabelNode> verified = new HashMap<>();
    for (Block block : order) {
      List<WovenLoop> nest = new ArrayList<>();
      for (WovenLoop woven = loops.around(block); woven != null; woven = woven.parent()) {
        nest.add(0, woven);
      }
      for (WovenLoop woven : nest) {
        if (written.putIfAbsent(woven, 0) == null) {

          listing.add(
              woven.entryCode(method, firstThreshold), woven.loop.header(), main, woven.poll);
          if (verifies && woven.hasGate()) {
            verified.put(woven, writeVerified(woven));
          }
          if (!woven.versions.staysInPolling()) {
            writePoll(firstThreshold, woven, verified.get(woven));
          }
        }
      }
      WovenLoop innermost = loops.around(block);
      if (innermost != null
          && innermost.versions.staysInPolling()
          && innermost.loop.header() == block) {
        writePoll(firstThreshold, innermost, verified.get(innermost));
      }
      boolean guarded = innermost == null || innermost.versions.staysInPolling();
      listing.add(block, main, guarded, needsFrame(block), new Edges(innermost, main, guarded));
      for (int i = nest.size() - 1; i >= 0; i--) {
        WovenLoop woven = nest.get(i);
        int blocks = Objects.requireNonNull(written.get(woven)) + 1;
        written.put(woven, blocks);
        if (blocks == woven.loop.blocks().size()) {
          writePlain(woven);
          writeExits(woven);
        }
      }
    }
    listing.install();
  }

  /**
   * Some compilers, such as ecj, put a loop's test after its body. HotSpot would then enter a
   * running loop in the body and later ones through the gate, and it does not optimise a loop with
   * two entries.
   */
  private void moveHeaderFirst(NaturalLoop loop) {
    int first = order.size();
    int last = 0;
    for (int i = 0; i < order.size(); i++) {
      if (loop.contains(order.get(i))) {
        first = Math.min(first, i);
        last = i;
      }
    }
    Collections.rotate(order.subList(first, last + 1), first - order.indexOf(loop.header()));
  }

  /** Writes the poll, and after it the polling version of a loop that has two. */
  private void writePoll(int firstThreshold, WovenLoop woven, @Nullable LabelNode verified) {
    Block header = woven.loop.header();
    Version polling =
        woven.versions == Versions.BOTH ? new Version(body, woven.loop.blocks(), main) : main;
    WovenLoop.Starts starts =
        new WovenLoop.Starts(
            polling.start(header), plainNests.getOrDefault(woven, main).start(header), verified);
    Edges edges = new Edges(woven, polling, true);
    listing.add(woven.pollCode(firstThreshold, starts, edges), header, main, starts.polling());
    if (polling != main) {
      for (Block block : blocksOf(woven)) {
        listing.add(block, polling, true, needsFrame(block), edges);
      }
    }
  }

  /** Writes a nest as it was, if it has such a version. */
  private void writePlain(WovenLoop woven) {
    Version version = plainNests.get(woven);
    if (version != null) {
      Edges outwards = new Edges(woven, main, true);
      for (Block block : blocksOf(woven)) {
        listing.add(
            block,
            version,
            false,
            needsFrame(block),
            to -> woven.loop.contains(to) ? version.start(to) : outwards.apply(to));
      }
    }
  }

  private void writeExits(WovenLoop woven) {
    Edges onwards = new Edges(woven.parent(), main, true);
    for (Map.Entry<Block, LabelNode> exit : Objects.requireNonNull(exits.get(woven)).entrySet()) {
      Block target = exit.getKey();
      listing.add(woven.exitCode(exit.getValue(), target), target, main, onwards.apply(target));
    }
  }

  /** Writes the version that reports its live-outs to the verifier, and returns its first label. */
  private LabelNode writeVerified(WovenLoop woven) {
    Version version = new Version(body, woven.loop.blocks(), main);
    Map<Block, LabelNode> targets = new HashMap<>();
    for (Exit exit : woven.exits()) {
      targets.put(exit.target(), new LabelNode());
    }
    for (Block block : woven.loop.blocks()) {
      targets.put(block, version.start(block));
    }
    Function<Block, LabelNode> edges = block -> Objects.requireNonNull(targets.get(block));
    for (Block block : blocksOf(woven)) {
      listing.add(block, version, false, needsFrame(block), edges);
    }
    for (int i = 0; i < woven.exits().size(); i++) {
      Block target = woven.exits().get(i).target();
      listing.add(
          woven.reportCode(edges.apply(target), i),
          target,
          main,
          new Edges(woven, main, true).apply(target));
    }
    return version.start(woven.loop.header());
  }

  /** Whether woven code may jump to a block that the original only falls into. */
  private boolean needsFrame(Block block) {
    return exitTargets.contains(block) || byHeader.containsKey(block);
  }

  private List<Block> blocksOf(WovenLoop woven) {
    List<Block> blocks = new ArrayList<>();
    for (Block block : order) {
      if (woven.loop.contains(block)) {
        blocks.add(block);
      }
    }
    return blocks;
  }

  /** Where the jumps lead that start in one version of a loop, or outside all loops. */
  private final class Edges implements Function<Block, LabelNode> {
    private final @Nullable WovenLoop from;
    private final Version version;
    private final boolean polls;

    Edges(@Nullable WovenLoop from, Version version, boolean polls) {
      this.from = from;
      this.version = version;
      this.polls = polls;
    }

    @Override
    public LabelNode apply(Block to) {
      if (from != null && !from.loop.contains(to)) {
        return Objects.requireNonNull(Objects.requireNonNull(exits.get(from)).get(to));
      }
      WovenLoop entered = byHeader.get(to);
      if (entered == null || (entered == from && !polls)) {
        return version.start(to);
      }
      return entered == from ? entered.poll : entered.entry;
    }
  }
}
